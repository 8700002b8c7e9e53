"""Tells each thing once: a card that says what another says is folded into it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from monitor.enums import Course
from monitor.report.cards import Card
from monitor.report.plain_words import TREND

_RUN = 3
_SAME_LINE = 0.4  # of the shorter passage's runs of words
_SHARED_PASSAGES = 2
_MOST_COMPARED = 300  # each is compared with all before it
Runs = frozenset[tuple[str, ...]]


def fold_tracked(cards: Sequence[Card], periods: Sequence[str]) -> list[Card]:
    """Stories lead. Any other finding joins the nearest card on its subject and bias."""
    place = {label: at for at, label in enumerate(periods)}
    spans = {card: range(place[str(card.period)], place[str(card.last_period or card.period)] + 1) for card in cards}
    passages = {card: _clearest(card) for card in cards}
    # With three concepts, one move is told from the side of each. The largest that stands tells it best.
    by_size = sorted((card for card in cards if card.is_story), key=lambda card: (card.stands, abs(card.effect)))
    telling = set({(card.topic.subject, card.topic.bias, card.period): card for card in by_size}.values())
    lead_of: dict[Card, Card] = {}
    alike: dict[object, list[Card]] = defaultdict(list)
    leads: list[Card] = []
    for card in sorted(cards, key=lambda card: card not in telling):
        on_subject = alike[card.topic.subject, card.topic.bias]
        if on_subject and card not in telling:
            lead = lead_of[min(on_subject, key=partial(_distance, spans, card))]
        else:
            at_once = (each for each in leads[:_MOST_COMPARED] if set(spans[each]) & set(spans[card]))
            same = (each for each in at_once if _carries(each, card) or _share(passages[each], passages[card]))
            lead = next((each for each in same if each.has_lasted or not card.has_lasted), card)
        lead_of[card] = lead
        on_subject.append(card)
        (leads if lead is card else lead.folded).append(card)
    return [card for card in cards if lead_of[card] is card]


def _distance(spans: dict[Card, range], card: Card, other: Card) -> tuple[bool, int]:
    """A long-run trend belongs with a change that stayed, if there is one."""
    went_back = card.course == TREND and other.course in (Course.ENDED, Course.SPIKE)
    return went_back, abs(spans[other].start - spans[card].start)


def fold_alike(cards: Sequence[Card]) -> list[Card]:
    """For discovered words of one period: the words of one phrase all change together."""
    passages = {card: _clearest(card) for card in cards}
    leads: list[Card] = []
    for card in cards:
        lead = next(
            (each for each in leads if _share(passages[each], passages[card]) or _name_each_other(each, card)), None
        )
        (lead.folded if lead else leads).append(card)
    return leads


def fold_gaps(cards: Sequence[Card]) -> list[Card]:
    """One card for each subject and bias, since its chart shows every segment."""
    # With three concepts, one gap is told from the side of each. The largest that has passages tells it best.
    alike: dict[object, list[Card]] = defaultdict(list)
    for card in cards:
        alike[card.segmentation, card.segment, card.course, card.topic.subject, card.topic.bias].append(card)
    leads: dict[object, Card] = {}
    for tellings in alike.values():
        card = max(tellings, key=lambda each: (bool(each.evidence), abs(each.effect)))
        lead = leads.setdefault((card.segmentation, card.topic.subject, card.topic.bias), card)
        if lead is not card:
            lead.folded.append(card)
    return list(leads.values())


def not_told_by(tracked: Sequence[Card], discovered: Sequence[Card]) -> list[Card]:
    """The search of the vocabulary finds a tracked word's changes again."""
    told = set(map(_change, tracked))
    return [card for card in discovered if _change(card) not in told]


def _change(card: Card) -> tuple[object, ...]:
    when = TREND if card.course == TREND else card.period
    return card.topic.subject, card.topic.bias, card.topic.toward, when


def _carries(one: Card, other: Card) -> bool:
    """Whether one is a list, and the other a word that moves it."""
    word, of_list = (one, other) if one.topic.word else (other, one)
    carriers = ((of_list.evidence or {}).get("carried_by") or "").split(", ")
    ways = {(card.topic.bias, card.topic.toward, card.effect > 0) for card in (one, other)}
    return len(ways) == 1 and word.topic.word in carriers


def _name_each_other(one: Card, other: Card) -> bool:
    """Whether each is among the words behind the other's change, as 'minimum' and 'wage' are."""
    return all(a.topic.word in (row["context_word"] for row in b.context) for a, b in ((one, other), (other, one)))


def _clearest(card: Card) -> list[Runs]:
    words = (re.findall(r"\w+", quote.text.lower()) for quote in card.quotes if quote.choice == "clearest")
    return [frozenset(zip(*(each[at:] for at in range(_RUN)), strict=False)) for each in words]


def _share(ones: list[Runs], others: list[Runs]) -> bool:
    shared = (any(len(one & other) > _SAME_LINE * min(len(one), len(other)) for other in others) for one in ones)
    return sum(shared) >= _SHARED_PASSAGES
