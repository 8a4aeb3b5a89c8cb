"""`pixlog compare`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pixlog.models.files import faults_of, is_python, parameter_settings, read_query, require_file
from pixlog.terminal.output import print_csv, print_json, standard_output
from pixlog.terminal.progress import working
from solver.comparison import DEFAULT_CONTENDERS, Comparison, compare, parse_contender
from solver.plain_text import printable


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
    console = standard_output()
    rows: list[dict[str, Any]] = []
    try:
        for file in files:
            for setting in settings if is_python(file) else [{}]:
                words = " ".join(f"{name}={value}" for name, value in setting.items())
                title = printable(f"{file} {words}".strip())
                with working(f"Comparing {title}"):
                    query = read_query(file, setting)
                    with faults_of(file):
                        comparison = compare(query, contenders, count=count, timeout=timeout)
                if form == "tables":
                    console.print(f"\n{title}" if rows else title, style="bold", soft_wrap=True)
                    console.print(comparison)
                rows += _rows(str(file), words, comparison)
    finally:  # A bad file or Ctrl-C must not lose the runs before it.
        if rows and form == "json":
            print_json(rows)
        elif rows and form == "csv":
            print_csv(rows[0], (row.values() for row in rows))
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
