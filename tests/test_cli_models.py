"""`pixlog solve` and `pixlog compare`."""

import csv
import json
from itertools import islice
from pathlib import Path
from runpy import run_path

import pytest

from pixlog.cli import main

FILES = {
    "pairs.py": """from solver import *
def model(n, gap=1):
    print("building")
    x, y = variables("x y", range(n))
    return query(x + gap == y)
""",
    "grid.py": """from solver import *
cell = Var.array("cell", (2, 2), ["red", "blue"])
QUERY = query([all_different(line) for line in (*cell, *cell.T)])
""",
    "best.xml": """<instance format="XCSP3" type="COP">
<variables><array id="x" size="[2]"> 0..5 </array></variables>
<constraints><intension> lt(x[0],x[1]) </intension></constraints>
<objectives><maximize> x[0] </maximize></objectives></instance>""",
    "listed.py": "from solver import *\nmodel = lambda values, word: query(Var(word, values))",
    "odd.py": """from solver import *
QUERY = query(Var("100%s", ["%d", 'é"\\n', (1, 2), None]), Var.array("v", 2, [5, 2**60]))
""",
    "ground.py": "from solver import *\nQUERY = query()",
    "endless.py": "from solver import *\nQUERY = query(Var.array('v', 40, range(9)))",
    "typo.py": "from solver import *\nx = Var('x', range(3))\nQUERY = query(1 < x < 2)",
    "syntax.py": "\nQUERY = (",
    "nothing.py": "",
    "unbounded.py": "from solver import *\nQUERY = query(Var('n') > 1)",
    "broken.xml": "<instance>\n<variables>\n</instance>",
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    for name, text in FILES.items():
        Path(name).write_text(text)
    return lambda command: (main(command.split()), *capsys.readouterr())


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grid.py --backend dfs", "cell[0] =  red blue\ncell[1] = blue  red\n"),
        ("grid.py --count", "2\n"),
        ("pairs.py --param n=3 --all", "x = 0, y = 1\nx = 1, y = 2\n"),
        (
            "pairs.py --param n=9 --limit 2 --backend native:values=down",
            "x = 7, y = 8\nx = 6, y = 7\n",
        ),
        ("pairs.py --param n=3 --param gap=5", "There is no answer.\n"),
        ("pairs.py --param n=1 --all", "There is no answer.\n"),
        ("listed.py --param values=[3,4] --param word=ab --all", "ab = 3\nab = 4\n"),
        (
            "grid.py --limit 2 --backend dfs",
            "cell[0] = red blue, cell[1] = blue red\ncell[0] = blue red, cell[1] = red blue\n",
        ),
        ("ground.py --all", "yes\n"),
        ("best.xml", "x = 4 5\nObjective 4: optimal.\n"),
    ],
)
def test_solve_prints_answers(run, command, output):
    assert run(f"solve {command}")[:2] == (0, output)


@pytest.mark.parametrize(
    ("command", "status", "objective", "count", "answers"),
    [
        ("best.xml", "optimal", 4, None, [{"x[0]": 4, "x[1]": 5}]),
        ("best.xml --count", "sat", None, 15, []),
        ("pairs.py --param n=2 --all", "sat", None, 1, [{"x": 0, "y": 1}]),
        ("pairs.py --param n=1", "unsat", None, 0, []),
        ("endless.py --count --timeout 0.05", "timeout", None, None, []),
    ],
)
def test_solve_prints_json(run, command, status, objective, count, answers):
    code, out, _ = run(f"solve {command} --json")
    assert code == (status == "timeout")
    assert json.loads(out) == {
        "status": status,
        "objective": objective,
        "count": count,
        "answers": answers,
    }


@pytest.mark.parametrize(
    ("file", "limit"), [("odd.py", 99), ("odd.py", 3), ("ground.py", 2), ("endless.py", 3000)]
)
def test_many_answers_are_printed_as_the_query_gives_them(run, file, limit):
    expected = list(map(dict, islice(run_path(file)["QUERY"].using("native"), limit)))
    command = f"solve {file} --limit {limit} --backend native"
    report = json.loads(run(f"{command} --json")[1])
    assert report["answers"] == json.loads(json.dumps(expected))
    assert report["count"] == (len(expected) if len(expected) < limit else None)
    lines = run(command)[1].splitlines()
    assert len(lines) == len(set(lines)) == len(expected)


@pytest.mark.parametrize("option", ["--count", "--all"])
def test_a_timeout_is_neither_a_count_nor_no_answer(run, option):
    code, out, err = run(f"solve endless.py {option} --timeout 0")
    assert (code, out, "Timed out" in err) == (1, "", True)


def test_compare_runs_a_family_of_sizes(run):
    code, out, _ = run(
        "compare pairs.py best.xml --param n=2..3 --count --backend native --backend dfs --json"
    )
    assert code == 0
    assert [(row["parameters"], row["backend"], row["count"]) for row in json.loads(out)] == [
        (words, backend, count)
        for words, count in [("n=2", 1), ("n=3", 2), ("", 15)]
        for backend in ("native", "dfs")
    ]


def test_compare_prints_a_table_that_fits(run):
    code, out, _ = run("compare best.xml")
    assert (code, out.count("optimal 4"), max(map(len, out.splitlines())) <= 80) == (0, 4, True)
    assert out.endswith("The backends that finished agree.\n")
    assert "unconfirmed" in run("compare best.xml --backend dfs")[1]
    assert run("compare endless.py --count --timeout 0.01 --backend native")[0] == 1


def test_csv_keeps_text_inert_and_the_runs_before_a_bad_file(run):
    Path("best.xml").rename("=best.xml")
    code, out, err = run("compare =best.xml broken.xml --backend dfs --csv")
    (row,) = csv.DictReader(out.splitlines())
    assert (code, row["file"], row["objective"], "broken.xml" in err) == (
        2,
        "'=best.xml",
        "4",
        True,
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve absent.xml", "there is no file absent.xml"),
        ("solve broken.xml", "line 3: malformed XML"),
        ("solve typo.py", "typo.py: line 3: TypeError: goals and variables have no truth value"),
        ("solve syntax.py", "syntax.py: line 2"),
        ("solve nothing.py", "must define QUERY"),
        ("solve unbounded.py", "n has no finite domain"),
        ("compare unbounded.py", "n has no finite domain"),
        ("solve pairs.py", "--param"),
        ("solve pairs.py --param n=2..3", "one value"),
        ("solve grid.py --param n=2", "no function model"),
        ("solve grid.py --all --count", "choose one"),
        ("solve grid.py --limit 0", "--limit"),
        ("solve grid.py --backend cpsat:order=ff", "cannot honour"),
        ("compare pairs.py --param n", "n=8..12"),
        ("compare best.xml --param n=2", "Python models"),
        ("compare best.xml --json --csv", "choose one"),
        ("compare best.xml absent.xml", "there is no file"),
    ],
)
def test_bad_input_gets_one_line(run, command, cause):
    code, out, err = run(command)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err
