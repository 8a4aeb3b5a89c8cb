"""Updating an index does no more work than it must, and loses nothing."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from distributed import Client
from painted import Reader, paint, stems
from shapes import save

from pixlog.photos.truth import labelled_photos
from retrieval import Index, IndexFileError, ProcessPool, QueryError, Update
from retrieval.measure import measure_queries

EVERY = "star | !star"


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Index("photos.db") as index:
        yield index


def fill(count, folder="photos"):
    return [paint(Path(folder, f"{number:03}.png"), "star", salt=number) for number in range(count)]


def sql(statement):
    with closing(sqlite3.connect("photos.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def test_only_changes_are_analysed(index):
    moved, deleted, edited, touched, _ = fill(5)
    assert index.update("photos", Reader()) == Update(analysed=5)
    assert index.update("photos", Reader()) == Update(unchanged=5)
    Path("photos/deep/er").mkdir(parents=True)
    moved.rename("photos/deep/er/moved.PNG")
    deleted.unlink()
    date = edited.stat().st_mtime_ns
    os.utime(paint(edited, "ring"), ns=(date, date))
    os.utime(touched, (1, 1))
    reader = Reader()
    assert index.update("photos", reader) == Update(
        analysed=1, recognised=2, unchanged=1, removed=2
    )
    assert (reader.calls, stems(index.search("star")), stems(index.search("ring"))) == (
        1,
        ["003", "004", "moved"],
        ["002"],
    )
    index.update("photos", reader)
    assert sql("SELECT count(*) FROM analyses") == sql("SELECT count(*) FROM detections") == [(4,)]


def test_copies_are_each_listed_and_photos_are_left_alone(index):
    [original] = fill(1)
    for name in ("b.png", "c.png", ".hidden.png", "notes.txt"):
        shutil.copy(original, Path("photos", name))
    before = [
        (path.read_bytes(), path.stat().st_ctime_ns) for path in sorted(Path("photos").iterdir())
    ]
    with ThreadPoolExecutor(2) as pool:
        assert index.update("photos", Reader(), pool) == Update(analysed=1, recognised=2)
    assert stems(index.search("star")) == ["000", "b", "c"]
    assert [
        (path.read_bytes(), path.stat().st_ctime_ns) for path in sorted(Path("photos").iterdir())
    ] == before
    assert sorted(path.name for path in Path().iterdir()) == ["photos", "photos.db"]


def test_a_changed_model_analyses_again_and_other_folders_stay(index):
    fill(2)
    paint(Path("photos2/other.png"), "star", "ring")
    for folder in ("photos", "photos2"):
        index.update(folder, Reader(["star"]))
    assert index.update("photos", Reader(["star", "ring"])) == Update(analysed=2)
    assert stems(index.search("star")) == ["000", "001", "other"]
    assert (stems(index.search("!ring")), index.search("!ring").unjudged) == (["000", "001"], 1)


def test_a_photo_moved_between_folders_is_recognised(index):
    moved, _ = fill(2)
    index.update("photos", Reader())
    Path("archive").mkdir()
    moved.rename("archive/old.png")
    assert index.update("photos", Reader()).removed == 1
    assert index.update("archive", Reader()) == Update(recognised=1)


def test_a_renamed_folder_leaves_no_stale_paths_and_a_copy_removes_nothing(index):
    fill(2)
    index.update("photos", Reader())
    Path("photos").rename("renamed")
    assert index.update("renamed", Reader()) == Update(recognised=2, removed=2)
    time.sleep(0.02)  # File times advance in ticks.
    shutil.copytree("renamed", "backup")
    Path("renamed").rename("unmounted")
    assert (index.update("backup", Reader()), index.count("star")) == (Update(recognised=2), 4)


def test_a_hidden_folder_indexed_on_its_own_stays(index):
    fill(1), fill(2, "photos/.old")
    index.update("photos/.old", Reader())
    assert (index.update("photos", Reader()).removed, index.count("star")) == (0, 3)


def test_an_edited_photo_is_not_judged_by_its_old_content(index):
    def interrupt(*_):
        raise KeyboardInterrupt

    edited, _ = fill(2)
    index.update("photos", Reader())
    paint(edited, "ring", "ring")
    with pytest.raises(KeyboardInterrupt):
        index.update("photos", Reader(), progress=interrupt)
    assert (stems(index.search("star")), index.search("star").unjudged) == (["001"], 1)


def test_a_missing_or_emptied_folder_removes_nothing(index):
    fill(3)
    index.update("photos", Reader())
    Path("photos").rename("elsewhere")
    with pytest.raises(ValueError, match="no folder photos"):
        index.update("photos", Reader(), prune=True)
    Path("photos").mkdir()
    assert (index.update("photos", Reader()), index.count("star")) == (Update(kept=3), 3)
    assert (index.update("photos", Reader(), prune=True), index.count("star")) == (
        Update(removed=3),
        0,
    )


def test_an_unreadable_subfolder_removes_nothing(index, monkeypatch, caplog):
    fill(2), fill(3, "photos/locked")
    index.update("photos", Reader())
    scan = os.scandir

    def guarded(folder):
        if folder.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scan(folder)

    monkeypatch.setattr(os, "scandir", guarded)
    assert index.update("photos", Reader()) == Update(unchanged=2, kept=3)
    assert "locked: Permission denied" in caplog.text
    assert index.update("photos", Reader(), prune=True) == Update(unchanged=2, removed=3)


def test_a_drive_unmounted_from_a_subfolder_removes_nothing(index):
    fill(1)
    [away] = fill(1, "photos/drive")
    index.update("photos", Reader())
    sql("UPDATE photos SET on_other_drive = CAST(path AS TEXT) LIKE '%/drive/%'")
    away.unlink()
    assert index.update("photos", Reader()) == Update(unchanged=1, kept=1)


def test_links_and_odd_names(index):
    fill(1, "outside")
    odd = paint(Path("photos", os.fsdecode(b"caf\xe9 ?#%.png")), "ring")
    for name, target in {
        "loop": ".",
        "up": "..",
        "linked": "../outside",
        "gone.jpg": "nowhere",
    }.items():
        Path("photos", name).symlink_to(target)
    os.mkfifo("photos/pipe.png")
    assert index.update("photos", Reader()) == Update(analysed=2, unreadable=2)
    assert [photo.path for photo in index.search("ring")] == [odd.resolve()]


def test_unreadable_photos_are_listed_with_reasons_and_tried_again(index):
    fill(3)
    noise = np.random.default_rng(0).integers(256, size=(200, 200), dtype=np.uint8)
    whole = save(noise[:50], Path("photos/half.jpg")).read_bytes()
    Path("photos/half.jpg").write_bytes(whole[: len(whole) // 2])
    save(np.full((4000, 3), 1, np.uint8), Path("photos/large.png"))
    assert index.update("photos", Reader(), most_pixels=10_000) == Update(analysed=3, unreadable=2)
    reasons = {path.name: reason for path, reason in index.unreadable().items()}
    assert "truncated" in reasons["half.jpg"]
    assert "10,000 pixels" in reasons["large.png"]
    assert index.update("photos", Reader(["star"])) == Update(analysed=4, unreadable=1)


def test_an_interrupted_update_resumes(index):
    def interrupt(done, _):
        if done == 5:
            raise KeyboardInterrupt

    fill(10)
    with pytest.raises(KeyboardInterrupt):
        index.update("photos", Reader(), progress=interrupt)
    assert index.update("photos", Reader()) == Update(analysed=5, unchanged=5)


def test_results_outlive_the_index(index):
    path = paint(Path("photos/a.png"), ("star", 30, 40))
    index.update("photos", Reader())
    [photo] = index.search("star")
    index.close()
    [found] = photo.detections
    assert (photo.path, photo.size, found.box, found.score) == (
        path.resolve(),
        (3, 2),
        (30, 40, 40, 50),
        30 / 255,
    )
    assert found.outline[0].points.tolist() == [[30, 40], [40, 40], [40, 50], [30, 50]]
    assert found.outline[0].seen.tolist() == [True, True, True, False]


def test_a_missing_index_is_not_created(index):
    with pytest.raises(IndexFileError, match="no index"):
        index.search("star")
    with pytest.raises(ValueError, match="no folder"):
        index.update("photos", Reader())
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("kind", ["text", "database", "later"])
def test_other_files_are_left_alone(index, kind):
    fill(1)
    if kind == "text":
        Path("photos.db").write_text("my notes " * 50)
    elif kind == "database":
        sql("CREATE TABLE accounts (owner)")
    else:
        index.update("photos", Reader())
        sql("PRAGMA user_version = 2")
    before = Path("photos.db").read_bytes()
    with pytest.raises(
        IndexFileError,
        match={"text": "not a database", "database": "another program", "later": "upgrade"}[kind],
    ):
        index.update("photos", Reader())
    assert Path("photos.db").read_bytes() == before


def indexer(reader="Reader(delay=0.002)"):
    program = (
        "from painted import Reader; from retrieval import Index, updating\n"
        f"updating._COMMIT_INTERVAL = 0; Index('photos.db').update('photos', {reader})"
    )
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    return subprocess.Popen([sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": paths})


def indexed(index):
    with suppress(IndexFileError, QueryError):
        return index.count(EVERY)
    return 0


def assert_whole(index):
    assert (sql("PRAGMA integrity_check"), sql("PRAGMA foreign_key_check")) == ([("ok",)], [])
    assert all(len(photo.detections) == 1 for photo in index.search(EVERY))


def test_killed_at_any_moment_it_opens_whole_and_resumes(index):
    fill(300)
    for goal, pause in zip(range(1, 200, 35), np.linspace(0, 0.004, 6), strict=True):
        with indexer() as process:
            while indexed(index) < goal and process.poll() is None:
                time.sleep(0.003)
            time.sleep(pause)
            process.kill()
        assert index.count("star") >= goal
        assert_whole(index)
    done = index.count("star")
    assert index.update("photos", Reader()) == Update(analysed=300 - done, unchanged=done)


@pytest.mark.parametrize("second", ["Reader(delay=0.002)", "Reader(['star'])"])
def test_two_indexers_and_a_reader_at_once(index, second):
    fill(150)
    counts = []
    with indexer() as one, indexer(second) as other:
        while None in (one.poll(), other.poll()):
            counts.append(indexed(index))
            time.sleep(0.003)
    assert (one.returncode, other.returncode, index.count("star")) == (0, 0, 150)
    assert counts == sorted(counts)
    assert_whole(index)


def dask_cluster():
    return Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


@pytest.mark.parametrize("start", [lambda: ProcessPool(2), dask_cluster], ids=["processes", "dask"])
def test_executors_find_what_detection_does(index, rendered, hardware_recognizer, start):
    with start() as workers:
        executor = workers.get_executor() if isinstance(workers, Client) else workers
        assert index.update(rendered / "scenes", hardware_recognizer, executor) == Update(
            analysed=25
        )
    photos = index.search("bolt | !bolt")
    assert [photo.detections for photo in photos] == [
        hardware_recognizer.detect(photo) for photo in photos
    ]
    truths = labelled_photos(rendered / "scenes", rendered / "truth.csv")
    present = [
        [{each.name for each in side} for side in (photo.detections, truths[photo.path])]
        for photo in photos
    ]
    scores = measure_queries(index.names, present).detected
    assert min(scores.precision, scores.recall) >= 0.99


@pytest.mark.parametrize("own", ["photos/linked", "outside"])
@pytest.mark.parametrize("parent_first", [True, False])
def test_a_folder_with_two_paths_is_listed_once(index, own, parent_first):
    fill(1)
    edited, deleted, _ = fill(3, "outside/deep")
    Path("photos/linked").symlink_to("../outside")
    first, second = ("photos", own) if parent_first else (own, "photos")
    index.update(first, Reader())
    paint(edited, "ring")
    deleted.unlink()
    for folder in (second, first, second):
        index.update(folder, Reader())
        assert sorted(match.path.resolve() for match in index.search(EVERY)) == sorted(
            Path(name).resolve() for name in (edited, "outside/deep/002.png", "photos/000.png")
        )
    assert stems(index.search("ring")) == ["000"]
    assert index.update(first, Reader()).analysed == 0


def test_hard_links_in_other_folders_are_photos_of_their_own(index):
    [original] = fill(1)
    Path("backup").mkdir()
    Path("backup", original.name).hardlink_to(original)
    for folder in ("photos", "backup", "photos"):
        index.update(folder, Reader())
    assert index.count("star") == 2


def test_a_pool_breaks_off_its_tasks_after_an_exception():
    with suppress(KeyboardInterrupt), ProcessPool(1) as pool:
        endless = [pool.submit(exec, "while True: pass") for _ in range(3)]
        raise KeyboardInterrupt
    assert [type(each.exception()) for each in endless] == [KeyboardInterrupt] * 3
