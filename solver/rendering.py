"""Queries, answers and explanations for rich. Users' text is never read as markup."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from solver.language.printing import brief
from solver.plain_text import answer_lines, printable

if TYPE_CHECKING:
    from solver.answer import Answer
    from solver.comparison import Comparison, Run
    from solver.explanations import Clash, Domains, Trace
    from solver.queries import Query

_MOST_LINES = 40
_AGREEMENTS = {
    "agree": "The backends that finished agree.",
    "disagree": "The backends disagree.",
    "unconfirmed": "The result is unconfirmed: only one backend finished.",
    "unfinished": "No backend finished.",
}


def table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = ()
) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, heading in enumerate(headings):
        justify = "right" if position in right else "left"
        made.add_column(Text(heading), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        made.add_row(*(Text(printable(cell)) for cell in row))
    return made


def answer_table(answer: "Answer") -> RenderableType:
    if not answer.keys():
        return Text("yes")
    grid = Table.grid(padding=(0, 1))
    for _ in range(3):
        grid.add_column(overflow="fold")
    for name, labels in answer_lines(answer):
        grid.add_row(Text(name, "bold"), "=", Text(labels))
    return grid


def domains_table(domains: "Domains") -> RenderableType:
    rows = ((variable.name, _labels(labels)) for variable, labels in domains.items())
    return table(("Variable", "Labels"), rows)


def trace_table(trace: "Trace") -> RenderableType:
    rows = [(repr(goal), variable.name, _labels(labels)) for goal, variable, labels in trace]
    if trace.failure is not None:
        rows.append((repr(trace.failure), "", "fails"))
    return table(("Goal", "Variable", "Removes"), rows) if rows else Text("No label is removed.")


def clash_list(clash: "Clash") -> RenderableType:
    if not clash:
        return Text("Nothing clashes: there is an answer.")
    return Group(Text("These cannot all hold:", "bold"), *_indented(clash))


def query_summary(query: "Query") -> RenderableType:
    goals = query.goals
    heading = f"Find {brief(query.variables) or 'whether it holds'}"
    heading += f", {query.objective}" if query.objective else ""
    more = [Text(f"  and {len(goals) - _MOST_LINES:,} more")] if len(goals) > _MOST_LINES else []
    heading += ", where" if goals else ""
    return Group(Text(printable(heading), "bold"), *_indented(goals[:_MOST_LINES]), *more)


def comparison_table(comparison: "Comparison") -> RenderableType:
    headings = ("Backend", "Verdict", "Answers", "Build s", "Search s", "Nodes", "Fails", "vs best")
    rows = (_comparison_row(run, comparison.relative_time(run)) for run in comparison.runs)
    notes = [f"{run.backend}: {run.error}" for run in comparison.runs if run.error]
    for run in comparison.runs:
        if run.checked is False:
            notes.append(f"{run.backend}: an answer breaks the goals, or comes twice")
        elif run.checked is None and run.outcome.answers:
            notes.append(f"{run.backend}: not all of its answers could be checked")
    lines = (Text(printable(note), "dim") for note in notes)
    return Group(
        table(headings, rows, range(2, 8)), *lines, Text(_AGREEMENTS[comparison.agreement], "bold")
    )


def _comparison_row(run: "Run", relative_time: float | None) -> list[str]:
    outcome, statistics = run.outcome, run.outcome.statistics
    if run.error:
        return [run.backend, run.verdict, *["-"] * 6]
    found = f"{len(outcome.answers):,}+" if outcome.answers else "-"
    return [
        run.backend,
        run.verdict + ("" if outcome.objective is None else f" {outcome.objective}"),
        found if outcome.count is None else f"{outcome.count:,}",
        f"{statistics.build_seconds:.3f}",
        f"{statistics.search_seconds:.3f}",
        *map(_rounded_count, (statistics.nodes, statistics.failures)),
        "-" if relative_time is None else f"{relative_time:,.{int(relative_time < 10)}f}x",
    ]


def _rounded_count(count: int | None) -> str:
    if count is None:
        return "-"
    if count < 100_000:
        return f"{count:,}"
    return f"{count / 1e3:.0f}k" if count < 10**6 else f"{count / 1e6:.1f}M"


def _indented(goals: Iterable[object]) -> list[Text]:
    return [Text("  " + printable(repr(goal))) for goal in goals]


def _labels(labels: Sequence[Any]) -> str:
    if not labels:
        return "none"
    integers = isinstance(labels, range) or all(type(label) is int for label in labels)
    if integers and len(labels) > 2 and labels[-1] - labels[0] == len(labels) - 1:
        return f"{labels[0]}..{labels[-1]}"
    return brief(labels)
