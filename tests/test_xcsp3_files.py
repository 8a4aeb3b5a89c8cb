"""XCSP3 files as they are saved, and those that are refused."""

import lzma

import pytest
from xcsp3_texts import FOUR, instance, tag

from solver.xcsp3 import document


def test_compressed_and_differently_saved_files(read):
    text = instance(FOUR, "<allDifferent> x[] </allDifferent>")
    for content, name in [
        (lzma.compress(text.encode()), "a.xml.XZ"),
        (lzma.compress(text.encode(), lzma.FORMAT_ALONE), "a.xml.lzma"),
        (text.replace("\n", "\r\n").encode("utf-8-sig"), "a.xml"),
        (text.encode("utf-16"), "a.xml"),
    ]:
        assert read(content, name).count() == 24
    with pytest.raises(ValueError, match="cut short"):
        read(lzma.compress(text.encode())[:-20], "a.xml.xz")


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        (tag("cumulative", origins="x[]"), "<cumulative> is not supported"),
        (tag("nValues", list="x[]", condition="(eq,2)"), "<nValues> is not supported"),
        ('<allDifferent reifiedBy="x[0]"> x[] </allDifferent>', "reifiedBy"),
        (tag("minimum", list="x[]", index="x[0]", condition="(eq,1)"), "<index> inside <minimum>"),
        (
            '<element><list>x[]</list><index rank="first">x[0]</index><value>1</value></element>',
            "rank first",
        ),
        ("<intension> card(x[0]) </intension>", "operator card"),
        ("<intension> eq(x[0],) </intension>", "out of place"),
        ("<intension> eq(x[0] x[1]) </intension>", "out of place"),
        ("<intension> eq(x[0],1 </intension>", "not one whole expression"),
        ("<intension> sub(1,2,3) </intension>", "takes 2 operands"),
        ("<intension> eq(y,1) </intension>", "y is not a declared variable"),
        ("<intension> eq(%0,1) </intension>", "takes 1 arguments"),
        ("<intension>" + "neg(" * 500 + "1" + ")" * 500 + "</intension>", "nest at most"),
        ("<block>" * 200 + "</block>" * 200, "nest at most"),
        ("<allDifferent> x[2..4] </allDifferent>", "outside its array"),
        ("<allDifferent> x[][] </allDifferent>", "1 dimensions"),
        ("<allDifferent> x[0] <list> x[] </list></allDifferent>", "stray text"),
        (tag("sum", list="x[]", coeffs="1 2", condition="(eq,1)"), "needs 4 items"),
        (tag("sum", list="x[]", coeffs="1x99999999999", condition="(eq,1)"), "at most"),
        (tag("allDifferent", list="x[]", except_="0..99999999999"), "at most"),
        (tag("regular", list="x[]", transitions="(a,0..99999999999,a)"), "at most"),
        (tag("count", list="0x4000", values="0x4000", condition="(eq,1)"), "at most"),
        (tag("allEqual", list="0x5000", except_="1"), "at most"),
        ("<channel> 0x2000 </channel>", "at most"),
        ('<slide><list collect="4000">0x8000</list><allEqual>%...</allEqual></slide>', "at most"),
        (tag("sum", list="x[]"), "needs one <condition>"),
        *(
            (tag("extension", list="x[0..1]", supports=rows), "each tuple")
            for rows in [
                "(0,1,2)(3)",
                "(0,)(1 2,3)",
                "(0,a)",
                "(0,1)2(3,4)",
                "(0,1-2)",
                "(0,1*)",
                f"(0,{10**30})",
            ]
        ),
        ("<sum>", "malformed XML"),
    ],
)
def test_anything_else_is_refused_with_its_line(read, constraint, message):
    with pytest.raises(ValueError, match=f"model.xml: line 4: .*{message}"):
        read(instance(FOUR, constraint))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "malformed XML"),
        ("<html/>", "starts with <instance"),
        (instance(FOUR, "").replace('"CSP"', '"WCSP"'), "type WCSP"),
        (instance('<var id="s" type="symbolic"> a </var>', ""), "type symbolic"),
        (instance('<var id="v"> 0..+infinity </var>', ""), "finite range"),
        (instance(FOUR * 2, ""), "an id of its own"),
        (instance('<array id="x" size="[99999][99999]"> 0 </array>', ""), "2,000,000 variables"),
        (
            instance(FOUR, "", "<objectives>" + "<minimize>1</minimize>" * 2 + "</objectives>"),
            "more than one",
        ),
    ],
)
def test_bad_instances_are_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_entities_are_not_expanded(read, tmp_path):
    (tmp_path / "other.txt").write_text("0..9")
    for entity in ('"0..9"', f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"'):
        with pytest.raises(ValueError, match="entities are not expanded"):
            read(
                f"<!DOCTYPE instance [<!ENTITY d {entity}>]>"
                + instance('<var id="v">&d;</var>', "")
            )


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(document, "MOST_BYTES", 2**20)
    with pytest.raises(ValueError, match="over 1 MiB"):
        read(lzma.compress(b" " * 2**21), "a.xml.xz")
