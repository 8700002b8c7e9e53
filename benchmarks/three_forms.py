"""Whether CSV, HTML in JSON and Word files give the same results: python benchmarks/three_forms.py DATA"""

import html
import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import docx
import pandas as pd
from corpora import CORPORA, Document, print_row, read

import monitor

YEARS = {"white-house": ("2012", "2013", "2014"), "un": ("1990", "2005", "2020")}
DOCUMENTS_A_YEAR = 120
QUERIES = {
    "bias_trend": "SELECT metric, word, period, status, value, low, high FROM bias_trend",
    "score_trend": "SELECT lens, toward, word, word_group, period, value, low, high FROM score_trend",
    "drift_trend": "SELECT metric, reference, word, period, status, value, noise_floor FROM drift_trend",
    "changes": "SELECT finding_id, verdict, effect, p_value, q_value FROM changes",
}


def paragraphs(document: Document) -> list[str]:
    """With their stray spaces and line ends."""
    return re.split(r"\n\s*\n", document["text"])


def as_csv(documents: list[Document], folder: Path) -> None:
    pd.DataFrame(documents)[["date", "text"]].to_csv(folder / "texts.csv", index=False)


def as_html(documents: list[Document], folder: Path) -> None:
    def marked_up(document: Document) -> str:
        return "".join("<p>" + html.escape(each).replace("\n", "<br>") + "</p>" for each in paragraphs(document))

    rows = [{"date": document["date"], "text": marked_up(document)} for document in documents]
    (folder / "texts.json").write_text(json.dumps(rows))


def as_word(documents: list[Document], folder: Path) -> None:
    for number, document in enumerate(documents):
        file = docx.Document()
        for paragraph in paragraphs(document):
            file.add_paragraph(paragraph)
        file.save(str(folder / f"{document['date']} part {number}.docx"))


def sample(data: Path, name: str) -> Iterator[Document]:
    taken: Counter[str] = Counter()
    for document in read(data, name):
        taken[year := document["date"][:4]] += 1
        if year in YEARS[name] and taken[year] <= DOCUMENTS_A_YEAR:
            yield document


def results(name: str, documents: list[Document], save: Callable[[list[Document], Path], None]) -> dict[str, Counter]:
    with tempfile.TemporaryDirectory() as folder:
        (texts := Path(folder, "texts")).mkdir()
        save(documents, texts)
        words = json.dumps(CORPORA[name]["words"])
        config = Path(folder, "monitor.toml")
        config.write_text(f'period = "year"\n[[sources]]\npath = "texts"\n[track]\nwords = {words}\n')
        monitor.run(config)
        return {
            view: Counter(monitor.sql(query, config).to_csv(index=False, header=False).splitlines())
            for view, query in QUERIES.items()
        }


if __name__ == "__main__":
    print_row("Corpus", "Rows equal to those from CSV", *QUERIES)
    for corpus in YEARS:
        chosen = list(sample(Path(sys.argv[1]), corpus))
        plain = results(corpus, chosen, as_csv)
        for form, writer in {"HTML in JSON": as_html, "Word": as_word}.items():
            other = results(corpus, chosen, writer)
            counts = (f"{(plain[view] & other[view]).total()} of {plain[view].total()}" for view in QUERIES)
            print_row(corpus, form, *counts)
