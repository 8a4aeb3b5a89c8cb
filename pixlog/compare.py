"""`pixlog compare`."""

import csv
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from pixlog.drawing import standard_output
from pixlog.formats import inert
from pixlog.model_files import faults_of, is_python, parameter_settings, read_query, require_file
from solver.comparison import DEFAULT_CONTENDERS, Comparison, compare, parse_contender
from solver.rendering import printable


def run_compare(
    files: Sequence[Path],
    backends: Sequence[str],
    parameters: Sequence[str],
    timeout: float,
    *,
    count: bool,
    form: str,
) -> bool:
    """Print the comparisons. Return False if, in any, the backends disagree or none finishes."""
    contenders = list(map(parse_contender, backends or DEFAULT_CONTENDERS))
    settings = parameter_settings(parameters)
    for file in files:
        require_file(file)
    if parameters and not any(map(is_python, files)):
        raise ValueError("--param is for Python models, and none of these files is one")
    console, progress = standard_output(), Console(stderr=True, markup=False, emoji=False)
    rows: list[dict[str, Any]] = []
    try:
        for file in files:
            for setting in settings if is_python(file) else [{}]:
                words = " ".join(f"{name}={value}" for name, value in setting.items())
                title = printable(f"{file} {words}".strip())
                query = read_query(file, setting)
                with progress.status(progress.render_str(title)), faults_of(file):
                    comparison = compare(query, contenders, count=count, timeout=timeout)
                if form == "tables":
                    console.print(f"\n{title}" if rows else title, style="bold", soft_wrap=True)
                    console.print(comparison)
                rows += _rows(str(file), words, comparison)
    finally:  # A bad file or Ctrl-C must not lose the runs before it.
        if rows and form != "tables":
            (_write_json if form == "json" else _write_csv)(rows)
    return all(row["agreement"] in ("agree", "unconfirmed") for row in rows)


def _rows(file: str, parameters: str, comparison: Comparison) -> Iterator[dict[str, Any]]:
    for run in comparison.runs:
        statistics, relative_time = run.outcome.statistics, comparison.relative_time(run)
        yield {
            "file": file,
            "parameters": parameters,
            "backend": run.backend,
            "verdict": run.verdict,
            "count": run.outcome.count,
            "objective": run.outcome.objective,
            "build_seconds": round(statistics.build_seconds, 6),
            "search_seconds": round(statistics.search_seconds, 6),
            "nodes": statistics.nodes,
            "failures": statistics.failures,
            "relative_time": relative_time and round(relative_time, 2),
            "checked": run.checked,
            "agreement": comparison.agreement,
            "error": run.error,
        }


def _write_json(rows: Sequence[dict[str, Any]]) -> None:
    sys.stdout.write(json.dumps(rows) + "\n")


def _write_csv(rows: Sequence[dict[str, Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(inert, row.values()) for row in rows)
