"""Facts and rules, as in a first Prolog program."""

from solver import Relation, Var, _, query, rule, variables

parent = Relation(
    "parent",
    [("ann", "bob"), ("ann", "cy"), ("bob", "di"), ("bob", "ed"), ("cy", "flo"), ("di", "gus")],
)
ancestor = parent.closure()


@rule
def sibling(a, b):
    """Holds when a and b are two children of one parent."""
    shared = Var("shared")
    return parent(shared, a) & parent(shared, b) & (a != b)


@rule
def cousin(a, b):
    """Holds when a parent of a and a parent of b are siblings."""
    one, other = variables("one other")
    return parent(one, a) & parent(other, b) & sibling(one, other)


who = Var("who")
QUERY = query(cousin("flo", who))


def names(*goals):
    return ", ".join(sorted(answer[who] for answer in query(*goals)))


if __name__ == "__main__":
    print("cousins of flo:", names(cousin("flo", who)))
    print("ancestors of gus:", names(ancestor(who, "gus")))
    print("only children:", names(parent(_, who), ~sibling(who, _)))
    print("di and ed are siblings:", query(sibling("di", "ed")).first() is not None)
