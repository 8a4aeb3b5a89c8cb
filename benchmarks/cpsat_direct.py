"""A query's goals written straight in CP-SAT's own constraints, without our compiler."""

import operator
from functools import cache

import numpy as np
from ortools.sat.python import cp_model

from solver.backends.cpsat import LEAN
from solver.compiler.intervals import Estimator
from solver.language import nodes
from solver.language.variables import Var
from solver.language.walking import linear_parts, walk

SETTINGS = {"default": {}, "lean": LEAN}
COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Counter(cp_model.CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self):
        self.count += 1


def solve(asked, setting, timeout, *, count=False):
    """The status as `Query.run` gives it, and the objective or the count."""
    model, solver = DirectModel(asked), cp_model.CpSolver()
    counter = Counter() if count else None
    parameters = {"num_workers": 1, "max_time_in_seconds": timeout, **SETTINGS[setting]}
    for name, value in {"enumerate_all_solutions": count, **parameters}.items():
        setattr(solver.parameters, name, value)
    status = solver.solve(model.problem, counter)
    if status == cp_model.MODEL_INVALID:
        raise ValueError(model.problem.validate())
    if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        return "timeout", None
    if status == cp_model.OPTIMAL and asked.objective:
        return "optimal", round(solver.objective_value)
    return "sat" if status == cp_model.OPTIMAL else "unsat", counter and counter.count


class DirectModel:
    def __init__(self, asked):
        self.problem = cp_model.CpModel()
        self.states = {}
        self.variable, self.truth = cache(self.variable), cache(self.truth)
        self.rows, self.equals = cache(self.rows), cache(self.equals)
        self.domain = cache(self.domain)
        for goal in asked.goals:
            self.post(goal)
        if asked.objective:
            aim = self.problem.maximize if asked.objective.maximizing else self.problem.minimize
            aim(self.linear(asked.objective.expression))

    def domain(self, labels):
        return cp_model.Domain.from_values(labels.to_list())

    def rows(self, relation):
        """Its cells in one flat list, which is the quickest way into a table."""
        facts = relation.facts
        pairs = zip(facts.columns, facts.codes, strict=True)
        return np.array([np.array(a.to_list())[b] for a, b in pairs]).T.ravel().tolist()

    def post(self, goal, negated=False):
        problem = self.problem
        match goal:
            case nodes.Negation((inner,)):
                self.post(inner, not negated)
            case nodes.Atom(operands, relation):
                self.table(operands, self.rows(relation), negated)
            case nodes.Call() if not negated and goal.describe().startswith("regular("):
                self.automaton(goal)
            case nodes.Call() if not negated:
                self.post(goal.body)
            case nodes.Conjunction(parts) if not negated:
                for part in parts:
                    self.post(part)
            case nodes.Disjunction(parts) if not negated:
                problem.add_bool_or([self.truth(part, only_if=True) for part in parts])
            case nodes.Distinct(operands) if not negated:
                problem.add_all_different([self.variable(operand) for operand in operands])
            case nodes.Comparison((left, right), name) if not negated:
                problem.add(COMPARE[name](self.linear(left), self.linear(right)))
            case _:
                problem.add_bool_or(self.truth(~goal if negated else goal))

    def table(self, operands, cells, negated, when=None):
        variables = [self.variable(operand) for operand in operands]
        one_row = negated and len(cells) == len(variables) and when is None
        if one_row and all(variable.is_boolean for variable in variables):
            clause = self.problem.proto.constraints.add().bool_or.literals
            pairs = zip(variables, cells, strict=True)
            clause.extend([~each.index if cell else each.index for each, cell in pairs])
            return
        constraint = self.problem.proto.constraints.add()
        if when is not None:
            constraint.enforcement_literal.append(when.index)
        table = constraint.table
        table.negated = negated
        table.values.extend(cells)
        for variable in variables:
            term = table.exprs.add()
            term.vars.append(variable.index)
            term.coeffs.append(1)

    def automaton(self, call):
        steps = [node for node in walk([call.body], "operands") if isinstance(node, nodes.Atom)]
        finals = call.body.operands[1].labels.to_list()

        def state(name):
            return self.states.setdefault(name, len(self.states))

        self.problem.add_automaton(
            [self.variable(step.operands[1]) for step in steps],
            state(steps[0].operands[0].label),
            list(map(state, finals)),
            [(state(old), value, state(new)) for old, value, new in steps[0].relation],
        )

    def equals(self, variable, label):
        inner = self.variable(variable)
        if inner.is_boolean and label in (0, 1):
            return inner if label else ~inner
        truth = self.problem.new_bool_var("")
        self.problem.add(inner == label).only_enforce_if(truth)
        self.problem.add(inner != label).only_enforce_if(~truth)
        return truth

    def truth(self, goal, only_if=False):
        """A literal that implies the goal and, unless only_if, is implied by it."""
        match goal:
            case nodes.Negation((inner,)):
                return ~self.truth(inner)
            case nodes.Comparison((Var() as left, nodes.Constant(label)), "==" | "!=" as name):
                return self.equals(left, label) if name == "==" else ~self.equals(left, label)
            case nodes.Conjunction((part,)) | nodes.Disjunction((part,)):
                return self.truth(part, only_if)
        truth = self.problem.new_bool_var("")
        for holds in (True,) if only_if else (True, False):
            self.enforce(goal, holds, truth if holds else ~truth, only_if)
        return truth

    def enforce(self, goal, holds, when, only_if):
        problem = self.problem
        match goal:
            case nodes.Atom(operands, relation):
                return self.table(operands, self.rows(relation), not holds, when)
            case nodes.Comparison((left, right), name):
                compare = COMPARE[name if holds else OPPOSITE[name]]
                constraint = problem.add(compare(self.linear(left), self.linear(right)))
            case nodes.Membership((operand,), labels):
                domain = self.domain(labels) if holds else self.domain(labels).complement()
                constraint = problem.add_linear_expression_in_domain(self.linear(operand), domain)
            case nodes.Conjunction(parts) | nodes.Disjunction(parts):
                truths = [self.truth(part, only_if) for part in parts]
                every = isinstance(goal, nodes.Conjunction) == holds
                add = problem.add_bool_and if every else problem.add_bool_or
                constraint = add(truths if holds else [~truth for truth in truths])
            case _:
                raise ValueError(f"{goal!r} has no direct form here")
        return constraint.only_enforce_if(when)

    def linear(self, node):
        if isinstance(node, Var):
            return self.variable(node)
        parts, constant = linear_parts((node, 1))
        if not parts:
            return constant
        terms = [
            self.truth(part) if isinstance(part, nodes.Goal) else self.variable(part)
            for part in parts
        ]
        return cp_model.LinearExpr.weighted_sum(terms, list(parts.values())) + constant

    def variable(self, node):
        problem = self.problem
        if isinstance(node, Var):
            return problem.new_int_var_from_domain(self.domain(node.domain), "")
        if isinstance(node, nodes.Constant):
            return problem.new_constant(node.label)
        result = problem.new_int_var(*Estimator(lambda each: each.domain).bounds(node), "")
        if isinstance(node, nodes.Goal) or node not in linear_parts((node, 1))[0]:
            problem.add(result == self.linear(node))
            return result
        operands = [self.linear(operand) for operand in node.operands]
        match node.name:
            case "abs":
                problem.add_abs_equality(result, *operands)
            case "minimum":
                problem.add_min_equality(result, operands)
            case "maximum":
                problem.add_max_equality(result, operands)
            case "element":
                problem.add_element(operands[0], operands[1:], result)
            case "*":
                problem.add_multiplication_equality(result, [*map(self.variable, node.operands)])
            case "div":
                problem.add_division_equality(result, *map(self.variable, node.operands))
            case "mod":
                problem.add_modulo_equality(result, *map(self.variable, node.operands))
        return result
