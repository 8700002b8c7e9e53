"""Years of weekly runs among troubles: python benchmarks/soak.py [sqlite] [postgresql] [--short] [--seed N]

It exits 1 unless the project ends with every document that was served to it, the values of an undisturbed run, and
each alert once. The seed fixes the text and the troubles. Where a timed kill lands also depends on the machine.
"""

import argparse
import gc
import json
import logging
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum, auto
from itertools import cycle, groupby
from pathlib import Path

import soak_world as world
import sqlalchemy as sa
from soak_world import FEEDS, HOOKS, PLANTED, START, Fault, Post, Postgres, Refusal, Sqlite, Web
from threadpoolctl import threadpool_limits

import monitor
from monitor import clock
from monitor.report import files
from monitor.service import job
from monitor.service.sending import recipients_of
from monitor.service.status import status_row

_FORK = multiprocessing.get_context("fork")  # a run then starts with its libraries loaded
_LONGEST_RUN_SECONDS = 300
_WEEKS_A_REPORT = 26  # drawing it takes twice as long as all the rest of so small a run
_HISTORY = {"run_history", "alert_history"}
_FAILED = "[corpus] the run failed"


@dataclass(frozen=True)
class Size:
    weeks: int
    period: str
    splits: int
    sentences: int  # of a document


FULL, SHORT = Size(156, "quarter", splits=1, sentences=5), Size(8, "week", splits=0, sentences=20)


class Strike(StrEnum):
    KILL_AT_A_TIME = auto()
    KILL_AT_A_STATEMENT = auto()
    KILL_AT_A_COMMIT = auto()
    KILL_AFTER_SENDING = auto()
    RESTART = auto()


class Ending(IntEnum):
    OK = 0
    SOURCE_FAILED = 2
    DATABASE_FAILED = 4
    KILLED = -signal.SIGKILL


@dataclass
class Week:
    faults: dict[str, Fault] = field(default_factory=dict)
    refusals: dict[str, Refusal] = field(default_factory=dict)
    strikes: list[tuple[Strike, float]] = field(default_factory=list)  # each with how far into a run it comes
    is_down: bool = False
    has_report: bool = False


@dataclass(frozen=True)
class Run:
    week: Week
    ending: int
    strike: Strike | None


def plan(count: int, rng: random.Random) -> list[Week]:
    """Troubles overlap as they fall. Even a short plan has each kind of strike, and an outage."""
    weeks = [Week(has_report=number % _WEEKS_A_REPORT == 0) for number in range(1, count + 1)]
    troubled = weeks[1:-1]  # the last is calm, for what is waiting to go out

    def spell(longest: int, shortest: int = 1) -> list[Week]:
        length = rng.randint(shortest, max(shortest, min(longest, count // 6)))
        start = rng.randrange(len(troubled) - length + 1)
        return troubled[start : start + length]

    for _, fault in zip(range(max(3, count // 7)), cycle(Fault)):
        feed = rng.choice(FEEDS)
        for week in spell(2 if fault is Fault.SILENT else 6):
            week.faults[feed] = fault
    for _, refusal in zip(range(max(3, count // 10)), cycle(Refusal)):
        hook = rng.choice(HOOKS)
        for week in spell(6, shortest=2):
            week.refusals[hook] = refusal
    for _ in range(max(1, count // 50)):
        for week in spell(3, shortest=2):
            week.is_down = True
    up = [week for week in troubled if not week.is_down]
    for _, strike in zip(range(max(len(Strike), count // 2)), cycle(Strike)):
        rng.choice(up).strikes.append((strike, rng.random()))
    return weeks


def write_settings(folder: Path, web: Web, database: str, size: Size) -> Path:
    sources = (f'[[sources]]\nname = "{n}"\npath = "http://{web.address}/{n}/0"\ndeadline = "5s"\n' for n in FEEDS)
    everything, usual = (f'[[alerts]]\nurl = "json://{web.address}/{hook}"\n' for hook in HOOKS)
    folder.mkdir()
    (folder / "monitor.toml").write_text(
        f'period = "{size.period}"\ndatabase = "{database}"\n{"".join(sources)}'
        f'{everything}on = ["new", "lasting", "digest", "failure", "quiet"]\n{usual}'
        f"[concepts]\nfemale = {json.dumps(world.FEMALE)}\nmale = {json.dumps(world.MALE)}\n"
        f"[track]\njobs = {json.dumps(world.JOBS)}\n"
        f"[training]\ndimensions = 16\nepochs = 2\nmin_count = 2\nmin_tokens = 500\nsplits = {size.splits}\n"
        "[changes]\nbaseline_periods = 2\ndiscoveries = 0\n"
    )
    return folder / "monitor.toml"


def set_clock(week: int) -> None:
    """To the Monday after it."""
    clock.now = lambda: START + timedelta(weeks=week + 1, hours=3)


class Soak:
    def __init__(self, config: Path, web: Web, database: Sqlite | Postgres) -> None:
        self.config, self.web, self.database = config, web, database
        self.runs: list[Run] = []
        self.wrong: list[str] = []
        self.excused = Counter[Post]()  # those that a run sent just before it died, and may send again
        # The length of the last whole run, by which a strike is placed in the next.
        self._seconds, self._events = 1.0, {"before_cursor_execute": 1, "commit": 1}
        self._counted = {name: _FORK.RawValue("i") for name in self._events}

    def replay(self, weeks: list[Week]) -> None:
        waiting: list[tuple[Strike, float]] = []  # a strike that misses its run is tried on the next week's
        for number, week in enumerate(weeks):
            set_clock(number)
            self.web.week, self.web.faults, self.web.refusals = number, week.faults, week.refusals
            if week.is_down:
                self.database.stop()
                self._expect(self._run(week), Ending.DATABASE_FAILED)
                self.database.start()
                continue
            waiting += week.strikes
            run = self._run(week, *waiting[0]) if waiting else self._run(week)
            while run.ending in (Ending.KILLED, Ending.DATABASE_FAILED) and run.strike:
                waiting.pop(0)
                if run.ending == Ending.KILLED and number % 3 == 0 and _is_like_the_next(weeks, number):
                    break  # nobody runs it again before next week
                run = self._run(week, *waiting[0]) if waiting else self._run(week)
            else:
                waiting = waiting[1:] + waiting[:1]
                self._expect(run, Ending.SOURCE_FAILED if week.faults else Ending.OK)
                self._check_week(week)

    def _expect(self, run: Run, ending: Ending) -> None:
        if run.ending != ending:
            self.wrong.append(f"Week {self.web.week}: the run ended with {run.ending}, not {ending.name}.")

    def _check_week(self, week: Week) -> None:
        self.web.kept = {each for each in self.web.kept if each.feed in week.faults}
        status = status_row(monitor.load_settings(self.config))
        is_healthy = not (week.faults or status["alerts_unsent"])
        if status["healthy"] != is_healthy or status["stale"] or (status["alerts_unsent"] and not week.refusals):
            self.wrong.append(f"Week {self.web.week}: the status is {status}.")

    def _run(self, week: Week, strike: Strike | None = None, share: float = 0) -> Run:
        process = _FORK.Process(target=self._in_the_child, args=(week, strike, share))
        self.web.on_post = process.kill if strike is Strike.KILL_AFTER_SENDING else lambda: None
        recorded = history(self.config, "sent_at IS NOT NULL") if strike else Counter()
        began, posts = time.monotonic(), len(self.web.posts)
        process.start()
        process.join(share * self._seconds if strike is Strike.KILL_AT_A_TIME else _LONGEST_RUN_SECONDS)
        process.kill()
        process.join()
        if process.exitcode in (Ending.OK, Ending.SOURCE_FAILED) and not week.has_report:
            self._seconds = time.monotonic() - began
            self._events = {name: counted.value for name, counted in self._counted.items()}
        self.runs.append(run := Run(week, process.exitcode or 0, strike))
        if strike and run.ending in (Ending.KILLED, Ending.DATABASE_FAILED):
            self._excuse(run, Counter(self.web.posts[posts:]) + recorded - history(self.config, "sent_at IS NOT NULL"))
        return run

    def _excuse(self, run: Run, unrecorded: Counter[Post]) -> None:
        """One message at most: it arrived, and the run did not live to record that. Word of an outage never is."""
        self.excused.update([post for post in unrecorded if run.ending == Ending.KILLED or post.title != _FAILED][:1])

    def _in_the_child(self, week: Week, strike: Strike | None, share: float) -> None:
        if week.has_report:
            job.save_report, job.warm_up = files.save_report, files.warm_up
        tempfile.tempdir = str(self.config.parent.parent)  # a killed run leaves its downloads behind

        def count(name: str) -> None:
            self._counted[name].value += 1
            is_due = self._counted[name].value == int(share * self._events[name]) + 1
            if is_due and strike is (Strike.KILL_AT_A_COMMIT if name == "commit" else Strike.KILL_AT_A_STATEMENT):
                os.kill(os.getpid(), signal.SIGKILL)
            if is_due and strike is Strike.RESTART and name != "commit":
                self.database.restart()

        for name, counted in self._counted.items():
            counted.value = 0
            sa.event.listen(sa.Engine, name, lambda *_, name=name: count(name))
        try:
            monitor.run(self.config, jobs=1)
        except monitor.DatabaseError:
            sys.exit(Ending.DATABASE_FAILED)
        except monitor.InputError:
            sys.exit(Ending.SOURCE_FAILED)


def _is_like_the_next(weeks: list[Week], number: int) -> bool:
    """Then skipping a week leaves no doubt about which failures a whole run has seen."""
    return any(each.faults == weeks[number].faults and not each.is_down for each in weeks[number + 1 : number + 2])


def rows(config: Path, query: str) -> list[tuple]:
    return list(monitor.sql(query, config).itertuples(index=False, name=None))


def history(config: Path, condition: str = "1 = 1") -> Counter[Post]:
    stored = rows(config, f"SELECT destination, title FROM alert_history WHERE {condition}")
    return Counter(Post(HOOKS[destination - 1], title) for destination, title in stored)


def check_documents(soak: Soak) -> Iterator[str]:
    stored = rows(soak.config, "SELECT source, date, text FROM documents WHERE status = 'counted'")
    found = Counter((source, datetime.fromisoformat(date), text) for source, date, text in stored)
    served = Counter((each.feed, each.written, each.text) for each in soak.web.served)
    if found != served:
        yield f"Documents: {(served - found).total()} are lost, and {(found - served).total()} are too many."


def check_values(config: Path, undisturbed: Path, views: list[str]) -> Iterator[str]:
    """To the last digit. What may differ is the run's number, the feed's page, and the id that a story began with."""
    for view in views:
        tables = (monitor.sql(f"SELECT * FROM {view}", each) for each in (config, undisturbed))
        kept = (table.drop(columns=["run_id", "file", "story_id"], errors="ignore") for table in tables)
        here, there = (Counter(map(repr, table.itertuples(index=False, name=None))) for table in kept)
        if here != there:
            yield f"{view} has {min(here - there, default=''):.400}, not {min(there - here, default=''):.400}."
    mine, theirs = ({path.name for path in each.parent.rglob("*.*")} for each in (config, undisturbed))
    if stray := (mine ^ theirs) - {"report.html"}:
        yield f"The folders differ in {sorted(stray)[:5]}."


def check_alerts(soak: Soak) -> Iterator[str]:
    """Against the project's own history, and then against what the troubles and the text call for."""
    taken = Counter(soak.web.posts) - soak.excused
    queued = history(soak.config)
    for post in taken | queued:
        if post.title != _FAILED and taken[post] != queued[post]:  # an outage has no history
            yield f"{post} was queued {queued[post]} time(s), and arrived {taken[post]}."

    def expect(post: Post, least: int, most: int) -> Iterator[str]:
        if not least <= taken[post] <= most:
            yield f"{post} arrived {taken[post]} time(s), where {least} to {most} were due."

    whole = [run for run in soak.runs if run.ending in (Ending.OK, Ending.SOURCE_FAILED)]
    ended = (run for run in soak.runs if run.ending != Ending.KILLED)
    outages = [
        list(runs) for is_out, runs in groupby(ended, lambda run: run.ending == Ending.DATABASE_FAILED) if is_out
    ]
    for hook in HOOKS:
        for feed in FEEDS:
            spells = sum(is_failing for is_failing, _ in groupby(feed in run.week.faults for run in whole))
            yield from expect(Post(hook, f"{_FAILED} on source '{feed}'"), spells, spells)
        # With the database down, there is nowhere to keep a message that is refused.
        heard = sum(any(hook not in run.week.refusals for run in runs) for runs in outages)
        yield from expect(Post(hook, _FAILED), heard, len(outages))
        titles = [post.title for post in taken.elements() if post.hook == hook]
        planted = [title for title in titles if f"'{PLANTED}' moved toward female" in title]
        lasting = [title for title in planted if "stayed" in title]
        if len(lasting) != 1 or len(planted) > 2:
            yield f"The planted change reached '{hook}' as {planted}."
        if sum("first results" in title for title in titles) != 1:
            yield f"'{hook}' did not get one summary."
    closed = [label for (label,) in rows(soak.config, "SELECT period FROM period_stats WHERE NOT provisional")]
    digests = [post.title.split()[3].rstrip(":") for post in taken.elements() if "digest for" in post.title]
    if sorted(digests) != sorted(closed)[1:]:  # the first has the summary
        yield f"Of {len(closed)} closed periods, these had a digest: {sorted(digests)}."


def check_troubles(soak: Soak) -> Iterator[str]:
    """A soak in which nothing went wrong proves nothing."""
    landed = {run.strike for run in soak.runs if run.ending in (Ending.KILLED, Ending.DATABASE_FAILED)}
    yield from (f"No {strike} hit a run." for strike in Strike if strike not in landed)
    if not (soak.web.refused and any(each.is_late for each in soak.web.served)):
        yield "No alert was refused, or no document was late."


def soak_on(kind: str, size: Size, seed: int, work: Path) -> list[str]:
    began, rng = time.monotonic(), random.Random(seed)
    with (
        world.serving(world.write_entries(size.weeks, size.sentences, rng)) as web,
        world.own_database(kind) as database,
    ):
        soak = Soak(write_settings(work / kind, web, database.url, size), web, database)
        soak.replay(plan(size.weeks, rng))
        wrong = [*soak.wrong, *check_troubles(soak), *check_documents(soak), *check_alerts(soak)]
        endings = Counter(run.ending for run in soak.runs)
        print(
            f"{kind}: {size.weeks} weeks, {len(soak.runs)} runs: {endings[Ending.KILLED]} killed, "
            f"{endings[Ending.SOURCE_FAILED]} with a failing feed, "
            f"{sum(run.week.is_down for run in soak.runs)} with the database down, "
            f"{sum(run.ending == Ending.DATABASE_FAILED and not run.week.is_down for run in soak.runs)} restarts.\n"
            f"  {len(web.served):,} documents served, {sum(each.is_late for each in web.served)} late. "
            f"{len(web.posts)} alerts taken, {soak.excused.total()} again after a crash; {web.refused} refusals."
        )
        # The undisturbed project gets all that was served in one poll, and has no pages to follow.
        web.entries, web.kept, web.has_pages = [], set(web.served), False
        undisturbed = write_settings(work / f"{kind}-undisturbed", web, database.second_url, size)
        monitor.run(monitor.load_settings(undisturbed).model_copy(update={"alerts": []}), jobs=1)
        views = sorted(
            set(sa.inspect(sa.create_engine(database.url, poolclass=sa.NullPool)).get_view_names()) - _HISTORY
        )
        wrong += check_values(soak.config, undisturbed, views)
    print(f"  {len(views)} views compared. {len(wrong)} faults, in {time.monotonic() - began:.0f} s.", flush=True)
    return wrong


def load_libraries(work: Path) -> None:
    """By one small run. It sends nothing, since Apprise's threads would not outlive a fork."""
    set_clock(2)
    with world.serving(world.write_entries(3, SHORT.sentences, random.Random(0))) as web:
        web.week = 2
        settings = monitor.load_settings(
            write_settings(work / "first", web, "sqlite:///monitor.db", replace(SHORT, splits=1))
        )
        monitor.run(settings.model_copy(update={"alerts": []}), jobs=1)
    recipients_of(settings)
    threadpool_limits(1)
    gc.freeze()  # or each run copies the pages that its collector walks through


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--short", action="store_true", help="eight weeks, each a period")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.databases) - {"sqlite", "postgresql"}:
        parser.error(f"{min(unknown)} is neither sqlite nor postgresql")
    os.environ.pop("MONITOR_DATABASE_URL", None)  # never the user's own results
    logging.disable(logging.WARNING)
    job.save_report, job.warm_up = lambda database, settings, path: None, lambda: None
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the cluster is stopped
    faults = 0
    with tempfile.TemporaryDirectory(prefix="soak-") as work:
        load_libraries(Path(work))
        for kind in options.databases:
            found = soak_on(kind, SHORT if options.short else FULL, options.seed, Path(work))
            print(*(f"  {each}\n" for each in found), sep="", end="", flush=True)
            faults += len(found)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
