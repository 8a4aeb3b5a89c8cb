"""Running one query on several backends, and judging what they say."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from solver import backends as registry
from solver.backends import BACKENDS, Backend
from solver.checking import Checker, UndecidedError
from solver.deadline import Deadline
from solver.labels import Labels
from solver.language.nodes import Goal
from solver.language.variables import Var
from solver.outcomes import Outcome
from solver.queries import Query

if TYPE_CHECKING:
    from rich.console import RenderableType

Contender: TypeAlias = str | Backend | tuple[str | Backend, Mapping[str, Any]]

DEFAULT_CONTENDERS = tuple(name for name in BACKENDS if name != "auto")
DEFAULT_TIMEOUT = 10.0
MOST_KEPT_ANSWERS = 100_000


@dataclass(frozen=True)
class Run:
    """What one backend did."""

    backend: str
    outcome: Outcome
    error: str | None = None
    checked: bool | None = None
    """Whether its answers satisfy the goals; None if it has none, or checking ran out of time."""

    @property
    def verdict(self) -> str:
        return "error" if self.error else "wrong" if self.checked is False else self.outcome.status

    @property
    def finished(self) -> bool:
        return self.verdict in ("sat", "unsat", "optimal")

    @property
    def seconds(self) -> float:
        return self.outcome.statistics.build_seconds + self.outcome.statistics.search_seconds


@dataclass(frozen=True)
class Comparison:
    runs: Sequence[Run]
    agreement: Literal["agree", "disagree", "unconfirmed", "unfinished"]
    """"unconfirmed" if only one backend finished, and "unfinished" if none did."""

    def relative_time(self, run: Run) -> float | None:
        """A finished run's time as a multiple of the best one's."""
        best = min((each.seconds for each in self.runs if each.finished), default=0.0)
        return run.seconds / best if run.finished and best else None

    def __str__(self) -> str:
        lines = (f"{run.backend}: {run.verdict} in {run.seconds:.3f} s" for run in self.runs)
        return "\n".join([*lines, self.agreement])

    def __rich__(self) -> "RenderableType":
        from solver.rendering import comparison_table

        return comparison_table(self)


def compare(
    query: Query,
    backends: Iterable[Contender] = DEFAULT_CONTENDERS,
    *,
    count: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Comparison:
    """Find one answer, the best one or, with count, all of them on each backend.

    A backend is a name, a text such as "native:order=ff:seed=1", an object, or one of those
    paired with a dict of options.
    """
    contenders = [parse_contender(contender) for contender in backends]
    configured = [
        query.using(backend, timeout=timeout, **options) for backend, options in contenders
    ]
    candidates: dict[Var, Labels] = {}
    with suppress(TimeoutError):  # A fault in the goals themselves is raised here, once.
        candidates = query.using(timeout=timeout).inferred_domains()
    judge = _Judge(query, candidates, timeout)
    runs = [judge.judged(_run(each, count)) for each in configured]
    return Comparison(runs, _agreement(runs, query))


def parse_contender(contender: Contender) -> tuple[str | Backend, dict[str, Any]]:
    backend, options = contender if isinstance(contender, tuple) else (contender, {})
    settings: dict[str, Any] = {}
    if isinstance(backend, str):
        backend, *words = backend.lower().replace(",", ":").split(":")
        for option, _, text in (word.partition("=") for word in words):
            if option in BACKENDS:
                raise ValueError(f"{contender} names two backends; give each one separately")
            flags = {"true": True, "false": False}
            settings[option] = (
                int(text) if text.removeprefix("-").isdecimal() else flags.get(text, text)
            )
    registry.require_known(backend, settings | dict(options))
    return backend, settings | dict(options)


def _run(query: Query, count: bool) -> Run:
    settings = (f"{option}={value}" for option, value in query.options.items())
    name = ":".join([registry.name_of(query.backend), *settings])
    try:
        # With no goal added, `where` gives a query that must build its own model.
        return Run(name, query.where().run(limit=MOST_KEPT_ANSWERS if count else 1, count=count))
    except Exception as error:  # One backend's fault is a row of the report.
        return Run(name, Outcome(), " ".join(str(error).split()) or type(error).__name__)


class _Judge:
    """Checks each distinct answer once, however many backends give it."""

    def __init__(
        self, query: Query, candidates: Mapping[Var, Labels], timeout: float | None
    ) -> None:
        self._query = query
        self._candidates = candidates
        self._timeout = timeout
        self._accepted: set[tuple[Any, ...]] = set()

    def judged(self, run: Run) -> Run:
        outcome, variables = run.outcome, self._query.variables
        rows = [tuple(answer.values()) for answer in outcome.answers]
        if len(set(rows)) < len(rows):
            return replace(run, checked=False)
        goals: list[Goal] = list(self._query.goals)
        if self._query.objective and outcome.objective is not None:
            goals.append(self._query.objective.expression == outcome.objective)
        checker = Checker(self._candidates, Deadline(self._timeout))
        try:
            for row in rows:
                if (outcome.objective, *row) not in self._accepted:
                    if not checker.accepts(goals, dict(zip(variables, row, strict=True))):
                        return replace(run, checked=False)
                    self._accepted.add((outcome.objective, *row))
        except (TimeoutError, UndecidedError, RecursionError):
            return run
        return replace(run, checked=True if rows else None)


def _agreement(
    runs: Sequence[Run], query: Query
) -> Literal["agree", "disagree", "unconfirmed", "unfinished"]:
    finished = [run.outcome for run in runs if run.finished]
    maximizing = query.objective is not None and query.objective.maximizing
    refuted = any(_refutes(run.outcome, claim, maximizing) for run in runs for claim in finished)
    if refuted or any(run.checked is False for run in runs):
        return "disagree"
    return "agree" if len(finished) > 1 else "unconfirmed" if finished else "unfinished"


def _refutes(evidence: Outcome, claim: Outcome, maximizing: bool) -> bool:
    """Whether what one run found, even before a timeout, contradicts a finished run."""
    if claim.objective is not None and evidence.objective is not None:
        return (evidence.objective - claim.objective) * (1 if maximizing else -1) > 0
    if claim.count is None:
        return False
    if evidence.count not in (None, claim.count):
        return True
    complete = claim.count == len(claim.answers)
    listed = {tuple(answer.values()) for answer in claim.answers} if complete else set()
    return complete and any(tuple(answer.values()) not in listed for answer in evidence.answers)
