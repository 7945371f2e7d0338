"""A user's own limits: from a YAML file, or from the fleet's percentiles."""

import math
from pathlib import Path

import numpy as np

from dgadiag.classical.screening import SCREENED, STATUSES, Limits, Screen
from dgadiag.classical.verdict import NOISE
from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError, unknown
from dgadiag.reading import NO_TRANSFORMER

SECTIONS = [*(test for test in STATUSES if test != "confirmed"), "point"]
# The percentiles that IEEE took of its survey.
PERCENTILES = {"high": 90, "very_high": 95, "rise": 95, "rate": 95}
FEWEST_TRANSFORMERS = 30


def read_limits(path: Path) -> Limits:
    from dgadiag.config.strict_yaml import LARGEST_BYTES, load_yaml

    try:
        with path.open("rb") as file:
            sections = load_yaml(file.read(LARGEST_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(
            f"--limits {path}: {error.strerror}. Name a YAML file, or give --limits fleet."
        ) from None
    try:
        return _checked(sections)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _checked(sections: object) -> Limits:
    if not isinstance(sections, dict) or not sections:
        raise InputError("It holds no limits. Write them like `high: {h2: 100, c2h6: 65}`.")
    limits: dict[str, dict[str, float]] = {}
    for name, values in sections.items():
        section = name.lower().replace(" ", "_").replace("-", "_")
        if section not in SECTIONS:
            raise unknown("section", name, SECTIONS)
        if not isinstance(values, dict):
            raise InputError(f"{name} needs a limit for each gas, like `{name}: {{h2: 100}}`.")
        own = limits.setdefault(section, {})
        for gas, ppm in values.items():
            if gas.lower() in own:
                raise InputError(f"{section}.{gas.lower()} comes twice. Keep one.")
            own[gas.lower()] = _checked_ppm(section, gas.lower(), ppm)
    for gas, high in limits.get("high", {}).items():
        if high > limits.get("very_high", {}).get(gas, -1):
            raise InputError(f"high.{gas} is {high:g}. Give very_high.{gas} too, and no lower.")
    return limits


def _checked_ppm(section: str, gas: str, ppm: object) -> float:
    gases = KEY_GASES if section in ("point", "extreme_rise") else SCREENED
    if gas not in gases:
        raise unknown(f"gas in {section}:", gas, gases)
    may_be_zero = section in ("rise", "rate")
    number = float(ppm) if isinstance(ppm, int | float) and not isinstance(ppm, bool) else math.nan
    if 0 < number < math.inf or (number == 0 and may_be_zero):
        return number
    least = "0 or more" if may_be_zero else "above 0"
    raise InputError(f"{section}.{gas} is {ppm!r}. Give a plain number of ppm, {least}.")


def fleet_limits(screen: Screen, transformers: np.ndarray) -> Limits:
    """Percentiles in which every transformer weighs alike, however often it was sampled."""
    alone = transformers.max(initial=0) + 1 + np.arange(len(transformers))
    named = transformers != NO_TRANSFORMER
    units = np.where(named, transformers, alone)
    limits: dict[str, dict[str, float]] = {}
    for check in screen.checks():
        known = ~np.isnan(check.value) & (named | ~named.any())
        samples = np.bincount(units[known])
        if check.test in PERCENTILES and np.count_nonzero(samples) >= FEWEST_TRANSFORMERS:
            ppm = np.percentile(
                check.value[known],
                PERCENTILES[check.test],
                weights=1 / samples[units[known]],
                method="inverted_cdf",
            )
            least = NOISE.get(check.gas, 1)
            limits.setdefault(check.test, {})[check.gas] = round(float(max(ppm, least)), 1)
    if not limits:
        raise InputError(
            f"--limits fleet needs {FEWEST_TRANSFORMERS} transformers or more. "
            "Give more files, or limits in a YAML file."
        )
    return limits


def describe_limits(limits: Limits) -> str:
    """The limits on one line, which is also a limits file."""
    sections = (
        f"{section}: {{{', '.join(f'{gas}: {ppm:g}' for gas, ppm in values.items())}}}"
        for section, values in limits.items()
    )
    return f"{{{', '.join(sections)}}}"
