"""Kits with fewer washers than bolts: a question for a rule, beyond the query language."""

from pathlib import Path
from tempfile import TemporaryDirectory

from retrieval import Index
from solver import query, rule, variables
from vision import Recognizer
from vision.rendering import render_set

with TemporaryDirectory() as folder, Index(Path(folder, "kits.db")) as index:
    render_set(folder, scenes=10, views=1)
    index.update(Path(folder, "scenes"), Recognizer.teach(Path(folder, "teach")))
    holds = index.counts()


@rule
def short_of_washers(kit, missing):
    """Holds when kit needs missing more washers to have one for each bolt."""
    bolts, washers = variables("bolts washers")
    counted = holds(kit, "bolt", bolts) & holds(kit, "washer", washers)
    return counted & (washers < bolts) & (missing == bolts - washers)


kit, missing = variables("kit missing")
for answer in sorted(query(short_of_washers(kit, missing)), key=lambda answer: answer[kit]):
    print(f"{Path(answer[kit]).name} lacks {answer[missing]}")
