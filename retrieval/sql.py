"""A parsed query as parameterised SQL over `inventories i` and `photos p`."""

from collections.abc import Mapping
from difflib import get_close_matches

from retrieval.language import (
    MOST_NAMES,
    Combined,
    Condition,
    Count,
    Name,
    Only,
    QueryError,
    Related,
)
from vision.names import name_key

_ORDERS = {
    "left_of": "a.x0 + a.x1 < b.x0 + b.x1",
    "right_of": "a.x0 + a.x1 > b.x0 + b.x1",
    "above": "a.y0 + a.y1 < b.y0 + b.y1",
    "below": "a.y0 + a.y1 > b.y0 + b.y1",
}


class Compiled:
    """Of what the user wrote, only comparison signs get into the text. The rest is parameters."""

    def __init__(self, condition: Condition, objects: Mapping[str, int]) -> None:
        self._ids = {name_key(name): number for name, number in objects.items()}
        self._names = {name_key(name): name for name in objects}
        self._mentioned: list[int] = []
        self._wanted: set[int] = set()
        self.parameters: dict[str, int] = {}
        self.holds = self._written(condition, wanted=True)
        mentioned = [self._bound(number) for number in set(self._mentioned)]
        self.judged = (
            f"i.model IN (SELECT id FROM models WHERE {len(mentioned)} = (SELECT count(*) "
            f"FROM taught WHERE model = models.id AND object IN ({', '.join(mentioned)})))"
        )
        """Whether the photo was examined for every object that the query mentions."""
        scores = (f"unicode(substr(p.scores, {self._bound(number)}, 1))" for number in self._wanted)
        self.rank = " + ".join(scores) or "NULL"
        """The sum of the best scores of the objects that the query asks for."""

    def _written(self, condition: Condition, wanted: bool) -> str:
        match condition:
            case Combined("NOT", (operand,)):
                return f"NOT {self._written(operand, not wanted)}"
            case Combined(operator, operands):
                parts = (self._written(each, wanted) for each in operands)
                return "(" + f" {operator} ".join(parts) + ")"
            case Count(name, comparison, number):
                is_upper_limit = comparison.startswith("<") or (
                    comparison in ("=", "==") and number == 0
                )
                count = self._count(name, wanted != is_upper_limit)
                return f"({count} {comparison} {self._bound(number)})"
            case Only(names):
                distinct = {name_key(name.text): name for name in names}.values()
                present = (f" AND {self._count(name, wanted)} > 0" for name in distinct)
                return f"(i.kinds = {len(distinct)}{''.join(present)})"
            case Related(relation, first, second):
                return self._related(
                    relation, self._object(first, wanted), self._object(second, wanted)
                )

    def _related(self, relation: str, first: str, second: str) -> str:
        if relation == "touching":
            rows = f"contacts WHERE analysis = p.analysis AND first = {first} AND second = {second}"
        else:
            rows = (
                "detections a JOIN detections b USING (analysis) WHERE analysis = p.analysis "
                f"AND a.object = {first} AND b.object = {second} AND {_ORDERS[relation]}"
            )
        return f"EXISTS (SELECT 1 FROM {rows})"

    def _count(self, name: Name, wanted: bool) -> str:
        row = f"inventory = i.id AND object = {self._object(name, wanted)}"
        return f"ifnull((SELECT count FROM counts WHERE {row}), 0)"

    def _object(self, name: Name, wanted: bool) -> str:
        key = name_key(name.text)
        if key not in self._ids:
            raise QueryError(f"there is no object {name.text!r}; {self._advice(key)}", name.column)
        self._mentioned.append(self._ids[key])
        if len(self._mentioned) > MOST_NAMES:
            raise QueryError(f"a query holds at most {MOST_NAMES} names", name.column)
        if wanted:
            self._wanted.add(self._ids[key])
        return self._bound(self._ids[key])

    def _advice(self, key: str) -> str:
        from solver.language.printing import first_few

        if near := get_close_matches(key, self._names, 1, 0.5):
            return f"did you mean {self._names[near[0]]!r}?"
        return f"the index knows {first_few(sorted(self._names.values())) or 'none yet'}"

    def _bound(self, number: int) -> str:
        self.parameters[f"n{number}"] = number
        return f":n{number}"
