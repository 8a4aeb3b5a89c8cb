"""Whatever a model file or a query holds, it gives a result or our own error."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapes import item, photo

from retrieval import Index, QueryError
from vision import ModelError, Recognizer, StoredModel

FIXTURES = Path(__file__).parent / "fixtures"
MODELS = st.sampled_from(sorted(FIXTURES.glob("*.model")))
SCENE = photo(item("ring", 50 + 50j), size=(100, 100))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
NAMES = st.sampled_from(["L", "ring", "'étoile'", "“ring”", "rnig", "only"])
QUERIES = st.recursive(
    NAMES
    | st.builds("count({}){}{}".format, NAMES, st.sampled_from(["=", "<", "!="]), st.integers())
    | st.builds("{} {} {}".format, NAMES, st.sampled_from(["touching", "above", ","]), NAMES),
    lambda inner: (
        st.builds("!{}".format, inner)
        | st.builds("only {}".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from(["&", "or"]), inner)
    ),
)


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "changed.model"


def assert_refused_or_usable(path):
    with suppress(ModelError):
        stored, recognizer = StoredModel(path), Recognizer.load(path)
        assert stored.names == [lesson.name for lesson in recognizer.lessons()]
        assert {each.name for each in recognizer.detect(SCENE)} <= set(stored.names)


def spliced(whole, pieces, data):
    start = data.draw(st.integers(0, len(whole)))
    return whole[:start] + data.draw(pieces) + whole[start + data.draw(st.integers(0, 8)) :]


def with_a_changed_value(tree, data):
    if not (isinstance(tree, dict | list) and tree and data.draw(st.integers(0, 9)) < 9):
        return data.draw(JSON)
    key = data.draw(st.sampled_from(list(tree) if isinstance(tree, dict) else range(len(tree))))
    tree[key] = with_a_changed_value(tree[key], data)
    return tree


def write_changed(model, changed, name, change):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(changed, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))


@given(MODELS, st.data())
def test_a_model_with_changed_bytes(changed, model, data):
    changed.write_bytes(spliced(model.read_bytes(), st.binary(max_size=8), data))
    assert_refused_or_usable(changed)


@given(MODELS, st.data())
def test_a_model_with_a_changed_header(changed, model, data):
    def change(text):
        return json.dumps(with_a_changed_value(json.loads(text), data))

    write_changed(model, changed, "header.json", change)
    assert_refused_or_usable(changed)


@given(MODELS, st.data())
def test_a_model_with_changed_bytes_in_an_array(changed, model, data):
    def change(content):
        start, piece = data.draw(st.integers(0, 150)), data.draw(st.binary(min_size=1, max_size=4))
        return content[:start] + piece + content[start + len(piece) :]

    with zipfile.ZipFile(model) as archive:
        write_changed(model, changed, data.draw(st.sampled_from(archive.namelist())), change)
    assert_refused_or_usable(changed)


@settings(max_examples=300)
@given(QUERIES, st.data())
def test_a_query_with_a_slip(query, data):
    text = spliced(query, st.text(st.characters(), max_size=2), data)
    with Index(FIXTURES / "schema-1.db") as index, suppress(QueryError):
        assert len(index.search(text)) + index.count(f"!({text})") == 4
