"""A predictor and its probe as zip members: parts.json, and the arrays that it names."""

import io
import json
import zipfile
from dataclasses import fields
from typing import Any

import numpy as np

from dgadiag.errors import InputError
from dgadiag.features.cleaning import Filling
from dgadiag.features.formulas import Formulas
from dgadiag.features.scaling import Scale
from dgadiag.models.calibration import Calibration
from dgadiag.models.dendritic.cells import DendriticCells
from dgadiag.models.ensemble.fitted import FittedEnsemble, Network
from dgadiag.models.fingerprints import Fingerprints
from dgadiag.models.lstm.network import Networks
from dgadiag.models.model_file.baselines import Bayes, Neighbours, Perceptron
from dgadiag.models.model_file.foreign import Foreign
from dgadiag.models.model_file.predictor import Mean, Predictor
from dgadiag.models.model_file.probe import Probe
from dgadiag.models.model_file.svm import SupportVectors
from dgadiag.models.model_file.trees import Boosting, Forest, Trees
from dgadiag.models.novelty import NoveltyDetector

PARTS = "parts.json"
# Files know a part by its name here, so its class may move or be renamed.
KINDS: dict[str, Any] = {
    "predictor": Predictor,
    "probe": Probe,
    "formulas": Formulas,
    "filling": Filling,
    "scale": Scale,
    "familiar": NoveltyDetector,
    "fingerprints": Fingerprints,
    "calibration": Calibration,
    "trees": Trees,
    "forest": Forest,
    "boosting": Boosting,
    "perceptron": Perceptron,
    "bayes": Bayes,
    "neighbours": Neighbours,
    "support vectors": SupportVectors,
    "networks": Networks,
    "mean": Mean,
    "cells": DendriticCells,
    "jury": FittedEnsemble,
    "network": Network,
    "foreign": Foreign,
    "mapping": dict,
}
_NAMES = {kind: name for name, kind in KINDS.items()}


def add_member(archive: zipfile.ZipFile, name: str, content: str | bytes) -> None:
    """Undated, so that equal models are equal files."""
    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def pack(predictor: Predictor) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        parts = _encode([predictor, Probe.of(predictor)], archive)
        add_member(archive, PARTS, json.dumps(parts, ensure_ascii=False))
    return stream.getvalue()


def unpack(archive: zipfile.ZipFile) -> tuple[Predictor, Probe]:
    def decode(node: Any) -> Any:
        if isinstance(node, list):
            return [decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        if node["kind"] == "array":
            return read_array(archive, node["member"])
        if node["kind"] not in KINDS:
            raise InputError(f"It holds a {node['kind']!r}, which needs a newer dgadiag.")
        return KINDS[node["kind"]](**{key: decode(value) for key, value in node["fields"].items()})

    predictor, probe = decode(json.loads(archive.read(PARTS)))
    return predictor, probe


def read_array(archive: zipfile.ZipFile, member: str) -> np.ndarray:
    return np.load(io.BytesIO(archive.read(member)), allow_pickle=False)


def _encode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, np.ndarray):
        member, stream = f"arrays/{len(archive.infolist())}.npy", io.BytesIO()
        np.save(stream, value, allow_pickle=False)
        add_member(archive, member, stream.getvalue())
        return {"kind": "array", "member": member}
    if isinstance(value, list | tuple):
        return [_encode(item, archive) for item in value]
    if type(value) not in _NAMES:
        return value.item() if isinstance(value, np.generic) else value
    named = value
    if not isinstance(value, dict):
        named = {field.name: getattr(value, field.name) for field in fields(value)}
    encoded = {key: _encode(item, archive) for key, item in named.items()}
    return {"kind": _NAMES[type(value)], "fields": encoded}
