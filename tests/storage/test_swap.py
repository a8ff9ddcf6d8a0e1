"""A save that is killed, or that fails, at any one write leaves the old result or the new one, whole."""

import dataclasses
import errno
import itertools
import os
import shutil

import pytest

from archsim import InputError
from archsim.storage import outputs
from archsim.storage.manifest import MANIFEST

WRITES = ("fsync", "replace", "symlink", "link", "unlink", "rmdir")


def before_each_write(patch, action):
    """`action` gets the number of the write. What it writes itself is not counted."""
    numbers, busy = itertools.count(), []

    def counted(function):
        def write(*arguments, **keys):
            if not busy:
                busy.append(True)
                try:
                    action(next(numbers))
                finally:
                    busy.clear()
            return function(*arguments, **keys)

        return write

    for name in WRITES:
        patch.setattr(os, name, counted(getattr(os, name)))


def copy(folder, to):
    shutil.rmtree(to, ignore_errors=True)
    return shutil.copytree(folder, to, symlinks=True, ignore=shutil.ignore_patterns("study.db", ".reproduction"))


@pytest.fixture
def torture(visible, tmp_path, monkeypatch):
    """Takes a folder and a function that saves in it, and cuts that off at every write. Returns their number."""

    def state(folder):
        return visible(folder), (folder / MANIFEST).read_bytes()

    def run(folder, save, *, links=True):
        monkeypatch.setattr(os, "fsync", lambda _: None)
        old, trial, killed = state(folder), tmp_path / "trial", []

        def kill(_number):
            """A kill leaves the folder as it is at this moment."""
            left = copy(trial, tmp_path / "killed")
            found = state(left) if links else None
            outputs.contents(left)
            assert not any(path.is_symlink() for path in left.rglob("*"))
            killed.extend([state(left), found or state(left)])

        with monkeypatch.context() as patch:
            copy(folder, trial)
            before_each_write(patch, kill)
            save(trial)
        new = state(trial)
        assert new[0] != old[0] and old in killed and new in killed
        assert all(found in (old, new) for found in killed)

        for doomed in range(len(killed) // 2):

            def fail(number, doomed=doomed):
                if number == doomed:
                    raise OSError(errno.ENOSPC, "No space left on device")

            copy(folder, trial)
            with monkeypatch.context() as patch:
                before_each_write(patch, fail)
                try:
                    save(trial)
                except InputError as error:
                    assert "No space left" in str(error)
                    if not links:
                        outputs.contents(trial)
                    assert state(trial) in (old, new)
                else:
                    assert state(trial) == new
        return len(killed) // 2

    return run


@pytest.mark.parametrize("name", ["simulate", "compare", "sweep", "explore", "drift", "verify", "rtl", "reproduce"])
def test_every_command_saves_all_or_nothing(command, torture, visible, tmp_path, monkeypatch, name):
    command("drift" if name == "rtl" else name, "d")
    old, asked = visible(tmp_path / "d"), []
    with monkeypatch.context() as patch:
        patch.setattr(outputs.Output, "save", lambda *arguments: asked.append(arguments))
        assert command(name, "d", size=24).status == 0
    assert visible(tmp_path / "d") == old
    ((output, documents),) = asked
    assert torture(tmp_path / "d", lambda folder: dataclasses.replace(output, folder=folder).save(documents)) > 10


@pytest.mark.parametrize("name", ["report", "predict"])
def test_so_does_an_export(command, torture, tmp_path, name):
    import archsim

    command("simulate", "run")
    outputs.Export(tmp_path / "d/out.csv", outputs.Inputs(), False).save("earlier")
    arguments = ["run"] if name == "report" else ["run", "rows.csv"]
    assert torture(tmp_path / "d", lambda folder: getattr(archsim, name)(*arguments, out=folder / "out.csv")) > 10


def test_a_file_system_without_links_is_put_right_when_the_folder_is_next_opened(torture, tmp_path, monkeypatch):
    def no_links(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", no_links)
    outputs.Output(tmp_path / "d", "rtl").save({"a": "1", "sub/b": "2"})
    torture(tmp_path / "d", lambda folder: outputs.Output(folder, "rtl").save({"a": "3", "new/c": "4"}), links=False)
