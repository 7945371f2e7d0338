"""Migrates a plug-in's skops archive, which names our classes if it is built on one of them."""

import io
import json
import zipfile
from typing import Any

SCHEMA = "schema.json"
# How a name began in model files of format 2, and how it begins now.
MOVED = {
    "dgadiag.models.cells.Cells": "dgadiag.models.dendritic.cells.DendriticCells",
    "dgadiag.models.ensemble.jury.Jury": "dgadiag.models.ensemble.fitted.FittedEnsemble",
    "dgadiag.models.ensemble.jury.": "dgadiag.models.ensemble.fitted.",
    "dgadiag.models.familiar.Familiar": "dgadiag.models.novelty.NoveltyDetector",
    "dgadiag.models.grouping.": "dgadiag.models.dendritic.grouping.",
    "dgadiag.models.stored.": "dgadiag.models.model_file.",
}


def current_name(name: str) -> str:
    for old, new in MOVED.items():
        if name.startswith(old):
            return new + name.removeprefix(old)
    return name


def with_current_names(stored: bytes) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(stored)) as old, zipfile.ZipFile(stream, "w") as new:
        schema = json.loads(old.read(SCHEMA), object_hook=_renamed)
        new.writestr(SCHEMA, json.dumps(schema))
        for member in set(old.namelist()) - {SCHEMA}:
            new.writestr(member, old.read(member))
    return stream.getvalue()


def _renamed(node: dict[str, Any]) -> dict[str, Any]:
    if isinstance(node.get("__module__"), str) and isinstance(node.get("__class__"), str):
        name = current_name(f"{node['__module__']}.{node['__class__']}")
        node["__module__"], _, node["__class__"] = name.rpartition(".")
    return node
