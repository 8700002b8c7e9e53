"""The words of the settings, as the tokens that stand for them in the text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from monitor.errors import SettingsError
from monitor.settings.schema import Settings
from monitor.text.tokens import words


@dataclass(frozen=True)
class Rules:
    """How phrases and merged forms rewrite the token stream. A phrase's token joins its words with _."""

    phrases: tuple[str, ...] = ()
    merges: tuple[tuple[str, str], ...] = ()

    def token(self, term: str) -> str:
        joined = _join(term)
        return dict(self.merges).get(joined, joined)


@dataclass(frozen=True)
class Contrast:
    """One concept of a bias, set against the mean of the others."""

    bias: str
    toward: str
    others: tuple[str, ...]

    @property
    def weights(self) -> dict[str, float]:
        return {self.toward: 1.0} | dict.fromkeys(self.others, -1 / len(self.others))


@dataclass(frozen=True)
class Lexicon:
    rules: Rules
    concepts: dict[str, list[str]]  # name -> tokens
    contrasts: list[Contrast]
    tracked: dict[str, str]  # term as written -> token
    lists: dict[str, list[str]]  # name -> tokens

    @classmethod
    def of(cls, settings: Settings) -> "Lexicon":
        concepts = settings.concepts_in_use
        lists = [*concepts.values(), *settings.track.values(), *settings.merge.values(), settings.merge]
        phrases = {token for terms in lists for term in terms if "_" in (token := _join(term))}
        rules = Rules(tuple(sorted(phrases)), _merges(settings.merge))
        lexicon = cls(
            rules,
            {name: _tokens(terms, rules) for name, terms in concepts.items()},
            contrasts_of(settings.biases),
            {term: rules.token(term) for terms in settings.track.values() for term in terms},
            {name: _tokens(terms, rules) for name, terms in settings.track.items()},
        )
        lexicon._require_distinct_concepts()
        return lexicon

    @property
    def tracked_tokens(self) -> list[str]:
        return sorted(set(self.tracked.values()))

    def _require_distinct_concepts(self) -> None:
        for contrast in self.contrasts:
            for other in contrast.others:
                if shared := set(self.concepts[contrast.toward]) & set(self.concepts[other]):
                    raise SettingsError(
                        f"biases.{contrast.bias}: '{min(shared)}' is in both '{contrast.toward}' and "
                        f"'{other}'. Keep it in one."
                    )


def contrasts_of(biases: Mapping[str, Sequence[str]]) -> list[Contrast]:
    """Two concepts give one contrast, toward the first. More give one each."""
    return [
        Contrast(bias, toward, tuple(name for name in names if name != toward))
        for bias, names in biases.items()
        for toward in (names[:1] if len(names) == 2 else names)
    ]


def _join(term: str) -> str:
    if not (parts := words(term)):
        raise SettingsError(f"'{term}' has no letters or digits, so it can never match. Remove it.")
    return "_".join(parts)


def _tokens(terms: Iterable[str], rules: Rules) -> list[str]:
    return sorted({rules.token(term) for term in terms})


def _merges(merge: Mapping[str, Sequence[str]]) -> tuple[tuple[str, str], ...]:
    into = {_join(head): _join(head) for head in merge}
    for head, forms in merge.items():
        for form in forms:
            if into.setdefault(_join(form), _join(head)) != _join(head):
                raise SettingsError(f"merge.{head}: '{form}' is in another [merge] entry too. Keep it in one.")
    return tuple(sorted(pair for pair in into.items() if pair[0] != pair[1]))
