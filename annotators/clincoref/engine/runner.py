"""Running a pipeline over a file or a folder tree."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter

from tqdm import tqdm

from clincoref.cas.styles import DEFAULT_STYLES, STYLES_NAME, styles_file
from clincoref.cas.typesystem import typesystem_xml
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.folders import TYPESYSTEM_NAME, Job, plan_run
from clincoref.engine.journal import Journal, fingerprint, read_journal
from clincoref.engine.pipeline import check_order, lacks
from clincoref.engine.pool import Pool
from clincoref.engine.worker import Outcome, Setup, Worker
from clincoref.errors import ClincorefError, SetupError
from clincoref.files import write_atomically
from clincoref.limits import MAX_CHARACTERS, MAX_MEGABYTES, TIME_LIMIT_SECONDS

# Below this, starting another process costs more than it saves.
_NOTES_PER_WORKER = 100


@dataclass
class Summary:
    notes: int = 0
    resumed: int = 0
    """Notes that an earlier run had finished."""
    skipped: int = 0
    """Files that are not notes."""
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
            self.failures[outcome.job.source] = outcome.failure
        elif (statistics := outcome.statistics) is None:
            self.resumed += 1
        else:
            self.notes += 1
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
    progress: bool = False,
) -> Summary:
    """Write each note's XMI below `output`. A SetupError comes before any note is read; a bad note fails alone."""
    started = perf_counter()
    needs = check_order(descriptor.steps)
    plan = plan_run(source, output)
    if needs and all(job.source.lower().endswith(".txt") for job in plan.jobs):
        name, step = next(iter(needs.items()))
        raise SetupError(f"{step.place}: {lacks(name, step)}")
    declared = typesystem_xml(typesystem or plan.typesystem)
    digest = fingerprint(descriptor, declared)
    setup = Setup(descriptor, declared, plan.input_folder, output, max_characters, max_megabytes, digest)
    count = workers or descriptor.workers or min(_cores(), len(plan.jobs) // _NOTES_PER_WORKER)
    summary = Summary(skipped=plan.skipped, failures=plan.refused, workers=max(min(count, len(plan.jobs)), 1))
    earlier = read_journal(output) if resume else {}
    with ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(summary.workers))
        pool = stack.enter_context(Pool(partial(Worker, setup), summary.workers, time_limit))

        def attempt(job: Job) -> Outcome:
            try:
                return pool.call(job, earlier.get(job.target, ""))
            except ClincorefError as error:
                return Outcome(job, str(error))

        outcomes = _map_unordered(threads, attempt, plan.jobs, 2 * summary.workers)
        try:
            if not (typesystem and typesystem.resolve() == (output / TYPESYSTEM_NAME).resolve()):
                write_atomically(output / TYPESYSTEM_NAME, declared)
            if not (output / STYLES_NAME).exists():  # the CAS Editor keeps its user's changes there
                write_atomically(output / STYLES_NAME, styles_file(DEFAULT_STYLES))
            journal = stack.enter_context(Journal(output))
            for outcome in tqdm(outcomes, total=len(plan.jobs), unit="note", disable=None if progress else True):
                summary.count(outcome)
                if outcome.receipt:
                    journal.record(outcome.job.target, outcome.receipt)
            journal.compact()
        except OSError as error:
            raise SetupError(f"cannot write to {output}: {error.strerror}") from None
    summary.elapsed = perf_counter() - started
    return summary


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
