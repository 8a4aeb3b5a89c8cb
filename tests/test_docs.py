"""The manual's code and the examples run, and say what they claim."""

import doctest
import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest
import typer

from pixlog.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
EXAMPLE_OUTPUTS = {
    "check_digit.py": r"readings\n.*9780306406157",
    "hidden_line.py": r"(?s)reads: the quick\n.*#.*reads: brown fox",
    "compare_backends.py": r"(?s)cpsat +sat +8 .*agree.*generate-and-test +sat +1 .*agree",
    "configurator.py": r"(?s)price += 880.*cannot all hold:\n  fits.*brakes == 'rim'",
    "crossword.py": "fillings: 4",
    "family.py": r"(?s)flo: di, ed\n.*gus: ann, bob, di\n.*children: flo, gus\n.*True",
    "kits.py": r"\A0006.jpg lacks 1\n\Z",
    "queens.py": "solutions: 92",
    "sudoku.py": r"(?s)\[\[2 3 8 6 1 5 9 4 7\].*solutions: 1",
    "trips.py": "lima from 675\nmadrid from 95\noslo from 120\nparis from 80",
    "zebra.py": "japanese resident owns the zebra.\nThe norwegian resident drinks water",
    "paper_experiment.py": r"(?s)c +2 +2\nn\(T\) +\d+ +77\nn\(R\) +\d+ +432.*recalled as roof\n",
}


@pytest.mark.parametrize("page", [name for name, text in TEXTS.items() if "```pycon" in text])
def test_sessions_in_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", TEXTS[page], re.DOTALL))
    test = doctest.DocTestParser().get_doctest(session, {}, page, page, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize(
    "module",
    ["solver.language.relations", "solver.association.memory", "vision.associative_memory"],
)
def test_sessions_in_docstrings(module):
    results = doctest.testmod(import_module(module))
    assert results.attempted > results.failed == 0


@pytest.mark.parametrize("example", sorted(path.name for path in ROOT.glob("examples/*.py")))
def test_examples(example, capsys):
    runpy.run_path(str(ROOT / "examples" / example), run_name="__main__")
    assert re.search(EXAMPLE_OUTPUTS[example], capsys.readouterr().out)


def test_every_command_and_option_is_in_the_manual():
    for name, command in typer.main.get_command(app).commands.items():
        assert f"pixlog {name}" in TEXTS["commands.md"]
        options = [word for part in command.params for word in part.opts if word.startswith("-")]
        assert [option for option in options if option not in TEXTS["commands.md"]] == []


def test_links_lead_somewhere():
    for page in PAGES:
        targets = re.findall(r"\]\(([\w./-]+)[#)]", TEXTS[page.name])
        assert [target for target in targets if not (page.parent / target).exists()] == []
