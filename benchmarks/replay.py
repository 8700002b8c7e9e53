"""The White House, one month at a time: python benchmarks/replay.py DATA WORK

It prints each alert, then whether a single run over the whole archive gives the same stories.
"""

import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import groupby
from pathlib import Path

from corpora import read

import monitor

SETTINGS = Path(__file__).parent / "white-house/monitor.toml"
# Not their ids, since a story keeps the one under which it was first told.
STORIES = "SELECT period, last_period, course, effect, headline FROM stories ORDER BY period, headline"
titles: list[str] = []


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        titles.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["title"])
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def write_settings(folder: Path, port: int) -> Path:
    text = SETTINGS.read_text().replace('"year"', '"month"').replace("${DATA}/corpora/whitehouse.jsonl.xz", "*.jsonl")
    text = text.replace('language = "en"\n', "").replace('occupations = "occupations"\n', "")
    # Neither segments nor discovered words bear on stories, and both are dear to redo each month.
    text = text.replace('[segments]\nspeaker = "speaker"', "[changes]\ndiscoveries = 0")
    (folder / "monitor.toml").write_text(f'{text}\n[[alerts]]\nurl = "json://127.0.0.1:{port}"\n')
    return folder / "monitor.toml"


def main(data: Path, work: Path) -> None:
    inbox = HTTPServer(("127.0.0.1", 0), Inbox)
    threading.Thread(target=inbox.serve_forever, daemon=True).start()
    (folder := work / "replayed").mkdir(parents=True)
    config, months = write_settings(folder, inbox.server_port), 0
    documents = sorted(read(data, "white-house"), key=lambda each: each["date"])
    for month, delivered in groupby(documents, key=lambda each: each["date"][:7]):
        (folder / f"{month}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in delivered))
        sent, months = len(titles), months + 1
        monitor.run(config)
        for title in titles[sent:]:
            print(month, title, flush=True)
    print(f"{len(titles)} alerts in {months} months; {len(titles) - len(set(titles))} twice.")

    monitor.run(config, refresh_concepts=True)  # the first months chose other concept words than the whole archive
    whole = shutil.copytree(folder, work / "whole", ignore=shutil.ignore_patterns("monitor.db*")) / "monitor.toml"
    monitor.run(whole)
    replayed, at_once = (monitor.sql(STORIES, each) for each in (config, whole))
    print(f"{len(replayed)} stories. A single run gives the same: {replayed.equals(at_once)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
