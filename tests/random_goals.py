"""Random goal trees, each built twice: in our language, and as a plain Python function."""

import operator
from itertools import product
from random import Random

from random_models import in_order

import solver
from solver import Relation, Var, _, query, rule

COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
DOMAINS = [range(3), range(-2, 3), range(1, 5), range(-4, 5, 2), [-3, 0, 1, 7], [2], [0, 1]]
WORDS = ["ash", "elm", "fir", "oak"]


class RandomGoals:
    """Each method returns a node, and a function from a dict of labels to its value."""

    def __init__(self, seed):
        self.random = Random(seed)
        numbers = self.random.choices(DOMAINS, k=self.random.randint(1, 4))
        words = [self.random.sample(WORDS, 3) for _word in range(self.random.choice([0, 0, 2]))]
        self.domains = {Var(f"v{at}", labels): labels for at, labels in enumerate(numbers + words)}
        self.numbers = list(self.domains)[: len(numbers)]
        self.words = list(self.domains)[len(numbers) :]
        self.goals = [self.goal(3) for _goal in range(self.random.randint(1, 3))]
        hidden = self.random.choice([0, 0, 1])
        self.shown = self.random.sample(list(self.domains), len(self.domains) - hidden)

    def query(self):
        return query(*self.domains, *(goal for goal, _ in self.goals)).select(*self.shown)

    def solutions(self):
        rows = (
            dict(zip(self.domains, row, strict=True)) for row in product(*self.domains.values())
        )
        return [labels for labels in rows if all(holds(labels) for _, holds in self.goals)]

    def brute_force(self):
        return in_order({tuple(labels[each] for each in self.shown) for labels in self.solutions()})

    def variable(self, among):
        variable = self.random.choice(among)
        return variable, operator.itemgetter(variable)

    def operand(self, depth):
        """An expression or a bare integer."""
        number = self.random.randint(-3, 4)
        return (number, lambda _: number) if self.random.random() < 0.3 else self.expression(depth)

    def expression(self, depth):
        kind = self.random.randrange(12) if depth > 0 else 0
        if kind < 4:
            return self.variable(self.numbers)
        parts = [self.expression(depth - 1), self.operand(depth - 1)]
        if kind < 8:
            function = self.random.choice(ARITHMETIC)
            return applied(function, function, self.random.sample(parts, 2))
        if kind == 8:
            function = self.random.choice([abs, operator.neg, lambda value: value**2])
            return applied(function, function, parts[:1])
        if kind == 9:
            functions = self.random.choice([(solver.minimum, min), (solver.maximum, max)])
            return applied(*functions, [*parts, self.operand(0)])
        if kind == 10:
            return self.element([self.operand(depth - 1) for _item in range(3)], depth)
        goal, holds = self.goal(depth - 1)
        return goal + 0, lambda labels: int(holds(labels))

    def element(self, items, depth):
        index, position = self.expression(depth - 1)

        def value(labels):
            return dict(enumerate(items))[position(labels)][1](labels)

        return solver.element([item for item, _ in items], index), value

    def word(self):
        word = self.random.choice(WORDS)
        choices = [self.variable(self.words), self.variable(self.words), (word, lambda _: word)]
        return (
            self.element(choices, 1) if self.random.random() < 0.2 else self.random.choice(choices)
        )

    def goal(self, depth):
        kind = self.random.randrange(9) if depth > 0 else 0
        if kind < 3:
            goal, holds = self.leaf(min(depth, 2))
            return goal, lambda labels: false_if_undefined(holds, labels)
        if kind < 7:
            function = operator.and_ if kind == 3 else operator.or_
            return applied(function, function, [self.goal(depth - 1), self.goal(depth - 1)])
        if kind == 7:
            return applied(operator.invert, operator.not_, [self.goal(depth - 1)])
        return self.rule_call(depth)

    def leaf(self, depth):
        kind = self.random.randrange(10)
        compare = self.random.choice(COMPARISONS)
        if kind == 0 and self.words:
            return applied(compare, compare, [self.variable(self.words), self.word()])
        if kind == 1:
            make = self.word if self.words else lambda: self.operand(depth)
            parts = [make() for _part in range(self.random.randint(1, 3))]
            return applied(solver.all_different, lambda *row: len(set(row)) == len(row), parts)
        parts = [self.expression(depth), self.operand(depth)]
        if kind == 2:
            labels = self.random.choice([{-1, 0, 2, 7}, range(1, 10**9), range(-(10**6), 10**6, 2)])
            return applied(lambda value: value.is_in(labels), labels.__contains__, parts[:1])
        if kind == 3:
            return applied(solver.predicate(divides), divides, parts)
        if kind < 6:
            rows = [row for row in product(range(-2, 4), repeat=3) if self.random.random() < 0.15]
            relation, pairs = Relation("r", rows), {(row[0], row[2]) for row in rows}
            return applied(lambda a, b: relation(a, _, b), lambda *row: row in pairs, parts)
        return applied(compare, compare, parts)

    def rule_call(self, depth):
        """A rule with a local variable, whose domain is declared or else comes from a goal."""
        labels, declared, built = self.random.choice(DOMAINS), self.random.random() < 0.5, {}

        @rule
        def some():
            built["local"] = local = Var("local", labels if declared else None)
            self.numbers += [local, local]
            body, built["holds"] = self.goal(depth - 1)
            del self.numbers[-2:]
            return body if declared else body & local.is_in(labels)

        return some(), lambda outer: any(
            built["holds"](outer | {built["local"]: label}) for label in labels
        )


class PlainGoals(RandomGoals):
    """Atoms, equations with a constant, clauses and counts: the goals that have short cuts."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.domains = {}
        for at, labels in enumerate(self.random.choices([*DOMAINS, range(2)], k=5)):
            self.domains[Var(f"v{at}", labels)] = labels
        self.numbers, self.words, self.shown = list(self.domains), [], list(self.domains)
        kinds = self.random.sample([self.atom, self.condition, self.clause, self.count], 2)
        self.goals = [self.random.choice(kinds)() for _goal in range(self.random.randint(1, 4))]

    def goal(self, depth):
        return applied(operator.and_, operator.and_, [self.atom(), self.condition()])

    def atom(self):
        if len(self.numbers) == len(self.domains) and self.random.random() < 0.2:
            return self.rule_call(1)
        scope = self.random.choices(self.numbers, k=self.random.randint(1, 3))
        density = self.random.choice([0, 0.3, 0.7, 0.7])
        cells = product(range(-2, 4), repeat=len(scope))
        rows = {row for row in cells if self.random.random() < density}
        parts = [(variable, operator.itemgetter(variable)) for variable in scope]
        atom = applied(Relation("r", sorted(rows)), lambda *row: row in rows, parts)
        return applied(operator.invert, operator.not_, [atom]) if density < 0.5 else atom

    def condition(self):
        compare = self.random.choice([operator.eq, operator.ne, *COMPARISONS])
        number = self.random.randint(0, 2)
        return applied(compare, compare, [self.variable(self.numbers), (number, lambda _: number)])

    def clause(self):
        makers = self.random.choices(
            [self.condition, self.atom], [9, 1], k=self.random.randrange(7)
        )
        return applied(solver.any_of, lambda *truths: any(truths), [make() for make in makers])

    def count(self):
        makers = self.random.choices([self.condition, self.atom], k=self.random.randint(1, 5))
        total = applied(
            lambda *goals: sum(goals), lambda *row: sum(row), [make() for make in makers]
        )
        allowed = range(self.random.randint(0, 2), self.random.randint(2, 4))
        return applied(lambda value: value.is_in(allowed), allowed.__contains__, [total])


def applied(build, compute, parts):
    node = build(*(part for part, _ in parts))
    return node, lambda labels: compute(*(value(labels) for _, value in parts))


def divides(divisor, number):
    return number % divisor == 0


def false_if_undefined(holds, labels):
    try:
        return holds(labels)
    except (ZeroDivisionError, KeyError):
        return False
