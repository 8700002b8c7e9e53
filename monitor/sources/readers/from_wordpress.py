"""WordPress's export: the published posts and pages."""

import re
from collections.abc import Iterator

from lxml import etree

from monitor.settings.schema import Source
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.markup import parse_xml, plain_text
from monitor.sources.rows import UNPUBLISHED, Row

_CAPTION = re.compile(r"\[(caption|embed)\b[^\[\]]*\][^\[]*\[/\1\]")
_SHORTCODE = re.compile(r"\[(?:/[a-z][\w-]*|[a-z][\w-]* [^\[\]=]*=[^\[\]]*|gallery|audio|video|playlist|[a-z]+_\w+)\]")


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    for item in parse_xml(file.whole()).iter("item"):
        said = {each.tag.rpartition("}")[2]: each.text or "" for each in item.iterchildren(etree.Element)}
        key = (said.get("guid") or said.get("link", "")).strip()
        kind, status = said.get("post_type", "post"), "protected" if said.get("post_password") else said.get("status")
        if kind not in ("post", "page") or status != "publish":
            yield Row(item.sourceline, {"id": key}, problem=f"{UNPUBLISHED} ({kind}, {status})")
            continue
        content = item.findtext("{http://purl.org/rss/1.0/modules/content/}encoded", "")
        content, title = plain_text(_SHORTCODE.sub("", _CAPTION.sub("", content))), plain_text(said.get("title", ""))
        cells = {"text": f"{title}\n\n{content}", "date": said.get("pubDate") or said.get("post_date"), "id": key}
        cells |= {"title": title, "content": content, "author": said.get("creator"), "link": said.get("link")}
        yield Row(item.sourceline, cells, is_plain=True)
