"""Running a pipeline over a file or a folder tree."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from time import perf_counter

from tqdm import tqdm

from clincoref.cas.styles import DEFAULT_STYLES, STYLES_NAME, styles_file
from clincoref.cas.typesystem import typesystem_xml
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.folders import TYPESYSTEM_NAME, Job, Plan, plan_run
from clincoref.engine.journal import SCRATCH_NAME, Journal, fingerprint, read_journal
from clincoref.engine.pipeline import check_order, lacks
from clincoref.engine.pool import Pool
from clincoref.engine.tables import Row, Table
from clincoref.engine.worker import Outcome, Setup, Worker, cannot_write
from clincoref.errors import ClincorefError, NoteError, SetupError
from clincoref.files import write_atomically
from clincoref.limits import MAX_CHARACTERS, MAX_MEGABYTES, TIME_LIMIT_SECONDS

FAILURES_NAME = "failures.json"

# Below this, starting another process costs more than it saves.
_NOTES_PER_WORKER = 100
# JSON spells a character in up to 12, and a row has other columns.
_LINE_PER_TEXT, _OTHER_COLUMNS = 12, 10**6


@dataclass
class Summary:
    notes: int = 0
    resumed: int = 0
    """Notes that an earlier run had finished."""
    skipped: int = 0
    """Files that are not notes."""
    without_text: int = 0
    """Notes that passed through, since the view to be processed has no text."""
    failures: dict[str, str] = field(default_factory=dict)
    tokens: int = 0
    chains: int = 0
    replaced_characters: int = 0
    replaced: Counter[str] = field(default_factory=Counter)
    undeclared: set[str] = field(default_factory=set)
    seconds: Counter[str] = field(default_factory=Counter)
    """Spent on reading, analysis and writing, over all workers."""
    elapsed: float = 0.0
    workers: int = 1

    def count(self, outcome: Outcome) -> None:
        if outcome.failure:
            self.failures[outcome.source] = outcome.failure
        elif (statistics := outcome.statistics) is None:
            self.resumed += 1
        else:
            self.notes += 1
            self.without_text += not statistics.has_text
            self.tokens += statistics.tokens
            self.chains += statistics.chains
            self.replaced_characters += statistics.replaced_characters
            self.replaced.update(statistics.replaced)
            self.undeclared |= statistics.undeclared
            self.seconds.update(statistics.seconds)


def run_folder(
    descriptor: Descriptor,
    source: Path,
    output: Path,
    *,
    workers: int | None = None,
    typesystem: Path | None = None,
    resume: bool = False,
    max_characters: int = MAX_CHARACTERS,
    max_megabytes: int = MAX_MEGABYTES,
    time_limit: float = TIME_LIMIT_SECONDS,
    encoding: str | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
    patient_column: str | None = None,
    date_column: str | None = None,
    progress: bool = False,
) -> Summary:
    """Write each note's XMI below `output`. A bad note fails alone. A wrong call or a full disk is a SetupError."""
    started = perf_counter()
    needs = check_order(descriptor.steps)
    _check_encoding(encoding)
    named = zip(Row._fields, (id_column, text_column, patient_column, date_column), strict=True)
    columns = {name: column for name, column in named if column}
    plan = plan_run(source, output, tables=bool(columns))
    if needs and all(job.is_text for job in plan.jobs):
        name, step = next(iter(needs.items()))
        raise SetupError(f"{step.place}: {lacks(name, step)}")
    longest_line = max_characters * _LINE_PER_TEXT + _OTHER_COLUMNS
    tables = {name: Table(plan.input_folder / name, columns, encoding, longest_line) for name in plan.tables}
    for table in tables.values():
        table.check()
    declared = typesystem_xml(typesystem or plan.typesystem)
    has_text = bool(tables) or any(job.is_text for job in plan.jobs)
    digest = fingerprint(descriptor, declared, encoding)
    limits = max_characters, max_megabytes
    setup = Setup(descriptor, declared, plan.input_folder, output, *limits, encoding, has_text, digest)

    jobs = chain(plan.jobs, *(_rows(plan, name, table) for name, table in tables.items()))
    asked = workers or descriptor.workers
    first = list(islice(jobs, asked or _cores() * _NOTES_PER_WORKER))
    summary = Summary(skipped=plan.skipped, workers=max(len(first) // (1 if asked else _NOTES_PER_WORKER), 1))
    earlier = read_journal(output) if resume else {}
    scratch = output / SCRATCH_NAME
    with ExitStack() as stack:
        # Last of all, when no worker is left to write there.
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        threads = stack.enter_context(ThreadPoolExecutor(summary.workers))
        pool = stack.enter_context(Pool(partial(Worker, setup), summary.workers, time_limit))
        outcomes = _map_unordered(threads, partial(_attempt, pool, earlier), chain(first, jobs), 2 * summary.workers)
        try:
            scratch.mkdir(parents=True, exist_ok=True)
            (output / FAILURES_NAME).unlink(missing_ok=True)
            if not (typesystem and typesystem.resolve() == (output / TYPESYSTEM_NAME).resolve()):
                write_atomically(output / TYPESYSTEM_NAME, declared, scratch)
            if not (output / STYLES_NAME).exists():  # the CAS Editor keeps its user's changes there
                write_atomically(output / STYLES_NAME, styles_file(DEFAULT_STYLES), scratch)
            journal = stack.enter_context(Journal(output))
            total = None if tables else len(plan.jobs)
            for outcome in tqdm(outcomes, total=total, unit="note", disable=None if progress else True):
                summary.count(outcome)
                if outcome.failure:
                    with suppress(OSError):  # what an earlier run made of this note must not pass for current
                        (output / outcome.target).unlink()
                journal.record(outcome.target, outcome.receipt)
            journal.compact()
            summary.failures |= plan.refused
            if summary.failures:
                listed = [{"input": name, "cause": cause} for name, cause in sorted(summary.failures.items())]
                write_atomically(output / FAILURES_NAME, json.dumps(listed, indent=1).encode(), scratch)
        except OSError as error:
            raise cannot_write(output, error) from None
    summary.elapsed = perf_counter() - started
    return summary


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise SetupError(f"unknown encoding '{encoding}'. Examples: cp437, iso-8859-15, utf-16-le") from None


def _rows(plan: Plan, name: str, table: Table) -> Iterator[Job]:
    number = 0
    try:
        for number, row in enumerate(table.rows(), 1):
            if isinstance(row, NoteError):
                plan.refused[f"{name}, row {number}"] = str(row)
            elif plan.claim(job := Job(f"{name}, row {number}", row.target(), row)):
                yield job
    except NoteError as error:
        plan.refused[f"{name}, row {number + 1} and all after it"] = str(error)


def _attempt(pool: Pool[[Job, str], Outcome], earlier: dict[str, str], job: Job) -> Outcome:
    try:
        return pool.call(job, earlier.get(job.target, ""))
    except SetupError:
        raise
    except ClincorefError as error:
        return Outcome(job.source, job.target, str(error))


def _map_unordered(
    threads: ThreadPoolExecutor, attempt: Callable[[Job], Outcome], jobs: Iterable[Job], ahead: int
) -> Iterator[Outcome]:
    """Only a few jobs are queued at a time, and a slow one holds up no other."""
    waiting = iter(jobs)
    running = {threads.submit(attempt, job) for job in islice(waiting, ahead)}
    while running:
        done, running = wait(running, return_when=FIRST_COMPLETED)
        running |= {threads.submit(attempt, job) for job in islice(waiting, len(done))}
        yield from (future.result() for future in done)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
