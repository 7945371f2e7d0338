"""Changes a config's tree at a dotted key, for `--set` and for arms."""

from typing import Any

from dgadiag.errors import InputError


def set_key(node: Any, dotted: str, value: Any, merge: bool = False) -> None:
    """With `merge`, a mapping changes only the keys that it names."""
    _set(node, dotted.strip().split("."), value, merge)


def copied(tree: Any) -> Any:
    """A copy in which a change to an alias does not reach its anchor."""
    if isinstance(tree, dict):
        return {key: copied(value) for key, value in tree.items()}
    return [copied(item) for item in tree] if isinstance(tree, list) else tree


def _set(node: Any, keys: list[str], value: Any, merge: bool) -> None:
    key, *deeper = keys
    if not _mappings(node):
        raise InputError(f"what stands before {key!r} has no keys.")
    for mapping in _mappings(node):
        if deeper:
            if mapping.get(key) is None:
                mapping[key] = {}
            _set(mapping[key], deeper, value, merge)
        elif merge and isinstance(value, dict) and _mappings(mapping.get(key)):
            for inner, each in value.items():
                _set(mapping[key], [inner], each, merge)
        else:
            mapping[key] = copied(value)


def _mappings(node: Any) -> list[dict[str, Any]]:
    """Of a list of data sets, the change is for each."""
    entries = node if isinstance(node, list) else [node]
    return entries if all(isinstance(entry, dict) for entry in entries) else []
