"""A CSV file reads the same however it was saved."""

import pytest

from solver import Relation, _, query, variables

CLEAN = "origin,to,price\nrome,oslo,120\nrome,são paulo,640\noslo,rome,-5\n"
ROWS = [("oslo", "rome", -5), ("rome", "oslo", 120), ("rome", "são paulo", 640)]


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "flights.csv").write_bytes(text.encode(saved_as))
        return Relation.from_csv(tmp_path / "flights.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", " ; ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", ",\n", "\n,,\n \n")),
        "\ufeff" + CLEAN.replace(",", ";"),
        "Fares for May\n\n" + CLEAN,
        "Fares, in euros;;\n" + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("rome", '"rome"').replace("price", "PRICE").rstrip(),
    ],
)
@pytest.mark.parametrize("types", [None, {"price": int}])
def test_the_same_rows(read, text, types):
    flights = read(text, types=types)
    assert (flights.name, sorted(flights)) == ("flights", ROWS)


def test_a_column_is_int_only_if_every_cell_round_trips(read):
    assert sorted(read("a,b,c,d\n007,1,+1,1.5\n8,2,2,2\n")) == [
        ("007", 1, "+1", "1.5"),
        ("8", 2, "2", "2"),
    ]
    assert sorted(read("a,b\n007,1\n", types={"a": int, "b": str})) == [(7, "1")]


def test_one_column_and_quoted_separators(read):
    assert sorted(read('city\noslo\n"rome, italy"\n')) == [("oslo",), ("rome, italy",)]
    assert sorted(read("a;b\n1,5;x\n2,5;y\n")) == [("1,5", "x"), ("2,5", "y")]


def test_headers_and_encodings_can_be_stated(read):
    assert sorted(read("1,2\n3,4\n", header=False)) == [(1, 2), (3, 4)]
    assert sorted(read(CLEAN, "cp1252", encoding="cp1252")) == ROWS
    assert (len(read("a,b\n")), read("a,b\n").arity, len(read(""))) == (0, 2, 0)


def test_text_read_from_a_file_is_not_compared_with_a_number(read):
    (code,) = variables("code")
    part = read("code,n\n007,1\n")
    for goal in (part(code, _) & (code == 7), part(7, _), part(code, _) & part(_, code)):
        with pytest.raises(TypeError, match="compares text with a number"):
            query(goal).first()
    assert query(part("007", code)).count() == 1


@pytest.mark.parametrize("cells", ["9.5 10.5", "$9 $10", "-1.5 -2.5", "9 10 11 n/a", "9 1\xa0000"])
def test_numbers_left_as_text_are_not_ordered_as_text(read, cells):
    low, high = variables("low high")
    text = "\n".join(["price", *cells.split(" ")])
    price = read(text)
    for order in (low < high, low >= "10"):
        with pytest.raises(TypeError, match=r"order the column price as text.*'price': float"):
            query(price(low), price(high), order).count()
    assert query(price(low), price(high), low == high).count() == len(price)
    price = read(text, types={"price": str})
    assert query(price(low), price(high), low < high).first()


@pytest.mark.parametrize("cells", ["007 120", "2024-01-09 2024-10-01", "A10 B9", "1.25 3.50"])
def test_text_in_its_natural_order_is_ordered(read, cells):
    (low, high), code = variables("low high"), read("\n".join(["code", *cells.split()]))
    assert list(query(code(low), code(high), low < high).first().values()) == cells.split()


def test_integers_of_any_size_keep_their_value(read):
    for number in (2**61, 2**61 + 1, 2**63, -(2**63), -(10**30)):
        assert set(read(f"n\n1\n{number}\n")) == {(1,), (number,)}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + "\nlima,rome\n", {}, "line 6 has 2 cells, and most have 3"),
        (CLEAN + "lima,rome,5,6\n", {}, "line 5 has 4 cells"),
        (CLEAN + "lima,rome,free\n", {"types": {"price": int}}, "line 5: price is 'free'"),
        (CLEAN, {"types": {"cost": int}}, "no column 'cost'; it has origin, to, price"),
        ("rome,oslo,120\noslo,rome,5\n", {}, "header=False"),
        (CLEAN.replace("price", "price\n,,EUR"), {}, "line 2 looks like a second header"),
        (CLEAN + "Total,,755\n", {}, "line 5 looks like a row of totals"),
        ("a,b;c\n1,2;3\n", {}, "pass separator="),
        (CLEAN + '"lima,rome,5\n', {}, "unexpected end"),
        (CLEAN, {"saved_as": "cp1252"}, "encoding="),
        (CLEAN, {"saved_as": "utf-16"}, "encoding="),
    ],
)
def test_a_bad_or_ambiguous_file_names_the_cause(read, text, options, message):
    with pytest.raises(ValueError, match=f"flights.csv.*{message}"):
        read(text, **options)
