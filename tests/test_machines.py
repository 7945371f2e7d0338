"""Other processors, file systems and settings of the libraries."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from dgadiag import cli
from dgadiag.execution.worker import attempt
from dgadiag.files import write_text
from dgadiag.results.locks import folder_lock, is_busy, running_marker

SELECT = """
import numpy as np
from dgadiag.selection.knn import NeighbourError
rng = np.random.default_rng(0)
error = NeighbourError(rng.random((300, 3)), rng.integers(3, size=300), np.arange(300) % 5, 3)
print(error(np.ones(3, bool)))
"""
SEARCH = """
from dgadiag import minimize
found = minimize(lambda x: ((x - 0.3) ** 2).sum(), [(0, 1)] * 30, "cmaes", iterations=9, seed=0)
print(found.fitness)
"""
UNWRITABLE = Path("/proc/self")  # Even for root.


def printed(script, **variables):
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return float(done.stdout)


def test_cmaes_takes_the_same_path_with_any_blas_kernel():
    oldest = printed(SEARCH, OPENBLAS_CORETYPE="Nehalem")
    assert printed(SEARCH) == pytest.approx(oldest, rel=1e-9)


def test_selection_survives_an_empty_numba_cache_and_mends_it(tmp_path):
    pytest.importorskip("numba")
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    expected = printed(SELECT, **cache)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert printed(SELECT, **cache) == expected == printed(SELECT, NUMBA_DISABLE_JIT="1")
    assert index.stat().st_size


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EINVAL, 524])
def test_any_error_of_the_lock_means_a_file_system_without_locks(tmp_path, monkeypatch, number):
    def refuse(*_, **__):
        raise OSError(number, "no")

    monkeypatch.setattr(FileLock, "acquire", refuse)
    with folder_lock(tmp_path), running_marker(tmp_path):
        assert not is_busy(tmp_path)


def test_running_out_of_memory_is_said_in_words(monkeypatch, capsys):
    def exhaust(*_, **__):
        raise MemoryError

    monkeypatch.setattr("dgadiag.execution.worker._claim_one_core", lambda: None)
    assert attempt(exhaust, {}, {}).error.reason.startswith("Out of memory")
    monkeypatch.setattr(cli, "_end_cleanly_on_signals", lambda: None)
    monkeypatch.setattr(cli, "private_stdout", exhaust)
    with pytest.raises(SystemExit, match="1"):
        cli.main()
    assert capsys.readouterr().err.startswith("Error: Out of memory")


@pytest.mark.skipif(not UNWRITABLE.is_dir(), reason="needs a folder that nobody can write to")
def test_an_output_that_cannot_be_written_is_named_before_any_is(dgadiag, tmp_path):
    wanted = UNWRITABLE / "june.csv"
    for command in ["diagnose", "synthetic", "--out", "a.csv"], ["data", "check", "synthetic"]:
        assert f"Cannot write to {wanted}" in dgadiag(*command, "--out", wanted, code=2).stderr
    assert not list(tmp_path.iterdir())
    with pytest.raises(OSError, match=r"june\.csv"):
        write_text(wanted, "")
