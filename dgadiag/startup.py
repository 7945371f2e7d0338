"""Shortens the start of dgadiag's own processes. The Python API leaves its host alone."""

import gc


def collect_garbage_rarely() -> None:
    """Importing the libraries makes a million lasting objects, which the default searches often."""
    gc.set_threshold(50_000)
