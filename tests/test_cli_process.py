"""Commands as whole processes: interrupted, cut off by their reader, or in a narrow encoding."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from shapes import item, photo, save

PIXLOG = [sys.executable, "-m", "pixlog"]
MODEL = str(Path(__file__).parent / "fixtures" / "outline-format-1.model")
READY = "print('ready', flush=True)"
WAITS = {
    "in Python": f"{READY}\nwhile True: pass",
    "in exec": f"exec('''{READY}\\nwhile True: pass''')",
    "turned into another error": f"try:\n {READY}\n while True: pass\nfinally: raise ImportError",
    "in a finalizer": (
        f"class A:\n def __del__(_):\n  {READY}\n  while True: pass\nA()\nwhile True: pass"
    ),
    "in compiled code": (
        "import hashlib, threading\n"
        f"threading.Timer(0.2, lambda: {READY}).start()\n"
        "hashlib.pbkdf2_hmac('sha256', b'', b'', 10**9)"
    ),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("wait", WAITS)
def test_ctrl_c_ends_a_command_silently(wait):
    Path("model.py").write_text(WAITS[wait])
    with subprocess.Popen(
        [*PIXLOG, "solve", "model.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stderr.readline() == b"ready\n"
            process.send_signal(signal.SIGINT)
            assert (*process.communicate(timeout=60), process.returncode) == (b"", b"", 130)
        finally:
            process.kill()


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_every_drawing_is_saved_though_nobody_reads_the_report(form):
    for name in "abc":
        save(photo(item("L")), Path("photos", f"{name}.png"))
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PIXLOG, "detect", MODEL, "photos", "--draw", "drawn", *form]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert "Error" not in done.stderr
    assert sorted(path.name[0] for path in Path("drawn").iterdir()) == ["a", "b", "c"]


def test_what_the_encoding_lacks_is_escaped():
    save(photo(item("star")), Path("星.png"))
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*PIXLOG, "detect", MODEL, "星.png"], env=environment, capture_output=True
    )
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, rb"\u661f.png: 1 object")
    assert rb"\xe9toile" in done.stdout


def test_solving_loads_nothing_for_pictures_or_reports():
    Path("model.py").write_text("from solver import *\nQUERY = query(Var('x', [1]))")
    command = [
        sys.executable,
        "-X",
        "importtime",
        *PIXLOG[1:],
        "solve",
        "model.py",
        "--backend=dfs",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.split()[-1] for line in done.stderr.splitlines()}
    assert modules & {"typer", "rich", "PIL", "vision"} == {"typer"}
