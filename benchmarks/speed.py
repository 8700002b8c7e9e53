"""Time, memory and crashes: python benchmarks/speed.py DATA [PART...]

The parts are plain, novels, senses, history, incremental, scale, million, report and kills.
`kills` also uses PostgreSQL if MONITOR_TEST_POSTGRES names a server where it may create databases.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path
from statistics import median

import sqlalchemy as sa
from corpora import CORPORA, Document, print_row, read

import monitor
from monitor.study.reopen import reopened
from monitor.text.tokens import words as words_of

MONITOR = [sys.executable, "-m", "monitor"]
_TURNS = 9  # single runs vary by a quarter


def timed(title: str, command: list[str], folder: Path) -> float:
    """Prints the seconds, and the peak memory of the largest process."""
    began = time.monotonic()
    # The peak counts from the fork, so a small process stands between this one and the command.
    watcher = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); "
    watcher += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = subprocess.run([sys.executable, "-c", watcher, *command], cwd=folder, check=True, stdout=subprocess.PIPE)
    print_row(title, f"{(seconds := time.monotonic() - began):.1f} s", f"{int(peak.stdout) // 1024} MB")
    return seconds


def project(
    folder: Path, name: str, training: str, words: Iterable[str] = (), path: str = "*.jsonl", period: str = ""
) -> Path:
    corpus = CORPORA[name]
    concepts = "\n".join(f"{concept} = {json.dumps(terms)}" for concept, terms in corpus["concepts"].items())
    cluster = 'cluster = "country"\n' if name == "un" else ""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "monitor.toml").write_text(
        f'period = "{period or corpus["period"]}"\n[[sources]]\npath = "{path}"\n{cluster}[concepts]\n{concepts}\n'
        f"[biases]\nbias = {json.dumps(list(corpus['concepts']))}\n"
        f"[track]\nwords = {json.dumps(list(words) or corpus['words'])}\n[training]\n{training}\n"
    )
    return folder


def write(path: Path, documents: Iterable[Document]) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(document) + "\n" for document in documents)


def plain(data: Path, work: Path, name: str = "white-house", turns: int = 7) -> None:
    source, script = str(data / CORPORA[name]["files"]), str(Path(__file__).resolve().with_name("plain_script.py"))
    years = {"year": 1, "20y": 20}[CORPORA[name]["period"]]
    ratios = defaultdict(list)
    for turn in range(turns):
        alone = timed(f"{name}: plain script", [sys.executable, script, source, str(years)], work)
        for title, training in (("without bands", "splits = 0"), ("with bands", "")):
            folder = project(work / f"{title} {turn}", name, f"epochs = 3\n{training}", path=source)
            os.environ["XDG_CACHE_HOME"] = str(folder / "cache")  # as on a fresh machine
            ratios[title].append(timed(f"First run, {title}", [*MONITOR, "run"], folder) / alone)
    for title, each in ratios.items():
        print_row(f"Median ratio, {title}", f"{median(each):.2f}", f"{min(each):.2f} to {max(each):.2f}")


def novels(data: Path, work: Path) -> None:
    plain(data, work, "novels", turns=3)


def senses(data: Path, work: Path) -> None:
    """Their tasks run once more, alone. In a run they share the cores with others, so they add this much at most."""
    for name in ("white-house", "un"):
        folder = project(work / name, name, "", path=str(data / CORPORA[name]["files"]))
        whole = timed(f"{name}: default first run", [*MONITOR, "run"], folder)
        with reopened(monitor.load_settings(folder / "monitor.toml")) as (study, _):
            tasks, began = list(study.sense_tasks.values()), time.monotonic()
            for task in tasks:
                task.run(study.workers.workspace)
        print_row("Senses", f"{(seconds := time.monotonic() - began):.1f} s", f"{seconds / whole:.1%} of the run")


def history(data: Path, work: Path) -> None:
    """The same last 30 weeks, with and without 270 before them. The two take turns to get a document in the last."""
    by_week: dict[date, list[Document]] = defaultdict(list)
    for each in read(data, "white-house"):
        day = date.fromisoformat(each["date"][:10])
        by_week[day - timedelta(days=day.weekday())].append(each)
    weeks = [by_week[monday] for monday in sorted(by_week)][:300]
    counts = Counter(word for week in weeks[::10] for each in week for word in words_of(each["text"]))
    words = [word for word, _ in counts.most_common(320)[300:]]
    training = "epochs = 10\ndimensions = 32\nmin_tokens = 10000\nsplits = 0"
    folders = {
        length: project(work / str(length), "white-house", training, words, period="week") for length in (30, 300)
    }
    for length, folder in folders.items():
        write(folder / "old.jsonl", (each for week in weeks[-length:] for each in week))
        timed(f"First run, {length} weeks", [*MONITOR, "run"], folder)
    seconds = defaultdict(list)
    for number, each in enumerate([*weeks[0], *weeks[1]][:_TURNS]):
        for length, folder in folders.items():
            write(folder / f"new{number}.jsonl", [each | {"id": f"new{number}", "date": weeks[-1][0]["date"]}])
            seconds[length].append(timed(f"One new document after {length} weeks", [*MONITOR, "run"], folder))
    print_row("Ratio of the medians", f"{median(seconds[300]) / median(seconds[30]):.2f}")


def incremental(data: Path, work: Path) -> None:
    project(work, "un", "")
    write(work / "old.jsonl", (each for each in read(data, "un") if each["date"] < "2020"))
    timed("First run, to 2019", [*MONITOR, "run"], work)
    timed("Nothing new", [*MONITOR, "run"], work)
    timed("One more word", [*MONITOR, "run"], project(work, "un", "", [*CORPORA["un"]["words"], "hunger"]))
    write(work / "new.jsonl", (each for each in read(data, "un") if each["date"] >= "2020"))
    timed("The 2020s arrive", [*MONITOR, "run"], work)


def scale(data: Path, work: Path) -> None:
    for times in (1, 10):
        folder = project(work / str(times), "white-house", "epochs = 1\nsplits = 0")
        copies = (each | {"text": f"{each['text']} {n}"} for each in read(data, "white-house") for n in range(times))
        write(folder / "all.jsonl", copies)
        timed(f"White House x {times}, one epoch", [*MONITOR, "run"], folder)


def million(data: Path, work: Path) -> None:
    documents = ({"date": f"{2000 + n % 10}-01-15", "text": f"Short note number {n} on a nurse."} for n in range(10**6))
    write(project(work, "white-house", "") / "all.jsonl", documents)
    timed("Ingest of a million documents", [*MONITOR, "ingest"], work)


def report(data: Path, work: Path) -> None:
    from playwright.sync_api import sync_playwright

    documents = [each | {"text": each["text"][:7000]} for each in read(data, "un") if each["date"] >= "1965"]
    counts = Counter(word for each in documents[::10] for word in words_of(each["text"]))
    words = [word for word, _ in counts.most_common(800)[300:]]
    write(project(work, "un", "epochs = 3\ndimensions = 32", words, period="year") / "all.jsonl", documents)
    shutil.copy(Path(__file__).parent / "un/regions.csv", work)
    with (work / "monitor.toml").open("a") as settings:
        settings.write('\n[segments]\nregion = { column = "country", table = "regions.csv" }\n')
    timed("500 words, 60 periods, five segments", [*MONITOR, "run"], work)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.monotonic()
        page.goto((work / "report.html").as_uri(), wait_until="commit")
        for title, selector in (("Headline", "h1"), ("Stories", "#stories .card"), ("First chart", ".chart svg")):
            page.wait_for_selector(selector)
            print_row(title, f"{time.monotonic() - began:.1f} s")
    print_row("Report", f"{(work / 'report.html').stat().st_size / 1e6:.1f} MB")


def kills(data: Path, work: Path) -> None:
    """Each project is killed at random moments until a run gets through, then set against an undisturbed one."""
    numbers = count()

    def fresh(server: str | None) -> Path:
        folder = project(work / f"k{next(numbers)}", "white-house", "epochs = 1\nsplits = 1\nmin_tokens = 50000")
        (folder / "all.jsonl").symlink_to(work / "all.jsonl")
        if server:
            name = f"kills_{os.getpid()}_{folder.name}"
            with sa.create_engine(server, isolation_level="AUTOCOMMIT").connect() as admin:
                admin.exec_driver_sql(f"CREATE DATABASE {name}")
            url, config = sa.make_url(server).set(database=name).render_as_string(False), folder / "monitor.toml"
            config.write_text(f'database = "{url}"\n{config.read_text()}')
        return folder

    def values(folder: Path) -> list[list[str]]:
        views = ("bias_trend", "drift_trend", "changes", "passages", "discoveries", "period_stats")
        frames = (monitor.sql(f"SELECT * FROM {view}", folder / "monitor.toml") for view in views)
        return [
            sorted(frame.drop(columns=["run_id", "provisional"]).to_csv(index=False).splitlines()) for frame in frames
        ]

    write(work / "all.jsonl", islice(read(data, "white-house"), 0, 1700, 6))
    seconds, chance = timed("Undisturbed", [*MONITOR, "run"], first := fresh(None)), random.Random(0)
    for server in {None, os.environ.get("MONITOR_TEST_POSTGRES")}:
        killed, same = 0, []
        while killed < 20:
            folder, code = fresh(server), None
            while code != 0:
                with subprocess.Popen(
                    [*MONITOR, "run"], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                ) as run:
                    try:
                        code = run.wait(chance.uniform(0, seconds) if killed < 20 else None)
                        assert code == 0, f"a run in {folder} failed"
                    except subprocess.TimeoutExpired:
                        run.kill()
                        killed += 1
            same.append(values(folder) == values(first))
        print_row(
            "PostgreSQL" if server else "SQLite", f"{killed} kills", f"{sum(same)} of {len(same)} projects identical"
        )


if __name__ == "__main__":
    every = plain, novels, senses, history, incremental, scale, million, report, kills
    parts = {part.__name__: part for part in every}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(sys.argv[1]).resolve(), Path(scratch))
