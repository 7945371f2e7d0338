"""Results folders, as the registered stages fill them."""

from collections.abc import Sequence
from pathlib import Path

from dgadiag.results.folder import ResultsFolder
from dgadiag.results.joining import join_folders
from dgadiag.results.results import Results
from dgadiag.stages import STAGES

KINDS = {kind.name: kind for stage in STAGES.values() for kind in stage.planner.kinds}


def folder_at(path: Path) -> ResultsFolder:
    return ResultsFolder(path, list(STAGES), KINDS)


def load_results(path: Path) -> Results:
    return folder_at(path).load()


def join_into(out: Path | None, paths: Sequence[Path]) -> Path:
    return join_folders(out, list(map(folder_at, paths))).path
