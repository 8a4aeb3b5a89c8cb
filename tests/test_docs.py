"""The manual's code and the examples run, and say what they claim."""

import doctest
import json
import re
import runpy
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest
import typer

import solver
from pixlog.cli import main
from pixlog.commands import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
EXAMPLE_OUTPUTS = {
    "check_digit.py": r"readings\n.*9780306406157",
    "hidden_line.py": r"(?s)reads: the quick\n.*#.*reads: brown fox",
    "compare_backends.py": r"(?s)cpsat +sat +8 .*agree.*generate-and-test +sat +1 .*agree",
    "configurator.py": r"(?s)price += 880.*cannot all hold:\n  fits.*brakes == 'rim'",
    "crossword.py": "fillings: 4",
    "family.py": r"(?s)flo: di, ed\n.*gus: ann, bob, di\n.*children: flo, gus\n.*True",
    "kits.py": r"\A0006.jpg lacks 1\n\Z",
    "queens.py": "solutions: 92",
    "sample_files.py": "letters, scenes, teach, torn.png, truth.csv",
    "sudoku.py": r"(?s)\[\[2 3 8 6 1 5 9 4 7\].*solutions: 1",
    "trips.py": "lima from 675\nmadrid from 95\noslo from 120\nparis from 80",
    "zebra.py": "japanese resident owns the zebra.\nThe norwegian resident drinks water",
    "paper_experiment.py": r"(?s)c +2 +2\nn\(T\) +\d+ +77\nn\(R\) +\d+ +432.*recalled as roof\n",
}

every_page = pytest.mark.parametrize("page", PAGES, ids=list(TEXTS))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")


def blocks(name, language):
    return [code for marked, code in FENCE.findall(TEXTS[name]) if marked == language]


def pages_with(language):
    return [name for name in TEXTS if blocks(name, language)]


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def words_in_code(text):
    return set(re.findall(r"`(\w+)`", text))


@pytest.mark.parametrize("name", pages_with("pycon"))
def test_python_sessions(name):
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(name, "pycon")), {}, name, name, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("name", sorted({*pages_with("console"), *pages_with("python")}))
def test_shell_sessions(name, capsys):
    """A python block is a file, named in its first line, that the page's commands use."""
    session = "".join(blocks(name, "console"))
    for code in blocks(name, "python"):
        file = code.splitlines()[0].removeprefix("# ")
        assert file in session
        Path(file).write_text(code, encoding="utf-8")
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, expected = step.split("\n", 1)
        program, *arguments = shlex.split(command)
        if program == "python":
            runpy.run_path(*arguments, run_name="__main__")
        else:
            assert (program, main(arguments)) == ("pixlog", 0)
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize(
    "module",
    ["solver.language.relations", "solver.association.memory", "vision.associative_memory"],
)
def test_sessions_in_docstrings(module):
    results = doctest.testmod(import_module(module))
    assert results.attempted > results.failed == 0


@pytest.mark.parametrize("example", sorted(path.name for path in ROOT.glob("examples/*.py")))
def test_examples(example, capsys):
    runpy.run_path(f"examples/{example}", run_name="__main__")
    assert re.search(EXAMPLE_OUTPUTS[example], capsys.readouterr().out)


def test_the_forms_for_porting_run():
    x, y, i = solver.variables("x y i", range(1, 4))
    names = {"x": x, "y": y, "i": i, "xs": solver.Var.array("xs", 3, range(5))}
    names |= {"p": x < y, "q": y < i, "puzzle": solver.query(x < y), **vars(solver)}
    cells = re.findall(r"^\| .* \| (`.*`) \|$", TEXTS["porting.md"], re.MULTILINE)
    sources = re.findall("`(.*?)`", "".join(cells).replace(r"\|", "|"))
    forms = [eval(source, names) for source in sources]
    goals = [form for form in forms if isinstance(form, solver.Goal)]
    assert goals
    assert [goal for goal in goals if solver.query(goal).first() is None] == []


def test_every_command_and_option_is_in_the_manual():
    for name, command in typer.main.get_command(app).commands.items():
        assert f"pixlog {name}" in TEXTS["commands.md"]
        options = [word for part in command.params for word in part.opts if word.startswith("-")]
        assert [option for option in options if option not in TEXTS["commands.md"]] == []


@pytest.mark.parametrize("command", ["solve", "compare", "detect", "evaluate"])
def test_every_json_key_is_in_the_manual(command, rendered, hardware_recognizer, capsys):
    hardware_recognizer.save("parts.model")
    arguments = {
        "solve": ["examples/zebra.py", "--count"],
        "compare": ["examples/zebra.py", "--backend", "native"],
        "detect": ["parts.model", rendered / "scenes" / "0000.jpg"],
        "evaluate": ["parts.model", rendered / "scenes", rendered / "truth.csv"],
    }
    assert main([command, *map(str, arguments[command]), "--json"]) == 0
    keys = set()
    json.loads(capsys.readouterr().out, object_hook=keys.update)
    section = TEXTS["formats.md"].split(f"### {command}")[1].split("###")[0]
    assert keys - set(hardware_recognizer.names) <= words_in_code(section)


def test_every_table_of_the_index_is_in_the_manual():
    schema = (ROOT / "retrieval" / "schema.sql").read_text(encoding="utf-8")
    assert set(re.findall(r"CREATE TABLE (\w+)", schema)) <= words_in_code(TEXTS["formats.md"])


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@every_page
def test_named_paths_exist(page):
    folders = r"\.ci|benchmarks|docs|examples|pixlog|pixlog_jit|retrieval|solver|tests|vision"
    paths = re.findall(rf"[` ]((?:{folders})/[\w./-]*)(?<!\.)", TEXTS[page.name])
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    assert [name for name in TEXTS if f"{name})" not in TEXTS["README.md"]] == ["README.md"]
