"""How each reader's time and memory grow with a file ten times the size: python benchmarks/formats.py"""

import io
import json
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import docx
import pandas as pd
from backports import zstd
from corpora import print_row

from monitor.settings.schema import Source
from monitor.sources.ingest import selected_documents

TEXT = "The nurse said that she would open the café early, and the engineer checked the bridge."
ARTICLE = "1 of 9 DOCUMENTS\n\nCourier\n\nMay 3, 2020\n\nNews\n\nBYLINE: A\n\n{}\n\nLOAD-DATE: x\n\n"
POST = "<item><guid>{}</guid><pubDate>2020-05-03</pubDate><title>{}</title><status>publish</status></item>"


def json_lines(rows: int) -> bytes:
    return "".join(
        json.dumps({"date": "2020-05-03", "text": f"<p>{TEXT} {n}</p>"}) + "\n" for n in range(rows)
    ).encode()


def word_file(rows: int) -> bytes:
    document, out = docx.Document(), io.BytesIO()
    last = document.add_paragraph()
    for _ in range(rows):
        last.insert_paragraph_before(TEXT)
    document.save(out)
    return out.getvalue()


def pdf_file(rows: int) -> bytes:
    """Thirty lines a page."""
    pages, lines = rows // 30, f"BT /F 9 Tf 12 TL 20 700 Td {f'({TEXT}) Tj T* ' * 30}ET"
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {pages} /Kids [{' '.join(f'{4 + n} 0 R' for n in range(pages))}] >>",
        f"<< /Length {len(lines)} >>\nstream\n{lines}\nendstream",
        *[f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 3 0 R /Resources {font} >>"] * pages,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode("cp1252")


def stata_file(rows: int) -> bytes:
    frame, out = pd.DataFrame({"date": "2020-05-03", "text": [f"{TEXT} {n}" for n in range(rows)]}), io.BytesIO()
    frame.to_stata(out, version=118, write_index=False)
    return out.getvalue()


FILES: dict[str, Callable[[int], bytes]] = {
    "a.jsonl": json_lines,
    "a.jsonl.zst": lambda rows: zstd.compress(json_lines(rows)),
    "a.json": lambda rows: b'{"page": {"items": [' + b",".join(json_lines(rows).splitlines()) + b"]}}",
    "nexis.txt": lambda rows: "".join(ARTICLE.format(f"{TEXT} {n}") for n in range(rows)).encode(),
    "2020 tei.xml": lambda rows: f"<TEI><text><body>{f'<u>{TEXT}</u>' * rows}</body></text></TEI>".encode(),
    "a.wxr": lambda rows: f"<rss>{''.join(POST.format(n, TEXT) for n in range(rows))}</rss>".encode(),
    "2020.html": lambda rows: f"<html><body>{''.join(f'<p>{TEXT} {n}</p>' for n in range(rows))}".encode(),
    "2020.docx": word_file,
    "2020.pdf": pdf_file,
    "a.dta": stata_file,
}


def seconds(path: Path) -> float:
    began = time.process_time()
    for _ in selected_documents(Source(path=str(path), encoding="utf-8"), Path(), announce=False):
        pass
    return time.process_time() - began


def peak(path: Path) -> int:
    tracemalloc.start()
    seconds(path)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 3000
    print_row("File", "Seconds", "Time, at ten times the size", "Memory")
    with tempfile.TemporaryDirectory() as folder:
        for name, content in FILES.items():
            small, large = (Path(folder) / f"{size} {name}" for size in ("small", "large"))
            small.write_bytes(content(rows))
            large.write_bytes(content(10 * rows))
            seconds(small)  # imports its library
            usual = seconds(small)
            memory = f"{peak(large) / peak(small):.1f}" if "jsonl" in name else "read whole"
            print_row(name, f"{usual:.2f}", f"{seconds(large) / usual:.1f}", memory)
