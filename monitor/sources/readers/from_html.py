"""Saved web pages, and Factiva's batches."""

from collections.abc import Iterator
from typing import Any

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.articles import Article, document_rows, factiva_article
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.markup import article_of, parse_html, text_of
from monitor.sources.rows import Row


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    if file.size > limits.DOCUMENT_BYTES:
        raise file.too_large()
    with file.text(source.encoding) as stream:
        page = stream.read(limits.DOCUMENT_BYTES + 1)
    if len(page) > limits.DOCUMENT_BYTES:
        raise file.too_large()
    tree = parse_html(page)
    if batch := tree.xpath("//div[contains(@class, 'article ')][.//p[contains(@class, 'articleParagraph')]]"):
        yield from (_from_factiva(article).row(number) for number, article in enumerate(batch, 1))
        return
    if "End of Document" in page or "DOCUMENTS" in page:
        rows = list(document_rows(file, source, text_of(parse_html(page))))
        if rows[0].line:  # only a batch numbers its rows
            yield from rows
            return
    published = tree.xpath("//meta[@property='article:published_time' or @itemprop='datePublished']/@content")
    published += tree.xpath("//article//time/@datetime")
    link, title = (_first(tree, path) for path in ("//link[@rel='canonical']/@href", "//title/text()"))
    yield from document_rows(file, source, article_of(tree), date=next(iter(published), None), link=link, title=title)


def _first(tree: Any, path: str) -> str | None:
    return next(map(str, tree.xpath(path)), None)


def _from_factiva(article: Any) -> Article:
    def texts(path: str) -> list[str]:
        return [" ".join("".join(each.itertext()).split()) for each in article.xpath(path)]

    headline, byline = (" ".join(texts(f".//*[contains(@class, '{name}')]")) for name in ("Headline", "author"))
    return factiva_article(texts("./div"), headline, byline, texts(".//p[contains(@class, 'articleParagraph')]"))
