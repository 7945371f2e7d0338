import os
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

TRAIN = "train", "quick", "--out", "out", "--set", "train.features=all", "--set", "report=false"
TRAIN += "--set", "runs=1"


def with_module(tmp_path, name, code):
    (tmp_path / f"{name}.py").write_text(code)
    return os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"}


def test_only_the_lstm_is_refused_and_before_any_work(dgadiag, tmp_path):
    hidden = with_module(tmp_path, "sitecustomize", "import sys; sys.modules['tensorflow'] = None")
    assert "LSTM needs TensorFlow" in dgadiag(*TRAIN, code=2, env=hidden).stderr
    assert not (tmp_path / "out").exists()
    dgadiag(*TRAIN, "--set", "train.models=nb", env=hidden)


def test_a_broken_tensorflow_is_named(dgadiag, tmp_path):
    broken = with_module(tmp_path, "tensorflow", "raise AttributeError('no suitable NumPy')")
    only = "--set", "train.models=lstm", "--set", "train.optimizers=random"
    messages = dgadiag(*TRAIN, *only, code=1, env=broken).stderr
    assert "LSTM needs TensorFlow" in messages and "no suitable NumPy" in messages


@pytest.mark.parametrize(
    ("python", "system", "machine", "has_wheel"),
    [
        ("3.11", "linux", "x86_64", True),
        ("3.14", "linux", "aarch64", True),
        ("3.13", "darwin", "arm64", True),
        ("3.13", "win32", "AMD64", True),
        ("3.15", "linux", "x86_64", False),
        ("3.13", "linux", "ppc64le", False),
        ("3.13", "darwin", "x86_64", False),
        ("3.13", "win32", "ARM64", False),
    ],
)
def test_tensorflow_is_required_where_it_has_a_wheel(python, system, machine, has_wheel):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    place = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    needs = map(Requirement, project["dependencies"])
    needs = [need for need in needs if not need.marker or need.marker.evaluate(place)]
    assert any(need.name == "tensorflow" for need in needs) == has_wheel
    if has_wheel:
        assert any(need.name == "numpy" and "2.6.0" not in need.specifier for need in needs)
