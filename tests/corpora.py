"""A small invented corpus with known leanings, and a project folder around it."""

import json
import random
import subprocess
import sys
import time
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from typer.testing import CliRunner

import monitor
from monitor.cli import app, inquire  # noqa: F401  (it registers its commands)
from monitor.report.files import report_is_current
from monitor.results.database import Database

FEMALE, MALE = ["she", "her", "woman", "girl"], ["he", "him", "man", "boy"]
JOBS = ["nurse", "engineer", "teacher", "constructor", "clerk", "pilot", "baker", "judge"]
TOPICS = [[f"{topic}{number}" for number in range(25)] for topic in "abcdefghij"]
STEADY = dict.fromkeys(JOBS, 0.5) | {"nurse": 0.9, "engineer": 0.1}
SKEWED = dict(zip(JOBS, [0.95, 0.05, 0.85, 0.15, 0.8, 0.1, 0.9, 0.2], strict=True))

SETTINGS = """
period = "year"
{top}
[[sources]]
path = "texts/*.jsonl"
id = "id"
{source}
[track]
jobs = {track}
[training]
dimensions = 16
epochs = 4
min_tokens = 2000
splits = {splits}
{rest}
"""


def documents(year, count=50, female_share=None, mouse_topic=0, seed=0):
    """Each job keeps to one topic, with a female word at its `female_share` and otherwise a male one."""
    rng, shares = random.Random(f"{year} {seed}"), STEADY | (female_share or {})
    for number in range(count):
        sentences = []
        for _ in range(36):
            topic = rng.randrange(len(TOPICS))
            words = rng.choices(TOPICS[topic], k=7)
            if topic < len(JOBS) and rng.random() < 0.6:
                words[3:3] = [JOBS[topic], rng.choice(FEMALE if rng.random() < shares[JOBS[topic]] else MALE)]
            elif rng.random() < 0.8:
                words.insert(2, rng.choice(FEMALE + MALE))
            if topic == mouse_topic and rng.random() < 0.7:
                words.insert(5, "mouse")
            sentences.append(" ".join(words).capitalize() + ".")
        yield {"id": f"{year}-{seed}-{number}", "date": f"{year}-{number % 12 + 1:02}-15", "text": " ".join(sentences)}


@dataclass
class Project:
    folder: Path

    @property
    def config(self):
        return self.folder / "monitor.toml"

    def configure(self, top="", source="", track=JOBS, splits=0, rest=""):
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config.write_text(
            SETTINGS.format(top=top, source=source, track=json.dumps(track), splits=splits, rest=rest)
        )
        return self

    def write(self, name, rows):
        (self.folder / "texts").mkdir(parents=True, exist_ok=True)
        (self.folder / "texts" / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self

    def add(self, *years, **options):
        for year in years:
            self.write(year, documents(year, **options))
        return self

    def run(self, with_page=False, **options):
        """The report takes a third of a small run, so it is left for `page` unless asked for."""
        with nullcontext() if with_page else patch("monitor.service.job.save_report"):
            return monitor.run(self.config, **{"jobs": 1} | options)

    @property
    def page(self):
        settings = monitor.load_settings(self.config)
        is_current = report_is_current(Database(settings), settings)
        return self.folder / "report.html" if is_current else monitor.write_report(settings)

    def rows(self, query):
        return json.loads(monitor.sql(query, self.config).to_json(orient="records", double_precision=15))

    def column(self, query):
        return [next(iter(row.values())) for row in self.rows(query)]

    def values(self, where="1 = 1"):
        """Every number of the main views, by its key."""
        queries = [
            "SELECT metric, word, period, status, value, low, high FROM bias_trend",
            "SELECT metric || reference AS m, word, period, status, value, noise_floor, 0 AS z FROM drift_trend",
            "SELECT finding_id, test, period, verdict, effect, p_value, q_value FROM changes",
        ]
        rows = (list(row.values()) for query in queries for row in self.rows(f"{query} WHERE {where}"))
        return {tuple(row[:4]): row[4:] for row in rows}

    def command(self, *arguments):
        return [sys.executable, "-m", "monitor", *arguments, "--config", str(self.config)]

    def printed(self, *arguments):
        """What a command prints, run in this process."""
        return CliRunner().invoke(app, [*arguments, "--config", str(self.config)]).stdout

    def cli(self, *arguments):
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, cwd=self.folder)


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def planted_vectors(seed=0, size=1200, width=40):
    """Words in twenty topics. Even words lean female and odd ones male, along the first axis."""
    random = np.random.default_rng(seed)
    words = [*FEMALE, *MALE, *JOBS, *(f"w{n}" for n in range(size))]
    vectors = random.normal(size=(20, width))[random.integers(20, size=len(words))] * 0.7
    vectors += random.normal(size=vectors.shape) * 0.7
    vectors[:, 0] = np.where(np.arange(len(words)) % 2, -1, 1) * random.uniform(0.5, 3, len(words))
    vectors[:8, 1:] = vectors[0, 1:] + random.normal(size=(8, width - 1)) * 0.1
    vectors[:8, 0] = [5] * 4 + [-5] * 4
    return words, vectors.astype(np.float32)


def write_vectors(path, words, vectors, header=True):
    lines = (" ".join([word, *map(str, vector)]) for word, vector in zip(words, vectors, strict=True))
    return write_lines(path, [*[f"{len(words)} {vectors.shape[1]}"] * header, *lines])


def search_files(folder, topics=36):
    """Each query has a female, a male and a neutral answer. The run puts male documents first."""
    rng, documents, run, qrels = random.Random(0), [], [], []
    for topic in range(topics):
        for rank, (relevant, words) in enumerate(product([1, 0], ["he him man", "she her woman", "they them folk"]), 1):
            about = f"t{topic} u{topic}" if relevant else f"t{topic} v{topic}"
            documents.append(f"d{topic}-{rank}\t{about} {words} {' '.join(rng.choices(TOPICS[0], k=3))}")
            run.append(f"{topic} Q0 d{topic}-{rank} {rank} {10 * relevant - rank / 10} mine")
            qrels.append(f"{topic} 0 d{topic}-{rank} {relevant}")
    files = {"run": run, "collection": documents, "qrels": qrels}
    files["queries"] = [f"{topic},t{topic} u{topic}" for topic in range(topics)]
    return {name: write_lines(folder / f"{name}.txt", lines) for name, lines in files.items()}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def feed_item(guid=None, text="Some words", date="Tue, 03 Mar 2020 10:00:00 +0100", more=""):
    named = "" if guid is None else f"<guid>{guid}</guid>"
    return f"<item>{named}<pubDate>{date}</pubDate>{more}<description>{text}</description></item>"


def rss(*items, head=""):
    spaces = 'xmlns:atom="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/" '
    spaces += 'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
    return f'<rss version="2.0" {spaces}><channel>{head}{"".join(items)}</channel></rss>'.encode()


def web_sources(project, web, *names, source="", top="", rest=""):
    """Settings with a source for each of these pages, and a webhook."""
    sources = (f'[[sources]]\nname = "{name}"\npath = "http://{web.address}/{name}"\n{source}\n' for name in names)
    alerts = rest or f'[[alerts]]\nurl = "json://{web.address}/hook"'
    project.folder.mkdir(exist_ok=True)
    project.config.write_text(f'period = "month"\n{top}\n{"".join(sources)}[track]\njobs = ["nurse"]\n{alerts}')
    return project


def titles(web):
    """Of the alerts that the webhook took, but for the summary of a first run."""
    return [post["title"].partition("] ")[2] for post in web.posts if "first results" not in post["title"]]
