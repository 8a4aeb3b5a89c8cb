"""`pixlog index`, from a model and a folder to a line of counts."""

import os
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_line
from pixlog.terminal.progress import progress_bar
from retrieval import Index, ProcessPool
from vision import StoredModel

_FATES = {"recognised": "recognised by content", "kept": "out of reach"}


def run_index(model: Path, folder: Path, database: Path, jobs: int | None, *, prune: bool) -> bool:
    """Return whether the work was finished."""
    detector, jobs = StoredModel(model), jobs or _cores()
    # The workers inherit it. Threads of their own would only compete for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with (
            ProcessPool(jobs) if jobs > 1 else nullcontext() as executor,
            Index(database) as index,
            progress_bar("Indexing") as progress,
        ):
            update = index.update(folder, detector, executor, prune=prune, progress=progress)
    except BrokenExecutor:
        notice("pixlog: a worker died, perhaps for lack of memory; run again with fewer --jobs")
        return False
    fates = [
        f"{count:,} {_FATES.get(fate, fate)}" for fate, count in asdict(update).items() if count
    ]
    print_line(f"{database}: {', '.join(fates) or 'no photos found'}.")
    if update.kept:
        notice("Photos that are out of reach, as on an unmounted drive, stay; --prune drops them.")
    return True


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 61)  # Windows waits on no more.
