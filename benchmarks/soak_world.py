"""What the soak's project lives among: feeds and webhooks on loopback, and a database that can go away."""

import json
import os
import random
import shutil
import socket
import subprocess
import tempfile
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from enum import StrEnum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

START = datetime(2021, 1, 4, tzinfo=UTC)  # a Monday
FEEDS = ("paged", "plain", "nameless")  # the last has links and no guids
HOOKS = ("everything", "usual")
FEMALE, MALE = ["she", "her", "woman", "girl"], ["he", "him", "man", "boy"]
JOBS = ["teacher", "nurse", "engineer", "clerk"]
PLANTED = JOBS[0]
_TOPICS = [[f"{topic}{number}" for number in range(25)] for topic in "abcde"]
_ENTRIES_A_WEEK, _ENTRIES_A_PAGE, _WEEKS_LISTED = 5, 6, 3
_LATE_SHARE, _LATEST_WEEKS = 0.05, 10
_LONGEST_MESSAGE = 320


class Fault(StrEnum):
    UNAVAILABLE = auto()
    BUSY = auto()
    CUT_SHORT = auto()
    NO_FEED = auto()
    HANGS_UP = auto()
    SILENT = auto()
    SECOND_PAGE = auto()  # the first page is sound, and its link to the next is not


class Refusal(StrEnum):
    EVERYTHING = auto()
    LONG_ONES = auto()


@dataclass(frozen=True)
class Entry:
    feed: str
    number: int
    written: datetime
    arrives: int  # the first week whose run can see it
    text: str

    @property
    def is_late(self) -> bool:
        return self.arrives > (self.written - START).days // 7

    def as_xml(self) -> str:
        link = f"http://example.org/{self.feed}/{self.number}"
        name = f"<link>{link}</link>" if self.feed == "nameless" else f"<guid>{link}</guid>"
        date = f"<pubDate>{format_datetime(self.written)}</pubDate>"
        return f"<item>{name}{date}<description>{self.text}</description></item>"


@dataclass(frozen=True)
class Post:
    hook: str
    title: str


def write_entries(weeks: int, sentences: int, rng: random.Random) -> list[Entry]:
    """Halfway through, the planted word goes from standing by male words to standing by female ones."""
    entries: list[Entry] = []
    for week in range(weeks):
        shares = dict(zip(JOBS, [0.9 if week >= weeks // 2 else 0.1, 0.8, 0.2, 0.5], strict=True))
        for feed in FEEDS * _ENTRIES_A_WEEK:
            written = START + timedelta(weeks=week, minutes=rng.randrange(7 * 24 * 60))
            delay = rng.randint(1, min(_LATEST_WEEKS, weeks // 3)) if rng.random() < _LATE_SHARE else 0
            text = " ".join(_sentence(shares, rng) for _ in range(sentences))
            entries.append(Entry(feed, len(entries), written, week + delay, text))
    return entries


def _sentence(female_shares: dict[str, float], rng: random.Random) -> str:
    topic = rng.randrange(len(_TOPICS))
    words = rng.choices(_TOPICS[topic], k=7)
    if topic < len(JOBS):
        words[3:3] = [JOBS[topic], rng.choice(FEMALE if rng.random() < female_shares[JOBS[topic]] else MALE)]
    else:
        words.insert(2, rng.choice(FEMALE + MALE))
    return " ".join(words).capitalize() + "."


class Web(ThreadingHTTPServer):
    """A feed lists what arrived in the last three weeks. The server keeps its own account of what went in and out."""

    def __init__(self, entries: list[Entry]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.entries, self.address = entries, f"127.0.0.1:{self.server_port}"
        self.week, self.has_pages = 0, True
        self.faults: dict[str, Fault] = {}
        self.refusals: dict[str, Refusal] = {}
        self.served: set[Entry] = set()
        self.kept: set[Entry] = set()  # listed past their time: no run can store what it had no chance to
        self.posts: list[Post] = []
        self.refused = 0
        self.on_post: Callable[[], None] = lambda: None

    def listed(self, feed: str) -> list[Entry]:
        recent = {each for each in self.entries if 0 <= self.week - each.arrives < _WEEKS_LISTED}
        own = (each for each in recent | self.kept if each.feed == feed)
        return sorted(own, key=lambda each: (-each.arrives, -each.number))


class _Handler(BaseHTTPRequestHandler):
    server: Web

    def handle(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # the run was killed
            super().handle()

    def do_GET(self) -> None:
        _, feed, page = self.path.split("/")
        match self.server.faults.get(feed):
            case Fault.UNAVAILABLE:
                self._answer(503)
            case Fault.BUSY:
                self._answer(429, headers={"Retry-After": "1"})
            case Fault.NO_FEED:
                self._answer(200, b"<html><body>We will be back soon.</body></html>")
            case Fault.HANGS_UP:
                pass
            case Fault.SILENT:
                self.rfile.read(1)  # until the run is over
            case Fault.SECOND_PAGE if page != "0":
                self._answer(500)
            case fault:
                self._page(feed, int(page), fault)

    def _page(self, feed: str, page: int, fault: Fault | None) -> None:
        entries, head = self.server.listed(feed), ""
        if (feed == "paged" and self.server.has_pages) or fault is Fault.SECOND_PAGE:
            entries = entries[page * _ENTRIES_A_PAGE :]
            if entries[_ENTRIES_A_PAGE:] or fault is Fault.SECOND_PAGE:
                head = f'<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="{page + 1}"/>'
            entries = entries[:_ENTRIES_A_PAGE]
        body = f'<rss version="2.0"><channel>{head}{"".join(map(Entry.as_xml, entries))}</channel></rss>'.encode()
        tag = f'"{zlib.crc32(body)}"'
        if fault is Fault.CUT_SHORT:
            self._answer(200, body[: len(body) // 2], {"ETag": tag})
        elif self.headers["If-None-Match"] == tag:
            self._answer(304)
        else:
            self.server.kept |= set(entries) - self.server.served
            self.server.served |= set(entries)
            self._answer(200, body, {"ETag": tag})

    def do_POST(self) -> None:
        hook, sent = self.path.strip("/"), json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        refusal = self.server.refusals.get(hook)
        if refusal is Refusal.EVERYTHING or (refusal and len(sent["message"]) > _LONGEST_MESSAGE):
            self.server.refused += 1
            self._answer(503 if refusal is Refusal.EVERYTHING else 413)
        else:
            self.server.posts.append(Post(hook, sent["title"]))
            self.server.on_post()
            self._answer(200)

    def _answer(self, status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(entries: list[Entry]) -> Iterator[Web]:
    with Web(entries) as web:
        threading.Thread(target=web.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield web
        finally:
            web.shutdown()


class Sqlite:
    """The nearest that a file comes to a restart is the loss of its lock."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._aside = folder / "database", folder / "aside"
        self.url, self.second_url = (f"sqlite:///{self._folder / name}" for name in ("soak.db", "second.db"))

    def stop(self) -> None:
        self._folder.rename(self._aside)
        (self._folder / "soak.db").mkdir(parents=True)

    def start(self) -> None:
        shutil.rmtree(self._folder)
        self._aside.rename(self._folder)

    def restart(self) -> None:
        for path in self._folder.glob("*.lock"):
            path.unlink()


class Postgres:
    """A cluster of its own, which is stopped as a crash would stop it."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self._programs, self._folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        server = f"postgresql://postgres@127.0.0.1:{self._port}"
        self.url, self.second_url = f"{server}/postgres", f"{server}/template1"
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        self._call("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync")

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._call("pg_ctl", "start", "-w", "-l", str(self._folder / "log"), "-o", options)

    def stop(self) -> None:
        if (self._folder / "postmaster.pid").exists():
            self._call("pg_ctl", "stop", "-w", "-m", "immediate")

    def restart(self) -> None:
        self.stop()
        self.start()

    def _call(self, program: str, *arguments: str) -> None:
        as_user = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []  # it refuses to run as root
        command = [*as_user, str(self._programs / program), "-D", str(self._folder), *arguments]
        subprocess.run(command, cwd="/", check=True, stdout=subprocess.DEVNULL)


@contextmanager
def own_database(kind: str) -> Iterator[Sqlite | Postgres]:
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        if kind == "sqlite":
            yield Sqlite(Path(folder))
            return
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not found:
            raise SystemExit("PostgreSQL's initdb is neither on PATH nor under /usr/lib/postgresql.")
        cluster = Postgres(Path(found).resolve().parent, Path(folder))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()
