"""The method, in prose that can go into a paper. It tells only the steps that this run took."""

import json

from monitor.measures.registry import metric_named
from monitor.report.plain_words import counted, from_to, joined
from monitor.report.views import Views

_USES = {"contextual": "contextual encoder", "bi_encoder": "bi-encoder", "cross_encoder": "cross-encoder"}


def method_paragraphs(views: Views) -> list[str]:
    parts = [_corpus, _models, _tests, _segments, _further] if views.has_text else [_vectors, _further]
    paragraphs = [" ".join(filter(None, part(views))) for part in parts]
    versions = json.loads(views.run["versions"])
    libraries = joined([f"{name} {versions[name]}" for name in ("corpus-monitor", "gensim", "numpy")])
    return [*filter(None, paragraphs), f"The software was {libraries}."]


def _span(views: Views) -> str:
    labels = views["period_stats"].period
    return f"{counted(len(labels), 'period')} ({from_to(labels.iloc[0], labels.iloc[-1])})"


def _vectors(views: Views) -> list[str]:
    return [
        f"We measured {counted(len(views.words), 'word')} in existing word vectors for {_span(views)}.",
        "Without the text, no change was tested.",
        _alignment(views),
        _lean(views),
    ]


def _corpus(views: Views) -> list[str]:
    periods, settings = views["period_stats"], views.settings
    repeated, foreign = (int(periods[name].astype(float).sum()) for name in ("repeated_words", "other_language_words"))
    once = f"Within a period, a repeated line or passage counted once, which left out {counted(repeated, 'word')}."
    return [
        f"We followed {counted(len(views.words), 'word')} through {counted(int(periods.documents.sum()), 'document')} "
        f"in {_span(views)}, with {int(periods.tokens.sum()):,} words of counted text.",
        once if settings.get("repeats") == "once" else "Exact copies of a document counted once in a period.",
        f"Paragraphs identified as not in '{settings['language']}' were left out ({counted(foreign, 'word')})."
        if settings.get("language")
        else "",
        "So was text that matched our patterns." if any(each.get("strip") for each in settings["sources"]) else "",
    ]


def _models(views: Views) -> list[str]:
    periods, training = views["period_stats"], views.settings["training"]
    measured = periods[periods.status == "ok"]
    if measured.empty:
        return [f"No period had the {training['min_tokens']:,} words that we required for a model, so none was made."]
    epochs = from_to(f"{measured.epochs.min():.0f}", f"{measured.epochs.max():.0f}")
    which = (
        "each period" if len(measured) == len(periods) else f"the {counted(len(measured), 'period')} with text enough"
    )
    halves = counted(training["splits"], "pair")
    return [
        f"For {which} we trained a skip-gram word2vec model ({training['dimensions']} dimensions, a window of "
        f"{training['window']}, {epochs} epochs, words used at least {training['min_count']} times).",
        _alignment(views),
        _lean(views),
        f"Its 95% intervals come from {halves} of models of random halves of the period." if training["splits"] else "",
    ]


def _alignment(views: Views) -> str:
    aligned = views["period_stats"].alignment_quality.notna().any()
    return "Each period's vectors were rotated onto the previous one's by orthogonal Procrustes." if aligned else ""


def _lean(views: Views) -> str:
    biases = joined([f"{name} ({', '.join(concepts)})" for name, concepts in views.settings["biases"].items()])
    return f"There, a word's lean is its centred cosine with one concept's words less the others', for {biases}."


def _tests(views: Views) -> list[str]:
    changes, rules = views["changes"], views.settings["changes"]
    tested = changes[changes.p_value.notna()]
    if tested.empty:
        return ["No change was tested, since no comparison had data enough."]
    thematic = views["related_words"].used.astype(bool).any()
    meaning = (
        "For a change of meaning, each use was scored by the mean vector of the words within five, and that mean "
        f"also had to move {rules['min_displacement']} further than the median word's, beyond noise."
    )
    if (tested.lens == "encoder").any():
        encoder = views.settings["contextual"]
        reader = encoder["model"] + (f" ({encoder['layers']} layers)" if encoder.get("layers") else "")
        meaning += (
            f" For single tracked words, {reader} read up to {encoder['uses']} uses a period instead, and "
            f"{rules['min_displacement']:.0%} of them had to go to or from a kind of use that rose or fell sharply."
        )
    return [
        "Changes of lean were tested on the text itself. Each use of a word was scored by the words of one concept "
        "within ten words of it, less those of the others.",
        "A second score counted words related to each concept, within five; the smaller p-value was doubled."
        if thematic
        else "",
        meaning if (tested.kind == "drift").any() else "",
        f"Each period was set against up to {rules['baseline_periods']} before it, and a trend was fitted over all, "
        f"with {views.unit_name} as the independent evidence.",
        f"The comparisons were made within each {rules['adjust_for']}." if rules.get("adjust_for") else "",
        f"A test needed {rules['min_occurrences']} uses in {rules['min_units']} {views.unit_name} on each side; "
        f"{len(tested):,} of {len(changes):,} had them.",
        f"The Benjamini–Hochberg procedure held the false discovery rate to {100 * rules['false_discovery_rate']:g}% "
        "among each period's tests.",
        "A change was called lasting or gradual when several periods together moved further than neighbouring periods "
        "usually do, also without the strongest of them."
        if len(views["period_stats"]) >= 4
        else "",
        "The rest of the vocabulary was searched likewise, as separate families of tests."
        if rules["discoveries"]
        else "",
    ]


def _segments(views: Views) -> list[str]:
    if views["segment_gaps"].p_value.isna().all():
        return []
    return [
        f"The documents were divided by {' and by '.join(views.segmentations)}. Each segment was set against all the "
        "others within the same periods, with the same score and control of false discoveries.",
        "Each change was split into the segments' own changes and their changed shares of the uses.",
    ]


def _further(views: Views) -> list[str]:
    valued = set(views["bias_trend"].metric[views["bias_trend"].value.notna()].unique()) - {"centred_cosine"}
    measures = [metric_named(name).title for name in views.metrics if name in valued]
    tasks = set(views["downstream_trend"].task[views["downstream_trend"].value.notna()])
    measured = measures and views["period_stats"].status.eq("ok").any()
    return [
        f"Further measures of lean, which were not tested for change: {'; '.join(measures)}." if measured else "",
        "Leans were correlated with real shares by Pearson's r." if views["world_trend"].value.notna().any() else "",
        "Neutral queries were put to each period's passages, and the concept words in the results were counted."
        if "search" in tasks
        else "",
        "A classifier was fitted on each period's vectors, and its true-positive rates were compared between groups."
        if "classification" in tasks
        else "",
        *(
            f"The {_USES[each.used_for]} was {each.model}, at revision {each.revision}."
            for each in views["pretrained_models"].sort_values("used_for").itertuples()
        ),
    ]
