"""A model file keeps all that was taught, and no file can do harm."""

import io
import json
import os
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapes import examples, item, photo

from vision import ModelError, Recognizer, model_file

SCENE = photo(item("L", angle=30), item("ring", 250 + 100j), size=(350, 200))


@pytest.fixture(scope="module", params=["outline", "hu"])
def saved(request, tmp_path_factory):
    recognizer = Recognizer.teach(examples("L", "ring"), request.param)
    path = tmp_path_factory.mktemp("models") / "parts.model"
    recognizer.save(path)
    return recognizer, path


def rewritten(path, name, content):
    copy = path.with_name("changed.model")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy, "w") as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return copy


def as_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=True)
    return buffer.getvalue()


def test_a_loaded_model_is_the_same(saved):
    recognizer, path = saved
    loaded = Recognizer.load(path)
    assert loaded.detect(SCENE) == recognizer.detect(SCENE) != []
    assert (loaded.lessons(), loaded.settings) == (recognizer.lessons(), recognizer.settings)
    assert (
        loaded.fingerprint
        == recognizer.fingerprint
        != loaded.extended(examples("star")).fingerprint
    )


def test_a_later_version_is_refused_by_name(saved):
    _, path = saved
    header = json.loads(zipfile.ZipFile(path).read("header.json")) | {"version": 2}
    with pytest.raises(ModelError, match=r"version 2.*upgrade"):
        Recognizer.load(rewritten(path, "header.json", json.dumps(header)))


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_nothing_is_unpickled(saved, tmp_path):
    trap = as_npy(np.array([MakesAFolder(tmp_path / "sprung")]))
    with pytest.raises(ModelError, match="damaged"):
        Recognizer.load(rewritten(saved[1], "learned/zoom.npy", trap))
    assert not (tmp_path / "sprung").exists()


@settings(max_examples=80)
@given(st.data())
def test_a_changed_array_is_refused_or_harmless(saved, data):
    recognizer, path = saved
    archive = zipfile.ZipFile(path)
    name = data.draw(st.sampled_from(archive.namelist()[1:]))
    array = np.load(archive.open(name))
    changes = [
        array.ravel()[:1],
        array.ravel()[:0],
        array * np.nan,
        array * 10**4.0,
        array * 0,
        array.astype(str),
        array[..., None],
    ]
    with suppress(ModelError):
        found = Recognizer.load(
            rewritten(path, name, as_npy(data.draw(st.sampled_from(changes))))
        ).detect(SCENE)
        assert {each.name for each in found} <= set(recognizer.names)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_a_cut_file(saved, tmp_path, share):
    content = saved[1].read_bytes()
    (tmp_path / "cut.model").write_bytes(content[: int(share * len(content))])
    with pytest.raises(ModelError, match=r"cut\.model: it is damaged"):
        Recognizer.load(tmp_path / "cut.model")


def test_a_file_that_unpacks_too_far(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MOST_BYTES", 1000)
    with pytest.raises(ModelError, match="unpacks to more"):
        Recognizer.load(saved[1])


def test_a_failed_save_leaves_the_old_file_whole(saved, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "parts.model"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ModelError, match="No space left"):
        saved[0].save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
