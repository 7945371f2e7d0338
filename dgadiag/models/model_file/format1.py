"""Opens model files of format 1, which hold the attributes of Python objects in skops' format.

They are read as plain data, so neither those classes nor that scikit-learn need exist here.
"""

import io
import json
import zipfile
from importlib.resources import files
from types import SimpleNamespace
from typing import Any

import numpy as np

from dgadiag.dga.names import KEY_GASES
from dgadiag.features.cleaning import Filling
from dgadiag.features.formulas import Formulas, revisions_of
from dgadiag.features.scaling import Scale
from dgadiag.models.calibration import Calibration
from dgadiag.models.dendritic.cells import DendriticCells
from dgadiag.models.ensemble.fitted import FittedEnsemble
from dgadiag.models.lstm.network import Networks
from dgadiag.models.model_file.archive import add_member, read_array
from dgadiag.models.model_file.foreign import Foreign
from dgadiag.models.model_file.moved import SCHEMA
from dgadiag.models.model_file.predictor import CONVERTERS, Predictor, Step
from dgadiag.models.model_file.trees import Forest
from dgadiag.models.novelty import NoveltyDetector

PIPELINE = "pipeline.skops"
# What format 1 took from the program that wrote it.
LOG_FLOOR, SCORE_FLOOR, NEIGHBOURS, SIGNAL_WEIGHTS = 0.1, 0.005, 3, (2.0, 1.0, 2.0)
FEATURES = json.loads((files(__package__) / "format1.json").read_bytes())


def pack(pipeline: bytes) -> bytes:
    """The pipeline that a results folder of format 1 holds, ready for `write_model`."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        add_member(archive, PIPELINE, pipeline)
    return stream.getvalue()


def migrate(archive: zipfile.ZipFile) -> Predictor:
    """`archive` is the file's pipeline.skops."""
    schema = json.loads(archive.read(SCHEMA))
    pairs = schema["content"]["content"]["steps"]["content"]
    *transformers, last = (pair["content"][1] for pair in pairs)
    steps = [_step(_read(node, archive)) for node in transformers]
    old = _read(last, archive)
    classes = list(map(str, old.classes_))
    match last["__module__"].partition(".")[0], old.type:
        case "dgadiag", "EnsembleClassifier":
            return _ensemble(old, steps, classes)
        case "dgadiag", "LSTMClassifier":
            return _lstm(old, steps, classes)
        case "dgadiag", "DendriticCellClassifier" | "GroupingDCAClassifier":
            return Predictor(steps, _cells(old), classes)
        # Boosting on categories has a preprocessor, and is not converted.
        case "sklearn", name if name in CONVERTERS and not getattr(old, "_preprocessor", None):
            return Predictor(steps, CONVERTERS[name](old), classes)
    return Predictor(steps, _foreign(last, schema, archive), classes)


def _read(node: Any, archive: zipfile.ZipFile) -> Any:
    """An object comes as its attributes and its `type`, and what no converter needs as None."""
    content = node.get("content")
    match node["__loader__"]:
        case "JsonNode":
            return json.loads(content)
        case "NdArrayNode" if node["type"] == "numpy":
            array = read_array(archive, node["file"])
            return array if array.ndim else array.item()
        case "ListNode" | "TupleNode" | "NdArrayNode":
            return [_read(item, archive) for item in content]
        case "DictNode":
            return {key: _read(value, archive) for key, value in content.items()}
        case "TreeNode":
            state = _read(content, archive)
            nodes = state["nodes"]
            return SimpleNamespace(
                children_left=nodes["left_child"],
                children_right=nodes["right_child"],
                feature=nodes["feature"],
                threshold=nodes["threshold"],
                value=state["values"],
            )
        case "ObjectNode" if content and content["__loader__"] == "DictNode":
            return SimpleNamespace(**_read(content, archive) | {"type": node["__class__"]})
    return None


def _formulas(named: list[tuple[str, str]]) -> Formulas:
    formulas = [formula for _, formula in named]
    return Formulas([name for name, _ in named], formulas, dict.fromkeys(revisions_of(formulas), 1))


def _scale(old: Any) -> Scale:
    return Scale(old.logged_, LOG_FLOOR, old.centre_, old.factor_)


def _step(old: Any) -> Step:
    if old.type == "Scaler":
        return _scale(old)
    if old.type == "Cleaner":
        reach = old.reach_ if old.outlier_z else np.full(len(old.means_), np.inf)
        return Filling(old.numeric_, old.means_, reach, dict(old.categories_))
    computed = {name: FEATURES["derived"].get(name, repr(name)) for name in old.names}
    return _formulas([(name, computed.get(name, "0")) for name in old.frame or old.names])


def _ensemble(old: Any, steps: list[Step], classes: list[str]) -> Predictor:
    names = old.feature_names_in_
    named = [(name, repr(name)) for place, name in enumerate(names) if place not in old.gases_]
    if old.gases_:
        named += [(f"log_{gas}", f"log({gas} + {LOG_FLOOR})") for gas in KEY_GASES]
        named += [*FEATURES["derived"].items(), *FEATURES["votes"].items()]
    forests = [Forest.of(f.estimators_, np.eye(len(classes))[f.classes_]) for f in old.forests_]
    was = old.calibration_
    calibration = Calibration(was.sharpness, was.shift, was.cutoff, was.cases, SCORE_FLOOR)
    voted = old.is_fault_ if old.gases_ else old.is_fault_[:0]
    known = old.familiar_
    return Predictor(
        [*steps, _formulas(named)],
        FittedEnsemble(forests, voted, old.rule_share, calibration),
        classes,
        NoveltyDetector(names, _scale(known.scaler), known.rows, NEIGHBOURS, known.limit),
    )


def _lstm(old: Any, steps: list[Step], classes: list[str]) -> Predictor:
    """Each column was a step, with one view or three, and all steps shared their input weights."""
    sequencer = old.sequencer_
    scale, views = _scale(sequencer.level), 1
    if sequencer.mix:
        columns = [repr(name) for name in old.feature_names_in_]
        gases = [columns[place] for place in sequencer.mixed]
        logs = {gas: f"log({gas} + {LOG_FLOOR})" for gas in gases}
        total, mean_log = " + ".join(gases), f"({' + '.join(logs.values())}) / {len(gases)}"
        shares = [f"{column} / ({total})" if column in gases else "0" for column in columns]
        centred = [f"{logs[column]} - {mean_log}" if column in gases else "0" for column in columns]
        steps = [*steps, _formulas([(view, view) for view in [*columns, *shares, *centred]])]
        mix, views = _scale(sequencer.mix), 3
        centre, factor = np.r_[scale.centre, mix.centre], np.r_[scale.factor, mix.factor]
        scale = Scale(np.r_[scale.logged, mix.logged], LOG_FLOOR, centre, factor)
    slots = np.array(sequencer.order)[:, None] + len(sequencer.order) * np.arange(views)
    weights = []
    for gates, readout, readout_bias in old.weights_:
        inputs, bias, recurrent = np.hsplit(gates, [views, views + 1])
        weights.append([np.array([inputs] * len(slots)), bias, recurrent, readout, readout_bias])
    return Predictor([*steps, scale], Networks("lstm", slots, weights, old.attention_), classes)


def _cells(old: Any) -> DendriticCells:
    return DendriticCells(
        origin=old.origin_,
        span=old.span_,
        groups=old.groups_,
        weights=np.array(SIGNAL_WEIGHTS),
        signal_low=old.signal_low_,
        signal_span=old.signal_span_,
        alarms=old.alarms_,
        calms=old.calms_,
        room=old.room_,
        safe_weight=old.safe_weight_,
        threshold=old.threshold_,
        anomaly=list(old.classes_).index(old.anomaly_),
    )


def _foreign(node: Any, schema: Any, archive: zipfile.ZipFile) -> Foreign:
    """The same archive, with the classifier in place of the pipeline."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as alone:
        heading = {key: schema[key] for key in ("protocol", "_skops_version")}
        alone.writestr(SCHEMA, json.dumps(node | heading))
        for member in set(archive.namelist()) - {SCHEMA}:
            alone.writestr(member, archive.read(member))
    name = f"{node['__module__']}.{node['__class__']}"
    return Foreign(name, np.frombuffer(stream.getvalue(), np.uint8), columns=[])
