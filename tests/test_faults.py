"""A full disk and two writers lose no finished work. `test_runner.py` has kills."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from servers import serving
from tables import table

from vqaudit.engine import runner
from vqaudit.engine.store import read_answers
from vqaudit.files import write_atomically


def full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_disk_keeps_the_old_file_and_leaves_no_litter(workdir, monkeypatch):
    write_atomically(Path("a.txt"), "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(Path("a.txt"), "new")
    assert {path.name: path.read_text() for path in workdir.iterdir()} == {"a.txt": "old"}


@pytest.mark.parametrize(("fault", "code"), [(full, 2), (KeyboardInterrupt, 130)])
def test_a_run_stopped_in_mid_line_resumes(workdir, vqaudit, monkeypatch, fault, code):
    table("t.csv", [{"question": f"Is {n} odd?", "answer": "yes"} for n in range(6)])
    append = runner.append_answers

    def half_written(path, answers):
        append(path, answers)
        if len(read_answers(path)) == 4:
            os.truncate(path, path.stat().st_size - 20)
            raise fault()

    with serving() as server, monkeypatch.context() as patch:
        model = ("--model", server.url, "--model-name", "m", "--concurrency", "1")
        arguments = ("run", *model, "--data", "t.csv", "--out", "a.jsonl")
        patch.setattr(runner, "append_answers", half_written)
        stopped = vqaudit(*arguments)
        assert (stopped.code, "disk is full" in stopped.err) == (code, fault is full)
        patch.setattr(runner, "append_answers", append)
        assert "3 rows kept, 0 outdated, 3 to compute" in vqaudit(*arguments).err
    assert [answer.id for answer in read_answers(Path("a.jsonl"))] == list("123456")


def test_two_writers_leave_one_whole_file(workdir):
    texts = [letter * 200_000 for letter in "abcd"] * 5
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: write_atomically(workdir / "a.txt", text), texts))
    assert (workdir / "a.txt").read_text() in texts
