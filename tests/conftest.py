import pytest
from hypothesis import settings

from solver import BACKENDS, read_xcsp3
from vision import Recognizer
from vision.rendering import render_set

settings.register_profile("pixlog", derandomize=True, deadline=None, database=None)
settings.load_profile("pixlog")


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """Five kinds of hardware and 25 scenes of them, with their truth."""
    folder = tmp_path_factory.mktemp("rendered")
    render_set(folder, seed=7, scenes=25, views=4)
    return folder


@pytest.fixture(scope="session")
def hardware_recognizer(rendered):
    return Recognizer.teach(rendered / "teach")


@pytest.fixture
def read(tmp_path):
    """Reads a text as an XCSP3 file."""

    def read(text, name="model.xml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_xcsp3(tmp_path / name)

    return read
