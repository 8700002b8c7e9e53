"""TEI: a document for each speech, as in ParlaMint, or else for each text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree

from monitor.settings.schema import Source
from monitor.sources.columns import NotATable
from monitor.sources.dates import BadDate, date_in_path
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.markup import parse_xml
from monitor.sources.rows import Row

_BLOCKS = {"p", "seg", "head", "lg", "ab", "item", "sp", "div"}
_SPACED = {"w", "l", "lb", "pb", "s"}
_NOT_THE_TEXT = ("note", "fw", "desc", "linkGrp", "speaker", "del", "figDesc", "kinesic", "vocal", "incident")
_SECOND_READINGS = ("sic", "orig", "abbr")  # each stands in a `choice`, beside the one that is read
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# When it was said or first printed. The date of the digital edition comes last.
_DATED_BY = ("setting", "creation", "bibl[@type='firstEdition']", "sourceDesc", "teiHeader")


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    root = parse_xml(file.whole())
    for each in root.iter(etree.Element):
        each.tag = each.tag.rpartition("}")[2]
    texts = [each for each in root.iter("TEI", "TEI.2") if each.find("text") is not None]
    if not texts:
        raise NotATable(f"{file.name} is TEI with no text of its own.")
    for number, text in enumerate(texts, 1):
        yield from _rows(text, file, source, file.name if len(texts) == 1 else f"{file.name}#{number}")


def _rows(text: Any, file: File, source: Source, name: str) -> Iterator[Row]:
    title, author = (" ".join(text.xpath(f"string(teiHeader//titleStmt/{tag})").split()) for tag in ("title", "author"))
    cells = {"date": _date(text, file, source), "title": title, "author": author}
    body = next(iter(text.xpath("text/body")), text.find("text"))
    for each in body.xpath(" | ".join(f".//choice/{tag}" for tag in _SECOND_READINGS)):
        each.tag = "del"
    etree.strip_elements(body, *_NOT_THE_TEXT, with_tail=False)
    for number, speech in enumerate(speeches := list(body.iter("u")), 1):
        speaker, role = (speech.get(key, "").replace("#", "") for key in ("who", "ana"))
        own = {"id": speech.get(_XML_ID, f"{name}#{number}"), "speaker": speaker, "role": role.partition(" ")[0]}
        yield Row(speech.sourceline, cells | own | {"text": _words(speech)})
    if not speeches:
        yield Row(None, cells | {"id": name, "text": _words(body)})


def _date(text: Any, file: File, source: Source) -> str | None:
    found = [date for holder in _DATED_BY for date in text.xpath(f"teiHeader/descendant-or-self::{holder}//date")]
    said = [date.get("when") or date.get("from") or (date.text or "").strip() for date in found]
    of_edition = len(text.xpath("teiHeader//date"))
    with suppress(BadDate):
        said.insert(len(said) - of_edition, date_in_path(file.name, source.date_format))
    date = next(filter(None, said), None)
    return date and re.sub(r"^(\d{4}) ?[-/–] ?\d{4}$", r"\1", date)  # a book that came out over two years


def _words(part: Any) -> str:
    pieces = []
    for event, each in etree.iterwalk(part, ("start", "end")):
        if each.tag in _BLOCKS:
            pieces.append("\0")
        if event == "start":
            pieces.append((each.text or "") if isinstance(each.tag, str) else "")
        elif each is not part:
            is_joined = each.get("join") in ("right", "both") or each.get("break") == "no"
            pieces += ["\1" if is_joined else " " if each.tag in _SPACED else "", each.tail or ""]
    text = re.sub(r" ?\x01+ ?", "", " ".join("".join(pieces).split()))
    return "\n\n".join(filter(None, map(str.strip, text.split("\0"))))
