import json
import os
import signal
import socket
import sys

import pytest

from dgadiag import InputError
from dgadiag.execution import pools


def test_dask_with_no_shared_disk_and_a_worker_killed_midway(lab, usual_tables):
    # The cluster works in a folder of its own, which holds the user's module and nothing else.
    (far := lab.folder / "far").mkdir()
    cluster = type(lab)(far)
    cluster.started = lab.started
    (far / "lab.yaml").unlink()
    local = "--host", "127.0.0.1", "--no-dashboard"
    served = "--port", 0, "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "at.json"
    cluster.spawn("distributed.cli.dask_scheduler", *local, *served)
    lab.wait_until(lambda: (far / "at.json").exists() and (far / "at.json").read_text()[-1:] == "}")
    address = json.loads((far / "at.json").read_text())["address"]
    for _ in range(2):
        options = "--nthreads", 1, "--no-nanny", *local
        cluster.spawn("distributed.cli.dask_worker", address, *options, FIT_SECONDS="0.15")

    client = lab.start("--scheduler", address)
    lab.wait_until(lambda: len({pid for pid, *_ in cluster.fits()}) == 2)
    os.kill(int(cluster.fits()[-1][0]), signal.SIGKILL)
    assert client.wait() == 0
    assert lab.tables() == usual_tables
    assert lab.fits() == [] and not (far / "out").exists()


@pytest.fixture
def outside_slurm(monkeypatch):
    monkeypatch.delenv("SLURM_CPUS_PER_TASK")


def test_a_silent_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(pools, "CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            pools.DaskPool(address)


def test_a_missing_extra_is_a_clear_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"dgadiag\[cluster\]"):
        pools.DaskPool("tcp://127.0.0.1:1")


@pytest.mark.parametrize("variable", ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"])
def test_cores_follow_slurm(outside_slurm, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert pools.available_cores() == 1
    monkeypatch.setenv(variable, "9999")
    assert pools.available_cores() <= os.cpu_count()


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_one_allowed_core_gives_one_worker(outside_slurm, lab, dgadiag):
    def one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    assert "on 1 worker." in dgadiag("select", "lab.yaml", preexec_fn=one_core).stderr
