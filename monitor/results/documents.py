"""Stored documents. Each distinct text is kept once."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from monitor.results.database import Session, StoredRow, batched

_CHUNK = 500


class Entry(NamedTuple):
    copy_key: str  # shared by the documents that count as copies, and the order of a period's texts
    date: str
    cluster: str
    source: str
    text_digest: str
    segments: tuple[str, ...] = ()  # one for each entry of [segments]
    id: str = ""


@dataclass(frozen=True)
class Described:
    source: str
    id: str
    date: str
    text_digest: str
    words_digest: str
    cluster: str
    link: str | None
    title: str | None
    fields: dict[str, str]

    def copy_key(self, exact: bool) -> str:
        return self.text_digest if exact else self.words_digest


@dataclass(frozen=True)
class Citation:
    source: str
    document_id: str
    date: str


def find(session: Session, source: str, keys: Sequence[str]) -> dict[str, StoredRow]:
    table = session.table("documents")
    query = sa.select(table).where(session.matching(table, source=source), table.c.key.in_(keys))
    return {row["key"]: row for row in session.rows(query)}


def with_texts(session: Session, source: str, digests: Sequence[str]) -> Iterator[StoredRow]:
    table = session.table("documents")
    for batch in batched(digests, _CHUNK):
        query = sa.select(table).where(session.matching(table, source=source), table.c.text_digest.in_(batch))
        yield from session.rows(query)


def entries_dated(session: Session, source: str, dates: Collection[str]) -> list[StoredRow]:
    table = session.table("documents")
    query = sa.select(table).where(session.matching(table, source=source, from_feed=True), table.c.date.in_(dates))
    return session.rows(query) if dates else []


def add_texts(session: Session, texts: dict[str, str]) -> None:
    table = session.table("texts")
    known = set(
        session.connection.scalars(
            sa.select(table.c.text_digest).where(session.matching(table), table.c.text_digest.in_(texts))
        )
    )
    session.insert("texts", ({"text_digest": key, "text": text} for key, text in texts.items() if key not in known))


def update(session: Session, rows: list[StoredRow]) -> None:
    """Overwrite the columns that the rows hold; `source` and `key` say which document."""
    if rows:
        table = session.table("documents")
        which = session.matching(table, source=sa.bindparam("of_source"), key=sa.bindparam("of_key"))
        values = [row | {"of_source": row["source"], "of_key": row["key"]} for row in rows]
        session.connection.execute(table.update().where(which), values)


def delete(session: Session, source: str, keys: Sequence[str]) -> None:
    table = session.table("documents")
    for batch in batched(keys, _CHUNK):
        session.connection.execute(table.delete().where(session.matching(table, source=source), table.c.key.in_(batch)))


def unseen(session: Session, source: str, selector: str, ingest: int) -> list[StoredRow]:
    table = session.table("documents")
    which = session.matching(table, source=source), (table.c.selector == selector) | table.c.from_feed
    return session.rows(sa.select(table).where(*which, table.c.seen != ingest))


def sources_with(session: Session, **equal: Any) -> set[str]:
    """The names of those that have such a document."""
    table = session.table("documents")
    return set(session.connection.scalars(sa.select(table.c.source).where(session.matching(table, **equal)).distinct()))


def places_of_rejections(session: Session, source: str) -> set[str]:
    table = session.table("rejected")
    query = sa.select(table.c.location).where(session.matching(table, source=source))
    return set(session.connection.scalars(query.distinct()))


def read_otherwise(session: Session, source: str, selector: str) -> list[StoredRow]:
    """The places of those that were read under another selector, and are still selected."""
    table = session.table("documents")
    which = session.matching(table, source=source, from_feed=False), table.c.selector != selector
    query = sa.select(*table.c["source", "key", "file", "seen"]).where(*which, table.c.status != "not_selected")
    return session.rows(query)


def left_behind(session: Session, source: str, but_for: Sequence[str], only_gone: bool) -> int:
    """How many texts stopped counting under other selectors than these, and were not read again."""
    table = session.table("documents")
    own = session.matching(table, source=source, from_feed=False)
    current = sa.select(table.c.text_digest).where(own, table.c.selector.in_(but_for))
    earlier = sa.select(table.c.text_digest).where(
        own, table.c.selector.not_in(but_for), table.c.status == "not_selected"
    )
    if only_gone:
        earlier = earlier.where(table.c.had_gone)
    return session.connection.scalar(sa.select(sa.func.count()).select_from(earlier.except_(current).subquery())) or 0


def mentioning(session: Session, source: str, parts: Sequence[str], texts_too: bool) -> list[StoredRow]:
    """Those with one of these in their key or fields, or perhaps their text."""
    if not parts:
        return []

    def has_a_part(column: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
        return sa.or_(*(column.contains(part, autoescape=True) for part in parts))

    table, stored = session.table("documents"), session.table("texts")
    holds = has_a_part(table.c.key) | has_a_part(table.c.fields)
    if texts_too:
        with_a_part = sa.select(stored.c.text_digest).where(session.matching(stored), has_a_part(stored.c.text))
        holds |= table.c.text_digest.in_(with_a_part)
    return session.rows(sa.select(table).where(session.matching(table, source=source), holds))


def forget_citations(session: Session, parts: Sequence[str]) -> None:
    """After ids have lost these parts: the next run cites every passage anew, and alerts lose such quotations."""
    alerts = session.table("alerts")
    holds = (alerts.c.quotation.contains(part, autoescape=True) for part in parts)
    session.connection.execute(alerts.update().where(session.matching(alerts), sa.or_(*holds)).values(quotation=None))
    session.update("periods", {"results_key": None})


def last_seen_by_file(session: Session, source: str) -> dict[str, int]:
    table = session.table("documents")
    query = sa.select(table.c.file, sa.func.max(table.c.seen)).where(session.matching(table, source=source))
    return dict(session.connection.execute(query.group_by(table.c.file)).all())


def place_again(session: Session, place: Callable[[StoredRow], StoredRow]) -> bool:
    """Returns whether any moved."""
    table, any_moved = session.table("documents"), False
    page = sa.select(table).where(session.matching(table)).order_by(table.c.source, table.c.key).limit(5000)
    rows = session.rows(page)
    while rows:
        update(session, moved := [placed for row in rows if (placed := row | place(row)) != row])
        any_moved |= bool(moved)
        rows = session.rows(page.where(sa.tuple_(table.c.source, table.c.key) > (rows[-1]["source"], rows[-1]["key"])))
    return any_moved


def prune(session: Session, source: str, ingest: int) -> int:
    """Delete what this ingest did not see or the settings no longer select, but for entries of feeds."""
    table = session.table("documents")
    unseen = sa.and_(table.c.seen != ingest, table.c.spared.is_distinct_from(ingest))
    gone = sa.or_(unseen, table.c.status == "not_selected")
    where = session.matching(table, source=source, from_feed=False), gone
    return session.connection.execute(table.delete().where(*where)).rowcount


def forget_unused_texts(session: Session) -> None:
    """Texts that no document has any more, and every quotation from them."""
    documents = session.table("documents")
    in_use = sa.select(documents.c.text_digest).where(session.matching(documents))
    for name in ("texts", "passages", "sense_passages", "repeated", "alerts"):
        table = session.table(name)
        unused = sa.select(table.c.text_digest).where(session.matching(table)).except_(in_use)
        action = table.update().values(quotation=None) if name == "alerts" else table.delete()
        gone = session.connection.execute(action.where(session.matching(table), table.c.text_digest.in_(unused)))
        if gone.rowcount and "part" in table.c:  # if the text comes back, so must its quotations
            session.update("periods", {"results_key": None})


def any_count(session: Session) -> bool:
    table = session.table("documents")
    return bool(session.connection.scalar(sa.select(sa.exists().where(session.matching(table, status="counted")))))


def in_periods_after(session: Session, day: str) -> list[Citation]:
    """The documents whose period begins after this day, the latest first."""
    table = session.table("documents")
    query = sa.select(*table.c["source", "id", "date"]).where(session.matching(table), table.c.period_start > day)
    return [Citation(*row) for row in session.connection.execute(query.order_by(table.c.date.desc(), table.c.id))]


def count_by(session: Session, column: str) -> dict[Any, int]:
    table = session.table("documents")
    query = sa.select(table.c[column], sa.func.count()).where(session.matching(table)).group_by(table.c[column])
    return dict(session.connection.execute(query).all())


def by_period(session: Session, exact_copies: bool) -> dict[str, list[Entry]]:
    """By the period's start, in an order that follows from the entries alone."""
    table, found = session.table("documents"), defaultdict(list)
    copy_key = table.c.text_digest if exact_copies else table.c.words_digest
    columns = table.c["period_start", "id", "text_digest", "date", "cluster", "source"]
    query = sa.select(copy_key, *columns).where(session.matching(table), table.c.period_start.is_not(None))
    for key, start, identity, text_digest, day, cluster, source in session.connection.execute(query):
        found[start].append(Entry(key, day, cluster or "", source, text_digest, (), identity))
    return {start: sorted(found[start]) for start in sorted(found)}


def described(session: Session, **equal: Any) -> Iterator[Described]:
    """The documents that count, the earliest first."""
    table = session.table("documents")
    query = sa.select(table).where(session.matching(table, status="counted", **equal))
    for row in sorted(session.connection.execute(query), key=lambda row: (row.date, row.source, row.id)):
        yield Described(
            source=row.source,
            id=row.id,
            date=row.date,
            text_digest=row.text_digest,
            words_digest=row.words_digest,
            cluster=row.cluster or "",
            link=row.link,
            title=row.title,
            fields=json.loads(row.fields),
        )


def texts(session: Session, digests: Sequence[str]) -> Iterator[str]:
    table = session.table("texts")
    for batch in batched(digests, _CHUNK):
        query = sa.select(table.c.text_digest, table.c.text).where(
            session.matching(table), table.c.text_digest.in_(batch)
        )
        found = dict(session.connection.execute(query).all())
        yield from map(found.__getitem__, batch)


def citation(session: Session, period_start: str, text_digest: str) -> Citation | None:
    """The earliest document of a period with this text."""
    copies = session.select("documents", period_start=period_start, text_digest=text_digest)
    first = min(copies, key=lambda row: (row["date"], row["source"], row["id"]), default=None)
    return Citation(first["source"], first["id"], first["date"]) if first else None
