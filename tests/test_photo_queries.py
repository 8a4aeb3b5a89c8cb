"""Queries return what a plain scan of the detections returns."""

import operator
import random
from collections import Counter
from contextlib import suppress
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from painted import KINDS, Reader, paint, stems

from retrieval import Index, QueryError
from retrieval.language import MOST_DEPTH, MOST_NAMES
from retrieval.measure import measure_queries, paper_queries
from solver import _, query, variables

SIGNS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
RELATIONS = {
    "touching": lambda a, b: abs(a[1] - b[1]) <= 10 and abs(a[2] - b[2]) <= 10,
    "left_of": lambda a, b: a[1] < b[1],
    "right_of": lambda a, b: a[1] > b[1],
    "above": lambda a, b: a[2] < b[2],
    "below": lambda a, b: a[2] > b[2],
}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """An index, and for each photo its objects and the kinds that it was examined for."""
    folder, draw, photos = tmp_path_factory.mktemp("collection"), random.Random(0), {}
    with Index(folder / "photos.db") as index:
        for part, kinds in (("all", KINDS), ("some", KINDS[:3])):
            for number in range(60):
                objects = [
                    (draw.choice(kinds), 5 * draw.randrange(8), 5 * draw.randrange(8))
                    for _ in range(draw.randrange(6))
                ]
                photos[paint(folder / part / f"{part}{number}.png", *objects).stem] = (
                    objects,
                    set(kinds),
                )
            (folder / part / "broken.jpg").write_text("no picture")
            index.update(folder / part, Reader(kinds))
        yield index, photos


def spelled(kind, draw):
    word = draw.choice([kind, kind.upper()])
    return (
        word if kind in KINDS[:2] and draw.random() < 0.8 else '"' + word.replace('"', '""') + '"'
    )


def random_query(draw, depth, used):
    """Its text, how tightly that binds, and a test of a photo's objects."""
    if depth and draw.random() < 0.75:
        binding = draw.randrange(3)
        parts = [
            random_query(draw, depth - 1, used)
            for _ in range(1 if binding == 2 else draw.randint(2, 3))
        ]
        texts = [text if tightness >= binding else f"({text})" for text, tightness, _ in parts]
        if binding == 2:
            return (
                draw.choice(["!", "not ", "NOT "]) + texts[0],
                2,
                lambda objects: not parts[0][2](objects),
            )
        sign, join = [
            (draw.choice(["|", " or ", " || "]), any),
            (draw.choice(["&", " AND "]), all),
        ][binding]
        return (
            sign.join(texts),
            binding,
            lambda objects: join(test(objects) for _, _, test in parts),
        )
    first, second = draw.choices(KINDS, [4, 4, 4, 1, 1], k=2)
    one, other = spelled(first, draw), spelled(second, draw)
    sign, number, relation = (
        draw.choice(list(SIGNS)),
        draw.randrange(3),
        draw.choice(list(RELATIONS)),
    )

    def count(objects):
        return sum(kind == first for kind, _, _ in objects)

    def related(objects):
        return any(
            (a[0], b[0]) == (first, second) and RELATIONS[relation](a, b)
            for a, b in permutations(objects, 2)
        )

    text, test, kinds = draw.choice(
        [
            (one, count, [first]),
            (f"{one}=1", count, [first]),
            (f"{one} = 0", lambda objects: not count(objects), [first]),
            (f"{one}>={number}", lambda objects: count(objects) >= number, [first]),
            (
                f"Count({one}){sign}{number}",
                lambda objects: SIGNS[sign](count(objects), number),
                [first],
            ),
            (f"only {one}", lambda objects: {each[0] for each in objects} == {first}, [first]),
            (
                f"only({one}, {other})",
                lambda objects: {each[0] for each in objects} == {first, second},
                [first, second],
            ),
            ("nothing", lambda objects: not objects, []),
            (f"{one} {relation} {other}", related, [first, second]),
            (f"{relation.upper()}({one},{other})", related, [first, second]),
        ]
    )
    used.update(kinds)
    return text, 2, test


@pytest.mark.parametrize("seed", range(300))
def test_random_queries_match_a_scan(collection, seed):
    index, photos = collection
    used = set()
    text, _, test = random_query(random.Random(seed), seed % 4, used)
    judged = {stem: objects for stem, (objects, known) in photos.items() if used <= known}
    matches = index.search(text)
    assert stems(matches) == sorted(stem for stem, objects in judged.items() if test(objects))
    assert (index.count(text), matches.unjudged) == (len(matches), len(photos) + 2 - len(judged))


@pytest.fixture
def few(tmp_path):
    for name, objects in {"A": ["star"], "B": ["star", "ring"], "C": []}.items():
        paint(tmp_path / "photos" / f"{name}.png", *objects)
    (tmp_path / "photos" / "D.png").write_bytes(b"")
    with Index(tmp_path / "photos.db") as index:
        index.update(tmp_path / "photos", Reader())
        yield index


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("star and not ring", "A"),
        ("not star", "C"),
        ("only star", "A"),
        ("nothing", "C"),
        ("ring=0", "AC"),
        ("ring | star & !ring & !star", "B"),
        ("“hex nut”!=1", "ABC"),
    ],
)
def test_negation_and_the_unreadable(few, text, expected):
    assert "".join(stems(few.search(text))) == expected


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", 1, "expected an object's name, but the query ends"),
        ("star &", 7, "an object's name"),
        ("star & & ring", 8, "found '&'"),
        ("(star | ring", 13, r"\)"),
        ("star=", 6, "a whole number"),
        ("star>=1.5", 7, "a whole number"),
        ("ring & 2 star", 10, r"write count\(name\)=2"),
        ("hex nut", 5, "needs quotes"),
        ("star; DROP TABLE photos", 5, "found ';'"),
        ("star\n& $", 8, "found '\\$'"),
        ("ring & star=2", 13, r"count\(star\)=2"),
        ("ring & stra", 8, "no object 'stra'; did you mean 'star'"),
        ("star touchingring", 6, "a relation such as"),
        ("'star", 1, "closing quote"),
        ("zzz", 1, "the index knows"),
        ("notring", 1, "did you mean 'ring'"),
    ],
)
def test_mistakes_point_at_their_column(few, text, column, message):
    with pytest.raises(QueryError, match=f"column {column}: .*{message}"):
        few.search(text)


def test_only_with_and_gets_a_hint(few, caplog):
    assert few.search("only star and ring") == []
    assert "only a, b" in caplog.text


def test_limits(few):
    deepest = "star left_of ring"
    for level in range(MOST_DEPTH):
        deepest = f"ring {'&|'[level % 2]} ({deepest})"
    assert stems(few.search(deepest)) == stems(few.search("|".join(["ring"] * MOST_NAMES))) == ["B"]
    assert stems(few.search("(" * 2000 + "ring" + ")" * 2000)) == ["B"]
    for text in (
        f"!({deepest})",
        "|".join(["ring"] * (MOST_NAMES + 1)),
        "|".join(["nothing"] * 1500),
        "!" * 5000 + "ring",
        " " * 10**6,
    ):
        with pytest.raises(QueryError, match="at most"):
            few.search(text)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*"()!&|=<,'\" 12", "star", "only", "count", "above", "not"])
        | st.text(max_size=2)
    )
)
def test_any_text_gives_photos_or_a_query_error(collection, pieces):
    with suppress(QueryError):
        assert set(stems(collection[0].search("".join(pieces)))) <= collection[1].keys()


def test_the_best_come_first(tmp_path):
    scenes = {
        "faint": [("star", 10, 0), ("ring", 250, 0)],
        "sure": [("star", 200, 0)],
        "fair": [("star", 5, 0), ("star", 90, 0)],
    }
    for name, objects in scenes.items():
        paint(tmp_path / "photos" / f"{name}.png", *objects)
    with Index(tmp_path / "photos.db") as index:
        index.update(tmp_path / "photos", Reader())
        orders = [
            [photo.path.stem for photo in index.search(text)] for text in ("star", "star | ring")
        ]
    assert orders == [["sure", "fair", "faint"], ["faint", "sure", "fair"]]


def test_relations_for_the_solver(collection):
    index, photos = collection
    counts = [(photo.rsplit("/")[-1][:-4], *rest) for photo, *rest in index.counts()]
    assert sorted(counts) == sorted(
        (stem, kind, Counter(each[0] for each in objects)[kind])
        for stem, (objects, known) in photos.items()
        for kind in known
    )
    photo, left, right = variables("photo left right")
    found = index.detections()
    in_order = query(
        found(photo, _, "star", left, _, _, _, _),
        found(photo, _, "ring", right, _, _, _, _),
        left < right,
    )
    assert {answer[photo] for answer in in_order} == {
        str(each.path) for each in index.search("star left_of ring")
    }


def test_the_papers_queries_mean_what_the_language_does(collection):
    index, photos = collection
    queries = list(paper_queries(5))
    assert len(set(queries)) == len(list(paper_queries(9))) == 1562
    complete = {stem: objects for stem, (objects, known) in photos.items() if len(known) == 5}
    presence = np.array(
        [[kind in [each[0] for each in objects] for kind in KINDS] for objects in complete.values()]
    )
    for each in queries[::13]:
        terms = [
            f"{spelled(KINDS[kind], random.Random(0))}={int(wanted)}"
            for kind, wanted in zip(each.objects, each.present, strict=True)
        ]
        text = "".join(map("".join, zip(terms, [*each.operators, ""], strict=True)))
        assert sorted(np.array(list(complete))[each.answers(presence)]) == [
            stem for stem in stems(index.search(text)) if stem in complete
        ]


def test_the_papers_measure():
    measure = measure_queries(["a"], [({"a"}, {"a"}), ({"a"}, set()), (set(), set())])
    assert (measure.queries, measure.detected.precision, measure.detected.recall) == (2, 0.75, 0.75)
    assert (measure.return_everything.precision, measure.detect_nothing.empty) == (0.5, 1)
