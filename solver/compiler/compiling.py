"""The compiler's stages, in order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

import numpy as np

from solver import backends
from solver.compiler.builder import Builder
from solver.compiler.inference import Inference, Narrowing, NoFiniteDomainError
from solver.compiler.label_sets import LabelSets, union
from solver.compiler.label_types import require_comparable
from solver.compiler.lowering import Lowering
from solver.compiler.memo import Memo
from solver.compiler.normal_form import Formula, Junction, Normaliser
from solver.compiler.sorting import GOALS_PER_STEP, SortedGoals
from solver.compiler.tabulation import Tabulator
from solver.deadline import Deadline
from solver.facts import Facts
from solver.labels import Labels, Objects
from solver.language.nodes import Atom, Call, Expression, Goal
from solver.language.variables import Var
from solver.language.walking import free_variables, mentioned
from solver.model import Model, Table

MOST_ROWS_APART = 5_000_000


@dataclass(frozen=True)
class Compiled:
    """A model whose first variables are those of `variables`, and what explains it."""

    model: Model
    variables: Sequence[Var]
    narrowings: Sequence[Narrowing]
    """What inference did to the domains. Here and below, a cause is a position among the goals."""
    causes: Sequence[int] = field(default_factory=list)
    """Of each constraint."""
    refuted_by: int | None = None
    objective: int | None = None
    is_merged: bool = False


def compile_goals(
    variables: Sequence[Var],
    goals: Sequence[Goal],
    deadline: Deadline,
    objective: Expression | None = None,
    *,
    merging: bool = True,
) -> Compiled:
    """The model in which all the goals hold and the objective, if any, has a value.

    With merging, a large goal's table may lack the rows that other goals rule out.
    """
    try:
        parts = SortedGoals(goals, variables, deadline)
        costs = [] if objective is None else [objective]
        if unchecked := [*(goal for _, goal in parts.others), *costs]:
            require_comparable(unchecked, [atom for _, atom, _ in parts.atoms])
        return _compile(variables, goals, parts, {}, deadline, objective, merging)
    except RecursionError:
        raise ValueError(
            "a goal is nested too deeply; name its parts with variables, or join many goals "
            "at once with all_of and any_of"
        ) from None


def _compile(
    variables: Sequence[Var],
    goals: Sequence[Goal],
    parts: SortedGoals,
    given: Mapping[Var, Labels],
    deadline: Deadline,
    objective: Expression | None = None,
    merging: bool = True,
) -> Compiled:
    deadline.check()
    costs = [] if objective is None else [objective]
    sets = LabelSets(deadline)
    normaliser = Normaliser(
        lambda: free_variables(*goals).keys() - {*variables, *mentioned(costs)}, deadline
    )
    formulas = [normaliser.formula(goal) for _, goal in parts.others]
    causes = [cause for cause, _ in parts.others]
    inference = Inference(given, sets, deadline)
    needed = dict.fromkeys([*variables, *free_variables(*costs), *parts.hidden()])
    declared = {variable.domain for variable in needed}
    if any(domain and domain.size == 0 for domain in declared):
        return _refuted(variables, [], parts.first_with_no_labels())
    narrowings = parts.narrowings(declared, bool(costs))
    if not (
        inference.restrict(narrowings) and (not formulas or inference.assume(formulas, causes))
    ):
        return _refuted(variables, inference.log, inference.cause)
    formulas, domains = _with_domains(needed, formulas, inference)

    builder = Builder(domains.values(), sets, deadline)
    numbers = dict(zip(domains, range(len(domains)), strict=True))
    for start in range(0, len(parts.atoms), GOALS_PER_STEP):
        deadline.check()
        _post_atoms(builder, parts.atoms[start : start + GOALS_PER_STEP], numbers, domains)
    tabulator = Tabulator(domains, numbers)
    remaining, is_merged = list(zip(causes, formulas, strict=True)), False
    for cause, goal, shape in parts.shaped:
        rows = tabulator.goal(goal, shape)
        if rows is None and merging:
            rows = tabulator.large_goal(goal, shape, parts.shaped)
            is_merged |= rows is not None
        if rows:
            builder.table(*rows)
            builder.blame(cause)
        else:
            remaining.append((cause, normaliser.formula(goal)))
    cost = None
    if remaining or costs:
        solve_apart = Memo(partial(_solve_apart, deadline))
        lowering = Lowering(builder, numbers, tabulator, normaliser, solve_apart, deadline)
        for cause, formula in remaining:
            lowering.post(formula)
            lowering.forget()
            builder.blame(cause)
        cost = None if objective is None else lowering.objective(objective)
    return Compiled(
        builder.model(),
        list(domains),
        inference.log,
        builder.causes,
        builder.refuted_by,
        cost,
        is_merged,
    )


def _refuted(variables: Sequence[Var], log: Sequence[Narrowing], cause: int | None) -> Compiled:
    no_solution = Model((Objects([]),) * len(variables), (), refuted=True)
    return Compiled(no_solution, variables, log, refuted_by=cause)


def _post_atoms(
    builder: Builder,
    atoms: Sequence[tuple[int, Atom, bool]],
    numbers: Mapping[Var, int],
    domains: Mapping[Var, Labels],
) -> None:
    ranks_of_columns = builder.sets.ranks_of_columns
    for cause, atom, negated in atoms:
        look_up, facts = itemgetter(*atom.operands), atom.relation.facts
        if facts.codes.size:
            ranks = ranks_of_columns[look_up(domains), facts.columns]
            builder.constraints.append(Table(look_up(numbers), facts, ranks, negated))
            builder.causes.append(cause)


def _with_domains(
    needed: Iterable[Var], formulas: list[Formula], inference: Inference
) -> tuple[list[Formula], dict[Var, Labels]]:
    """The formulas without their impossible branches, and a domain for each variable left."""
    domains: dict[Var, Labels] = {}
    for variable in needed:
        if (domain := inference.domain_of(variable)) is None:
            raise NoFiniteDomainError(variable)
        domains[variable] = domain
    if not formulas:
        return formulas, domains
    others = [
        variable for variable in Junction(True, formulas).variables if variable not in domains
    ]
    branches: dict[Var, list[Labels]] = {
        variable: [] for variable in others if inference.domain_of(variable) is None
    }
    formulas = [inference.prune(formula, branches) for formula in formulas]
    for variable in Junction(True, formulas).variables if others else ():
        domains[variable] = inference.domain_of(variable) or union(branches[variable])
    return formulas, domains


def _solve_apart(deadline: Deadline, call: Call, domains: tuple[Labels, ...]) -> Facts:
    """The labels of a call's free variables for which it holds."""
    given = dict(zip(call.free, domains, strict=True))
    parts = SortedGoals([call], call.free, deadline)
    model = _compile(call.free, [call], parts, given, deadline).model
    search = backends.Search(tuple(range(len(domains))), deadline)
    batches = [np.empty((0, len(domains)), np.int64)]
    row_count = 0
    for batch in backends.answers(backends.load("native"), model, search):
        batches.append(batch)
        row_count += len(batch)
        if row_count > MOST_ROWS_APART:
            raise ValueError(
                f"to negate or count {call!r}, its answers are listed, and there are over "
                f"{MOST_ROWS_APART:,}; narrow its arguments, or write it without local variables"
            )
    return Facts.from_ranks(model.domains[: len(domains)], np.concatenate(batches).T)
