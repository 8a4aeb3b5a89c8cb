"""Whatever a file holds, reading it as XCSP3 gives a query or a ValueError."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_xcsp3 import FORMS, instance

from solver import read_xcsp3

OBJECTIVE = '<objectives><minimize type="sum"><list> 1 2 </list></minimize></objectives>'
DOCUMENTS = [
    re.findall(r"<[^>]*>|[\w%.]+|.|\n", instance(variables, constraint, OBJECTIVE))
    for variables, constraint, _holds in FORMS
]
# Tags stay as they are, since nearly every change to one only makes the XML malformed.
WORDS = sorted({word for words in DOCUMENTS for word in words if word[0] != "<"})
WORDS += ["", "3..1", "0x0", "-", str(2**61), str(2**64), "٣", "²", "%9", "{}", "set()", "x[]"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzzed")

    def read(content, name="model.xml"):
        (folder / name).write_bytes(content)
        try:
            asked = read_xcsp3(folder / name)
        except ValueError as error:
            assert str(error).startswith(str(folder / name))  # noqa: PT017
        else:
            with suppress(OverflowError):
                assert len(asked.model().domains) >= len(asked.variables)

    return read


@settings(max_examples=500)
@given(st.sampled_from(DOCUMENTS), st.data())
def test_a_document_with_other_words(read, document, data):
    words = list(document)
    places = [at for at, word in enumerate(words) if word[0] != "<"]
    for place in data.draw(st.lists(st.sampled_from(places), min_size=1, max_size=3)):
        words[place] = data.draw(st.sampled_from(WORDS))
    read("".join(words).encode())


@settings(max_examples=300)
@given(st.sampled_from(DOCUMENTS), st.data())
def test_a_document_with_an_element_emptied_dropped_or_repeated(read, document, data):
    text = "".join(document)
    element = data.draw(st.sampled_from(list(re.finditer(r"(<\w[^>]*>)[^<]*(</\w+>)", text))))
    other = data.draw(st.sampled_from(["", element[0] * 2, element[1] + element[2]]))
    read((text[: element.start()] + other + text[element.end() :]).encode())


@settings(max_examples=200)
@given(st.sampled_from(DOCUMENTS), st.binary(max_size=40), st.integers(0, 300), st.booleans())
def test_any_bytes(read, document, noise, place, as_compressed):
    content = "".join(document).encode()
    for each in (noise, content[:place] + noise[:3] + content[place + 1 :]):
        read(each, "model.xml.xz" if as_compressed else "model.xml")
