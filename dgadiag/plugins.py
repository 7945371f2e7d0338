"""Users' own optimisers and classifiers, named by import path."""

import hashlib
import inspect
import pkgutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dgadiag.errors import InputError, unknown

# Where users' modules may lie. Nothing is imported from here unless a config names a module.
FOLDERS: list[Path] = []


def is_import_path(name: str) -> bool:
    return "." in name or ":" in name


def look_up(kind: str, name: str, built_in: Mapping[str, Any]) -> Any:
    """The built-in entry called `name`, or the object at that import path."""
    if name in built_in:
        return built_in[name]
    if not is_import_path(name):
        raise unknown(kind, name, built_in)
    sys.path.extend(str(folder) for folder in FOLDERS if str(folder) not in sys.path)
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:  # The user's module can fail in any way.
        raise InputError(
            f"Cannot import the {kind} {name!r}: {error}. Write it as module:Class, and put the "
            "module beside the config or install it."
        ) from error


def source_hash(name: str) -> str:
    """Changes when the file that defines the class at an import path is edited."""
    source = Path(inspect.getfile(pkgutil.resolve_name(name))).read_bytes()
    return hashlib.sha256(source).hexdigest()[:16]
