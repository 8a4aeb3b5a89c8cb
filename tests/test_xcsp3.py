"""Each XCSP3 form against its definition, tried on every labelling."""

from itertools import combinations, pairwise, product
from math import fmod, prod, trunc

import pytest
from random_models import in_order, rows_of
from xcsp3_texts import FOUR, GRID, SIGNED, instance, tag

from solver.xcsp3 import tables


def distinct(items):
    return len(set(items)) == len(list(items))


def columns(x):
    return list(zip(x[:3], x[3:], strict=True))


INTENSIONS = {
    "eq(div(x[0],3),-1)": lambda a, b, c: a in (-4, -3),
    "eq(div(x[0],x[1]),x[2])": lambda a, b, c: b != 0 and trunc(a / b) == c,
    "not(eq(mod(x[0],x[1]),x[2]))": lambda a, b, c: b == 0 or fmod(a, b) != c,
    "lt(add(x[0],x[1],2),mul(x[2],x[2],-1))": lambda a, b, c: a + b + 2 < -c * c,
    "ge( dist(x[0], x[1]) , sqr(neg(x[2])) )": lambda a, b, c: abs(a - b) >= c * c,
    "gt(pow(x[0],3),sub(abs(x[1]),x[2]))": lambda a, b, c: a**3 > abs(b) - c,
    "le(max(x[0],x[1]),min(x[2],1,2))": lambda a, b, c: max(a, b) <= min(c, 1),
    "eq(pow(x[0],x[1]),x[2])": lambda a, b, c: b >= 0 and a**b == c,
    "lt(x[0],x[1],x[2])": lambda a, b, c: a < b < c,
    "eq(x[0],x[1],x[2])": lambda a, b, c: a == b == c,
    "ne(x[0],x[1],x[2])": lambda *x: distinct(x),
    "or(in(x[0],set(1,3)),notin(x[1],set(x[2],0)))": lambda a, b, c: a in (1, 3) or b not in (c, 0),
    "xor(gt(x[0],0),gt(x[1],0),gt(x[2],0))": lambda *x: sum(v > 0 for v in x) % 2,
    "iff(gt(x[0],0),and(gt(x[1],0),lt(x[2],0)))": lambda a, b, c: (a > 0) == (b > 0 > c),
    "imp(eq(x[0],0),eq(x[1],1))": lambda a, b, c: a != 0 or b == 1,
    "eq(if(eq(x[0],0),3,div(3,x[0])),x[1])": lambda a, b, c: b == (trunc(3 / a) if a else 3),
}
FORMS = [
    *((SIGNED, f"<intension> {text} </intension>", holds) for text, holds in INTENSIONS.items()),
    (FOUR, tag("intension", function="lt(x[0],x[1])"), lambda *x: x[0] < x[1]),
    (
        FOUR,
        tag("extension", list="x[0..1]", supports="(0,1) ( 2 , 3 )(9,0)"),
        lambda *x: x[:2] in [(0, 1), (2, 3)],
    ),
    (FOUR, tag("extension", list="x[0] x[0]", conflicts="(0,1)(2,2)"), lambda *x: x[0] != 2),
    (
        FOUR,
        tag("extension", list="x[0..2]", supports="(0,*,1)(*,2,*)(3,3,3)"),
        lambda a, b, c, _: (a, c) == (0, 1) or b == 2 or a == b == c == 3,
    ),
    (
        FOUR,
        tag("extension", list="x[0..1]", conflicts="(0,*)(*,2)(1,1)"),
        lambda a, b, *_: a != 0 and b != 2 and (a, b) != (1, 1),
    ),
    (FOUR, tag("extension", list="x[0]", supports="0 2..3"), lambda *x: x[0] != 1),
    (FOUR, tag("extension", list="x[0]", conflicts="1..2"), lambda *x: x[0] in (0, 3)),
    (FOUR, tag("extension", list="x[0..1]", supports=""), lambda *x: False),
    (FOUR, tag("extension", list="x[0..1]", conflicts=""), lambda *x: True),
    (FOUR, "<allDifferent> x[] </allDifferent>", lambda *x: distinct(x)),
    (
        FOUR,
        "<allDifferent> add(x[0], 1) x[1..2] </allDifferent>",
        lambda a, b, c, _: distinct([a + 1, b, c]),
    ),
    (
        FOUR,
        tag("allDifferent", list="x[]", except_="0 1"),
        lambda *x: distinct([v for v in x if v > 1]),
    ),
    (
        GRID,
        tag("allDifferent", matrix="x[][]"),
        lambda *x: all(map(distinct, [x[:3], x[3:], *columns(x)])),
    ),
    (
        GRID,
        tag("allDifferent", list="x[0][]", list_="x[1][]", except_="(0,0,0)"),
        lambda *x: x[:3] != x[3:] or not any(x),
    ),
    (FOUR, tag("allEqual", list="x[]", except_="0"), lambda *x: len(set(x) - {0}) <= 1),
    (FOUR, "<allEqual> x[1..3] </allEqual>", lambda *x: len(set(x[1:])) == 1),
    (
        FOUR,
        tag("ordered", list="x[]", operator="ge"),
        lambda *x: all(a >= b for a, b in pairwise(x)),
    ),
    (
        FOUR,
        tag("ordered", list="x[0..2]", lengths="x[3] -1", operator="lt"),
        lambda a, b, c, d: a + d < b and b - 1 < c,
    ),
    (GRID, tag("lex", list="x[0][]", list_="x[1][]", operator="gt"), lambda *x: x[:3] > x[3:]),
    (
        GRID,
        tag("lex", matrix="x[][]", operator="le"),
        lambda *x: x[:3] <= x[3:] and columns(x) == sorted(columns(x)),
    ),
    (
        FOUR,
        tag("sum", list="x[]", coeffs="2x2 -1 3", condition="(gt,9)"),
        lambda a, b, c, d: 2 * a + 2 * b - c + 3 * d > 9,
    ),
    (
        FOUR,
        tag("sum", list="x[0..1]", coeffs="x[2] 1", condition="(eq,x[3])"),
        lambda a, b, c, d: a * c + b == d,
    ),
    (FOUR, tag("sum", list="x[]", condition="(notin,2..9)"), lambda *x: not 2 <= sum(x) <= 9),
    (
        FOUR,
        tag("sum", list="gt(x[0],1) x[1]", condition="(in,{1,4})"),
        lambda *x: (x[0] > 1) + x[1] in (1, 4),
    ),
    (
        FOUR,
        tag("count", list="x[0..2]", values="0 x[3]", condition="(ne,2)"),
        lambda *x: sum(v in (0, x[3]) for v in x[:3]) != 2,
    ),
    (
        FOUR,
        tag("cardinality", list="x[0..2]", values="0 1", occurs="x[3] 1..2"),
        lambda *x: x[:3].count(0) == x[3] and x[:3].count(1) in (1, 2),
    ),
    (
        FOUR,
        '<cardinality><list>x[]</list><values closed="true">0 2</values>'
        "<occurs>1 0..4</occurs></cardinality>",
        lambda *x: sorted(x) == [0, 2, 2, 2],
    ),
    (FOUR, tag("minimum", list="x[0..2]", condition="(eq,x[3])"), lambda *x: min(x[:3]) == x[3]),
    (FOUR, tag("maximum", list="x[]", condition="(ne,2)"), lambda *x: max(x) != 2),
    (
        FOUR,
        tag("element", list="x[0..1] 2", index="x[2]", value="x[3]"),
        lambda a, b, c, d: c < 3 and (a, b, 2)[c] == d,
    ),
    (
        FOUR,
        '<element><list startIndex="1">3 1</list><index>x[0]</index>'
        "<condition>(gt,x[1])</condition></element>",
        lambda a, b, *_: a in (1, 2) and (3, 1)[a - 1] > b,
    ),
    (FOUR, tag("element", list="x[0..2]", value="x[3]"), lambda *x: x[3] in x[:3]),
    (
        FOUR,
        '<element><matrix startColIndex="1">(0,1)(2,x[3])</matrix><index>x[0..1]</index>'
        "<value>x[2]</value></element>",
        lambda a, b, c, d: a < 2 and b in (1, 2) and ((0, 1), (2, d))[a][b - 1] == c,
    ),
    (FOUR, "<channel> x[] </channel>", lambda *x: all(x[x[i]] == i for i in range(4))),
    (
        GRID,
        tag("channel", list="x[0][]", list_="x[1][]"),
        lambda *x: all((x[i] == j) == (x[3 + j] == i) for i, j in product(range(3), repeat=2)),
    ),
    (
        GRID,
        '<channel><list startIndex="1">x[0][0..1]</list><list>x[1][]</list></channel>',
        lambda *x: x[3 + x[0]] == 1 and x[3 + x[1]] == 2,
    ),
    (
        GRID,
        '<channel><list startIndex="1">x[0][0] 0</list><list>x[1][]</list></channel>',
        lambda *x: x[3 + x[0]] == 1 and x[3] == 2,
    ),
    (
        FOUR,
        '<channel><list startIndex="2">x[0..1]</list><list startIndex="1">x[2..3]</list></channel>',
        lambda *x: x in [(1, 2, 2, 3), (2, 1, 3, 2)],
    ),
    (
        '<array id="x" size="[2]">0 1</array><var id="v">0..3</var>',
        '<channel><list startIndex="1">x[]</list><value>v</value></channel>',
        lambda *x: x in [(1, 0, 1), (0, 1, 2)],
    ),
    (
        FOUR,
        tag(
            "regular",
            list="x[]",
            transitions="(a,0,a)(a,1,a)(a,1,b)(b,2,c)(c,0,c)",
            start="a",
            final="b c",
        ),
        lambda *x: any(max(x[:k]) < 2 and x[k - 1 :] == (1, 2, 0, 0)[: 5 - k] for k in range(1, 5)),
    ),
    (
        FOUR,
        tag("instantiation", list="x[0] x[2..3]", values="3 1x2"),
        lambda a, _, c, d: (a, c, d) == (3, 1, 1),
    ),
    (
        FOUR,
        "<block><block><group><intension> eq(%0,add(%...)) </intension>"
        "<args> x[0] x[1] 1 </args><args> x[3] x[0..2] </args></group></block></block>",
        lambda a, b, c, d: a == b + 1 and d == a + b + c,
    ),
    (
        FOUR,
        "<group>"
        + tag("sum", list="%...", condition="(le,%0)")
        + "<args> 2 x[1..3] </args></group>",
        lambda *x: sum(x[1:]) <= 2,
    ),
    (
        FOUR,
        "<slide><list> x[] </list><intension> ne(%0,%1) </intension></slide>",
        lambda *x: all(a != b for a, b in pairwise(x)),
    ),
    (
        FOUR,
        '<slide circular="true"><list offset="2"> x[] </list>'
        "<allDifferent> %0 %1 %2 </allDifferent></slide>",
        lambda a, b, c, d: distinct([a, b, c]) and distinct([c, d, a]),
    ),
    (
        GRID,
        '<slide><list collect="2"> x[0][] </list><list> x[1][] </list>'
        "<intension> eq(add(%0,%1),%2) </intension></slide>",
        lambda *x: x[0] + x[1] == x[3] and x[1] + x[2] == x[4],
    ),
]


@pytest.mark.parametrize(
    ("variables", "constraint", "holds"), FORMS, ids=[form[1] for form in FORMS]
)
def test_each_form_means_what_it_should(read, backend, variables, constraint, holds):
    asked = read(instance(variables, constraint))
    rows = product(*(variable.domain.to_list() for variable in asked.variables))
    assert rows_of(asked.using(backend)) == in_order(row for row in rows if holds(*row))


def test_stars_that_are_too_many_to_spell_out(read, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_EXPANDED_CELLS", 0)
    asked = read(instance(FOUR, tag("extension", list="x[]", supports="(0,*,*,*)(*,1,1,*)")))
    assert asked.count() == sum(x[0] == 0 or x[1] == x[2] == 1 for x in product(range(4), repeat=4))


def test_variables_carry_the_files_names_and_domains(read):
    asked = read(
        instance(
            '<var id="a" note="first"> 1 5..6 </var><var id="b" as="a"/>'
            '<array id="g" size="[2][2]"><domain for="g[0][]"> 7 </domain>'
            '<!-- a comment --><domain for="g[1][1]"> 8..9 </domain></array>'
            '<array id="h" size="[2]"><domain for="others"> 0 </domain></array>',
            "<allDifferent> a g[1][] </allDifferent>",
        )
    )
    assert {variable.name: labels for variable, labels in asked.domains().items()} == {
        **{"a": [1, 5, 6], "b": [1, 5, 6], "g[0][0]": [7], "g[0][1]": [7], "g[1][1]": [8, 9]},
        **{"h[0]": [0], "h[1]": [0]},
    }


@pytest.mark.parametrize(
    ("objective", "best", "value"),
    [
        ("<minimize> x[3] </minimize>", min, lambda x: x[3]),
        ("<maximize> sub(x[0],x[3]) </maximize>", max, lambda x: x[0] - x[3]),
        ('<minimize type="sum"> x[1..2] </minimize>', min, lambda x: x[1] + x[2]),
        (
            tag("maximize", 'type="sum"', list="x[0..1]", coeffs="3 -2"),
            max,
            lambda x: 3 * x[0] - 2 * x[1],
        ),
        ('<maximize type="minimum"> x[0..1] </maximize>', max, lambda x: min(x[:2])),
        ('<minimize type="maximum"> x[0..2] </minimize>', min, lambda x: max(x[:3])),
        ('<maximize type="product"> x[0..2] </maximize>', max, lambda x: prod(x[:3])),
    ],
)
def test_objectives(read, objective, best, value):
    text = instance(
        FOUR, "<allDifferent> x[] </allDifferent>", f"<objectives>{objective}</objectives>"
    )
    rows = [x for x in product(range(4), repeat=4) if all(a != b for a, b in combinations(x, 2))]
    assert read(text).optimize().value == best(map(value, rows))


def test_equal_tables_share_their_facts(read):
    tables = (tag("extension", list=f"x[{at}] x[3]", supports="(0,1)(2,3)") for at in range(3))
    assert (
        len({table.facts for table in read(instance(FOUR, "".join(tables))).model().constraints})
        == 1
    )
