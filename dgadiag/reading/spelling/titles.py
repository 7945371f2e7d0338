"""What the name of a sheet or a file says of its samples."""

import re

from dgadiag.reading.options import COMPARTMENT, FLUID
from dgadiag.reading.spelling.dates import month_of
from dgadiag.reading.spelling.equipment import MAIN, OTHER, is_other_equipment, says_only
from dgadiag.reading.words import find, tokens, without

# A year with the months and days around it. In "Bay 2 2024", the 2 is the bay's.
_TIME = re.compile(r"\b((\d\d? ){2}|[0-3]\d )?(19|20)\d\d(\d\d){0,2}( \d\d?){0,2}\b")


def period_of(title: str) -> str:
    """The time in a name, as "2024", "Q3" and "North March" have one; or else nothing."""
    times = [month_of(word) or word for word in _words(title) if month_of(word) or word.isdigit()]
    is_time = find(title, "title.period") or _TIME.search(_dated(title))
    return " ".join(times) if is_time else ""


def own_name(title: str) -> str:
    """What may be a place in a name: "North" in "North DGA 2024", and nothing in "Sheet2"."""
    words = without(_TIME.sub(" ", _dated(title)), "title.general", "title.period", "title.default")
    if all(map(str.isdigit, words)) and words != [title]:
        return ""
    return title if words == _words(title) else " ".join(words).title()


def stated_role(title: str) -> str | None:
    """Whether a name is that of other equipment or of a fluid, as "Cable Street" is not."""
    if re.search("[&+]", title) or find(title, "title.both"):
        return None
    name = own_name(title)
    ends_in_part = find(" ".join(tokens(name)[-2:]), "equipment.part")
    if is_other_equipment(title) and (says_only(name, *OTHER, *MAIN) or ends_in_part):
        return COMPARTMENT
    return FLUID if find(name, "fluid") and says_only(name, "fluid", *MAIN) else None


def _dated(title: str) -> str:
    """With a year for each month's name, since both have days beside them."""
    return " ".join("2000" if month_of(word) else word for word in _words(title))


def _words(title: str) -> list[str]:
    """The tokens, with a number apart from the word or the quarter that it is glued to."""
    return tokens(re.sub(r"(?i)([^\W\d_]{3}|(?<![a-z])q)(?=\d)|(\d)(?=q\d)", r"\1\2 ", title))
