"""Small exports of each kind, with the same two articles."""

import io
import json

import docx
import pandas as pd
from backports import zstd

FIRST, SECOND = "The nurse said she would open the café early.", "The engineer said he had checked the bridge twice."
PAIRS = [("2021-01-15", FIRST), ("2022-03-16", SECOND)]
RECORDS = [{"date": date, "text": text} for date, text in PAIRS]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def word_file(*paragraphs):
    document, out = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Page header"
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(out)
    return out.getvalue()


def pdf_file(text):
    drawing = f"BT /F 12 Tf 20 700 Td ({text}) Tj ET" if text else ""
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources <</Font <</F {font}>> >> >>",
        f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode("cp1252")


def stata_file():
    table, out = pd.DataFrame(RECORDS).astype({"date": "datetime64[ns]"}), io.BytesIO()
    table.to_stata(out, convert_dates={"date": "td"}, write_index=False, version=118)
    return out.getvalue()


def page(text, head=""):
    menus = "<nav>Home | Women | Sport</nav><script>var menu</script>"
    return f"<html><head><title>News</title>{head}</head><body>{menus}<p>{text}</p><footer>Men</footer></body></html>"


def tei(date, body):
    header = f'<publicationStmt><date when="2024"/></publicationStmt><sourceDesc><date when="{date}"/></sourceDesc>'
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>'


def wordpress(*posts):
    items = "".join(
        f"<item><title/><guid>p{number}</guid><pubDate>{date}</pubDate><wp:status>{status}</wp:status>"
        f"<content:encoded><![CDATA[{text}]]></content:encoded><wp:post_type>post</wp:post_type></item>"
        for number, (date, text, status) in enumerate(posts)
    )
    spaces = 'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/"'
    return f'<rss version="2.0" {spaces}><channel>{items}</channel></rss>'


def dated(*dates, header="date"):
    return f"{header},text\n" + "".join(f"{date},{text}\n" for date, text in zip(dates, (FIRST, SECOND), strict=True))


def as_html(text):
    return '<p class="x">' + text.replace("é", "&eacute;").replace("said", '<a href="/women">said</a>') + "</p>"


def styled(text):
    before, after = text.split("said")
    return [before, {"type": "bold", "text": "sa"}, f"id{after}"]


def garbled(text):
    return text.encode().decode("latin-1")


IN_WORDS = ("January 15, 2021", "March 16, 2022")
ARTICLES = list(zip(IN_WORDS, (FIRST, SECOND), strict=True))
# Each gives PAIRS, as the files of one folder.
EXPORTS = {
    "html in json": {"a.json": json.dumps([{"date": d, "content": {"rendered": as_html(t)}} for d, t in PAIRS])},
    "html beside plain": {"a.jsonl": lines({"date": d, "body": as_html(t), "bodyText": t} for d, t in PAIRS)},
    "pages in a column": {"a.jsonl": lines({"date": d, "text": page(t)} for d, t in PAIRS)},
    "web pages": {
        "2021-01-15.html": page(FIRST),
        "b.html": page(SECOND, '<meta property="article:published_time" content="2022-03-16">'),
    },
    "word": {f"{date}.docx": word_file(text) for date, text in PAIRS},
    "pdf": {f"{date}.pdf": pdf_file(text) for date, text in PAIRS},
    "pdf beside its text": {"2021-01-15.pdf": pdf_file("Other"), **{f"{date}.txt": text for date, text in PAIRS}},
    "tei": {f"{date[-2:]}.xml": tei(date, f"<p>{text}<note>A note</note></p>") for date, text in PAIRS},
    "wordpress": {
        "a.xml": wordpress(
            ("2021-01-15", f'[caption id="7"]A bridge[/caption]{FIRST}[gallery ids="1"]', "publish"),
            ("2022-03-16", f"<!-- wp:paragraph --><p>{SECOND}</p>", "publish"),
            *[("2022-03-16", "Not for readers", status) for status in ("draft", "private", "trash")],
        )
    },
    "zstd": {
        "RC_2021-01.zst": zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31}).compress(b"\n", 2)
        + zstd.compress(lines(RECORDS).encode())
    },
    "stata": {"a.dta": stata_file()},
    "x archive": {
        "tweets.js": "window.YTD.tweets.part0 = "
        + json.dumps([{"tweet": {"created_at": date, "full_text": text}} for date, text in PAIRS])
    },
    "api pages": {"a.jsonl": lines({"meta": {"n": 1}, "result": [{"hits": {"data": [each]}}]} for each in RECORDS)},
    "telegram": {"a.json": json.dumps({"messages": [{"date": d, "text": styled(t)} for d, t in PAIRS]})},
    "meta": {"a.json": json.dumps([{"timestamp": d, "data": [{"post": garbled(t)}]} for d, t in PAIRS])},
    "cut tweets": {
        "a.jsonl": lines(
            {"date": d, "text": f"{t[:35]}… https://t.co/a", "extended_tweet": {"full_text": t}} for d, t in PAIRS
        )
    },
    "empty column": {"a.jsonl": lines({"pub_date": d, "abstract": None, "lead_paragraph": t} for d, t in PAIRS)},
    "removed posts": {"a.jsonl": lines({"date": d, "title": t, "selftext": "[removed]"} for d, t in PAIRS)},
    "german months": {"a.csv": dated("Freitag 15. Januar 2021", "16. März 2022")},
    "romance months": {"a.csv": dated("15 de enero de 2021", "mer. 16 mars 2022")},
    "slavic months": {"a.csv": dated("15 января 2021 г.", "16 marca 2022")},
    "nexis dates": {"a.csv": dated('"January 15, 2021 Friday, Late Edition - Final"', "16mar2022")},
    "split date": {"a.csv": dated("15,1,2021", "16,March,2022", header="Day,Month,Year")},
    "other names": {"a.csv": dated(*dict(PAIRS), header="webPublicationDate")},
    "milliseconds": {"a.csv": dated(1610712000000, 1647432000000, header="timestamp_ms")},
    "one bad byte": {"a.csv": dated(*dict(PAIRS)).encode() + b"\xa3,\n"},
}
BATCHES = {
    "old.txt": "Download Request\n\n"
    + "".join(
        f"   {number} of 2 DOCUMENTS\n\n   The Courier\n\n   {date} Friday\n   Edition 1\n\nNews\n\n"
        f"BYLINE: A. Writer\n\nLENGTH: 9 words\n\n{text}\n\nLOAD-DATE: May 1, 2024\n\n   Copyright Courier\n\n"
        for number, (date, text) in enumerate(ARTICLES, 1)
    ),
    "new.docx": word_file(
        "Date and Time: Friday, 5. July 2024",
        *"".join(
            f"News|The Courier|{date} Friday|Byline: A. Writer|Body|{text}|Load-Date: x|End of Document|"
            for date, text in ARTICLES
        ).split("|"),
    ),
    "factiva.html": "<html><body>"
    + "".join(
        '<div class="article enArticle"><div><span class="enHeadline">News</span></div><div class="author">By A. Writer'
        f'</div><div>9 words</div><div>{date}</div><div>10:15</div><div>The Courier</div><p class="articleParagraph">'
        f"{text}</p><p>Document X</p></div>"
        for date, text in ARTICLES
    ),
    "factiva.txt": "".join(
        f"News\nBy A. Writer\n9 words\n{date}\nThe Courier\nEnglish\n(c) Courier\n{text}\nDocument {'C0' * 12}1\n"
        for date, text in ARTICLES
    ),
}


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
