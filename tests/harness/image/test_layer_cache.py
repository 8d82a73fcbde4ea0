"""When the layer is built again. The container and the build are stand-ins."""

import pytest

from arcade_harness.errors import ProcessFailed
from arcade_harness.image import layer
from arcade_harness.inputs.arguments import LAYER

ARCHIVE = b"a whole archive"


class Container:
    def run_as_root(self, *command):
        return b"x86_64\n/usr/bin/apt-get\n"

    def unpack(self, archive):
        if archive != ARCHIVE:
            raise ProcessFailed("tar: Unexpected EOF in archive")

    def write(self, files):
        pass


@pytest.fixture
def is_built(monkeypatch, tmp_path):
    """Adds the layer to a container, and tells whether that took a build."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def add():
        builds = []
        monkeypatch.setattr(layer, "_build_layer", lambda *given: builds.append(given) or ARCHIVE)
        layer.add_layer(Container(), None, [])
        return bool(builds)

    return add


def test_a_damaged_layer_is_replaced(is_built, tmp_path):
    assert is_built()
    [cached] = tmp_path.glob("arcade-emulator/*")
    cached.write_bytes(ARCHIVE[:5])
    assert (is_built(), is_built()) == (True, False)


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(is_built, tmp_path, capsys):
    (tmp_path / "arcade-emulator").write_text("not a folder")
    assert is_built()
    assert "The layer could not be kept" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changed", "needs_build"),
    [("processes/preload/__init__.py", True), ("image/wheels.py", True), ("cli/image.py", False)],
)
def test_a_new_harness_gets_a_new_layer_if_it_would_build_another(
    is_built, monkeypatch, changed, needs_build
):
    assert is_built()
    files = layer._files_of_harness()
    files[f"{LAYER}/harness/arcade_harness/{changed}"] += b"# A later version."
    monkeypatch.setattr(layer, "_files_of_harness", lambda: files)
    assert is_built() == needs_build
