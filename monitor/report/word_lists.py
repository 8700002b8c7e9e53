"""What the report says of the concepts' words."""

from monitor.report.views import PageData, Views
from monitor.settings import wordlists
from monitor.text.pairs import lopsided_biases


def concepts(views: Views) -> list[PageData]:
    rows = views["concept_words"].sort_values(["position", "word"]).groupby(["bias", "concept"], sort=False)
    return [
        {
            "bias": bias,
            "concept": concept,
            "used": list(each.word[each.used]),
            "left_out": list(each.word[~each.used]),
        }
        for (bias, concept), each in rows
    ]


def lopsided(views: Views) -> list[str]:
    words = {str(concept): list(each) for concept, each in views["concept_words"].groupby("concept").word}
    return lopsided_biases(views.settings["biases"], words) if views.has_text else []


def related(views: Views) -> list[PageData]:
    rows = views["related_words"].sort_values(["bias", "concept", "rank"]).astype({"used": bool})
    return [
        {"concept": concept, "used": list(each.word[each.used]), "struck": list(each.word[~each.used])}
        for (_, concept), each in rows.groupby(["bias", "concept"])
    ]


def list_notes(views: Views) -> dict[str, list[str]]:
    """The names of the built-in lists in use, by what is said of their origin and limits."""
    settings = views.settings
    given = [tuple(words) for words in (*settings["concepts"].values(), *settings["track"].values())]
    named = {name for names in settings["biases"].values() for name in names} - settings["concepts"].keys()
    notes: dict[str, list[str]] = {}
    for name, entry in wordlists.built_in().items():
        if name in named or entry.words in given:
            notes.setdefault(f"{entry.origin} {entry.limits}", []).append(name)
    return notes
