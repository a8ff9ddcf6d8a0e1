from pathlib import Path

import pytest

from archsim.algorithms import registry

ENTRY_POINTS = """[archsim.algorithms]
record = archsim_record:Record
ngram = archsim_ngram:Ngram
bare = tests.plugin.toys:Bare
staged = tests.plugin.toys:Staged
signed = tests.plugin.toys:Signed
taught = tests.plugin.toys:Taught
highest = tests.plugin.toys:Highest
hasty = tests.plugin.toys:Hasty
miscopied = tests.plugin.toys:Miscopied
loud = tests.plugin.toys:Loud
unlisted = tests.plugin.toys:Unlisted
unfinished = archsim_record:EncoderAlgorithm
gone = no_such_module:Gone
linear = tests.plugin.toys:Bare
"""


@pytest.fixture(autouse=True)
def installed(tmp_path_factory, monkeypatch):
    """Installs the examples and the toys, as pip would: by a folder of metadata on the path."""
    folder = tmp_path_factory.mktemp("site") / "toys-1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: toys\nVersion: 1.0\n")
    (folder / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(folder.parent)
    for example in ("record_encoder", "ngram_encoder"):
        monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples" / example)
    registry._entry_points.cache_clear()
    yield
    registry._entry_points.cache_clear()
    registry.load.cache_clear()
