"""Turns markup into the words that it shows. Text that merely holds < or & stays as it is."""

import html
import re
import warnings
from html.entities import html5
from typing import Any

from monitor.sources import limits

_BLOCKS = {"p", "div", "li", "tr", "blockquote", "pre", "figcaption", "section", "article", "dt", "dd", "hr"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_GAPS = {"br": "\1", "td": " ", "th": " "} | dict.fromkeys(_BLOCKS, "\0")  # \1 ends a line, and \0 a paragraph
_UNSEEN = ("script", "style", "head", "noscript", "template", "svg")
_CLOSED = "|".join(sorted(_BLOCKS | {"a", "b", "i", "u", "em", "strong", "span", "font", "td", "ul", "body", "html"}))
_TAG = re.compile(rf"</(?:{_CLOSED})>|<(?:p|br) ?/?>|<(?:p|img|a) [\w-]+=[\"']", re.IGNORECASE)
_PAGE = re.compile(r"<(?:html|body)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,9});", re.IGNORECASE)
_TAGGED_WORD = re.compile(r"(?<=\S)_(?:[A-Z][A-Z0-9$]{0,7}|[^\w\s]{1,2})(?!\S)")
_VERTICAL = re.compile(r"<(?:s|p|text|doc)\b[^<>\n]*>\n[^\t\n<]+\t")
# ftfy changes nothing in ASCII with typographic quotes, dashes and spaces, and takes long to find that out.
_UNUSUAL = re.compile("[^\x00-\x7f\u00a0\u2013\u2014\u2018\u2019\u201c\u201d\u2026]")
_SAMPLE = 2000


class TooDeep(SyntaxError):
    """The parser gave up part of the way, and would have dropped the rest unsaid."""


def plain_text(text: str) -> str:
    """Without tags, entities, or a tagger's notes on each word, and with garbled accents repaired."""
    if "<" in text and _VERTICAL.search(text[:_SAMPLE]):
        text = html.unescape(_first_column(text))
    elif "<" in text and _TAG.search(text):
        text = _from_html(text)
    elif "&" in text:
        text = _ENTITY.sub(_character, text)
        text = _from_html(text) if "<" in text and "</p>" in text else text  # markup that was escaped once more
    if "_" in text and len(_TAGGED_WORD.findall(start := text[:_SAMPLE])) > max(3, 0.8 * len(start.split())):
        text = _TAGGED_WORD.sub("", text)
    return repaired(text)


def repaired(text: str) -> str:
    if text.isascii() or not _UNUSUAL.search(text):
        return text
    from ftfy import fix_encoding

    return "\n".join(fix_encoding(line) if _UNUSUAL.search(line) else line for line in text.split("\n"))


def _character(entity: re.Match[str]) -> str:
    """An unknown name is no entity: R&D; stays."""
    is_known = entity[1].startswith("#") or f"{entity[1]};" in html5
    return html.unescape(f"&{entity[1]};") if is_known else entity[0]


def _first_column(text: str) -> str:
    lines = (
        "\0" if line == "</p>" else line.partition("\t")[0]
        for line in text.split("\n")
        if line == "</p>" or line[:1] != "<"
    )
    return _paragraphs(" ".join(lines))


def _from_html(text: str) -> str:
    if _PAGE.search(text[:_SAMPLE]):
        return article_of(parse_html(text))
    # Without tags for paragraphs, as in WordPress, blank lines mark them.
    return text_of(parse_html(text if "</p>" in text else re.sub(r"\n[ \t]*\n", "<hr>", text)))


def parse_html(page: str) -> Any:
    from lxml import etree
    from lxml import html as reader

    parser = reader.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    tree = etree.fromstring(page.encode(errors="replace") + b"<p>", parser)
    if any("depth" in error.message for error in parser.error_log) or tree is None:
        raise TooDeep(f"its markup is broken, or nested deeper than the limit of {limits.HTML_DEPTH:,} levels")
    return tree


def parse_xml(content: bytes) -> Any:
    """No entity is fetched or expanded. The parser refuses nesting past 256 levels."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(content.lstrip(), parser)
    for entity in list(root.iter(etree.Entity)):
        entity.tail = html5.get(f"{entity.name};", " ") + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def text_of(tree: Any) -> str:
    from lxml import etree

    etree.strip_elements(tree, *_UNSEEN, with_tail=False)
    pieces = []
    for event, each in etree.iterwalk(tree, ("start", "end")):
        gap = _GAPS.get(each.tag, "") if event == "start" or each.tag != "br" else ""
        pieces += [gap, (each.text if event == "start" else each.tail) or ""]
    return _paragraphs("".join(pieces))


def article_of(page: Any) -> str:
    """The page's own text, without its menus."""
    from lxml import etree

    with warnings.catch_warnings(action="ignore"):  # of proxies, which only its downloader uses
        import trafilatura

    etree.strip_elements(page, "nav", "aside", "footer", *_UNSEEN, with_tail=False)
    found = trafilatura.extract(page, include_comments=False, fast=True)
    return found.replace("\n", "\n\n") if found else text_of(page)


def _paragraphs(text: str) -> str:
    text = re.sub(r" ?\x01 ?", "\n", " ".join(text.split()))
    return "\n\n".join(filter(None, map(str.strip, re.split(r"\x00|\n\n", text))))
