"""Looks words up in languages.toml, whatever their case, accents, subscripts and punctuation.

A `kind` is a key of that file, such as "header.site".
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files

_LONGEST = 300  # characters; no known word is near it
_CHINESE = "\u3400-\u9fff"
_MARKUP = re.compile(r"</?sub>|<br ?/?>|_x000d_")
# Chinese has no spaces, so each character stands alone. A measure may be glued on, as in "H2ppm".
_TOKEN = re.compile(rf"[{_CHINESE}%‰<>∆∑]|pp[mb]v?|(?:(?!pp[mb])[^\W_{_CHINESE}])+")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_MARKUP.sub(" ", _unaccented(text[:_LONGEST])))


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    return "".join(tokens(text))


def shape_of(name: str) -> str:
    """The same for `TX-12` and `AB-7`."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", name[:_LONGEST]))


def suggest(name: str, known: Iterable[str]) -> str:
    near = get_close_matches(name, known, 1)
    return f" Did you mean {near[0]!r}?" if near else ""


@cache
def known(kind: str) -> dict[str, int]:
    """The folded phrases of a kind, each with its position in its language's list."""
    return {folded(phrase): position for position, phrase in reversed(phrases()[kind])}


@cache
def meanings(group: str) -> dict[str, str]:
    """For the group "gas": from "wasserstoff" to "h2"."""
    return {phrase: name for name in _members(group) for phrase in known(f"{group}.{name}")}


def is_one_of(text: str, *kinds: str) -> bool:
    return any(folded(text) in known(kind) for kind in kinds)


def has_stem(text: str, *kinds: str) -> bool:
    plain = folded(text)
    return any(stem in plain for kind in kinds for stem in known(kind))


def is_made_of(text: str, main: str, beside: str) -> bool:
    """Whether a text is one phrase of a kind, glued or not to any number of the other kind."""
    own, others = ("|".join(_choices(kind)).replace(" ?", "") for kind in (main, beside))
    return bool(re.fullmatch(f"({others})*({own})({others})*", folded(text)[:40]))


def find(text: str, *kinds: str) -> re.Match[str] | None:
    """The first phrase of these kinds, as whole words among the text's tokens."""
    return _whole_words(*kinds).search(" ".join(tokens(text)))


def mentioned(text: str, group: str) -> set[str]:
    return {name for name in _members(group) if find(text, f"{group}.{name}")}


def without(text: str, *kinds: str) -> list[str]:
    """The tokens that are left once the phrases of these kinds, or groups, are taken out."""
    return _whole_words(*kinds).sub(" ", " ".join(tokens(text))).split()


@cache
def pattern(*kinds: str) -> str:
    """A regular expression for the phrases as they stand in cells, to search a long column with."""
    written = [phrase.removesuffix("*") for kind in kinds for _, phrase in phrases()[kind]]
    spellings = dict.fromkeys([*written, *map(_unaccented, written)])
    return "(?:" + "|".join(re.sub(r"\W+", "[-./ ]*", phrase) for phrase in spellings) + ")"


@cache
def phrases() -> dict[str, list[tuple[int, str]]]:
    """The phrases of each kind in all languages, with their positions."""
    found: dict[str, list[tuple[int, str]]] = defaultdict(list)
    languages = files(__package__).joinpath("languages.toml").read_text(encoding="utf-8")
    for language in tomllib.loads(languages).values():
        for key, entry in language.items():
            lists = entry if isinstance(entry, dict) else {"": entry}
            for name, listed in lists.items():
                found[f"{key}.{name}".rstrip(".")] += enumerate(map(str.strip, listed.split(",")))
    return dict(found)


@cache
def _members(group: str) -> list[str]:
    return [kind.partition(".")[2] for kind in phrases() if kind.startswith(f"{group}.")]


@cache
def _whole_words(*kinds: str) -> re.Pattern[str]:
    """A number may be glued to the end of a phrase, as in "OLTC2"."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(_choices(*kinds))})(?![^\s\d])")


@cache
def _choices(*kinds: str) -> list[str]:
    """A pattern for each phrase and its plural, the longest first."""
    lists = [kind for kind in phrases() if kind in kinds or kind.partition(".")[0] in kinds]
    listed = {phrase for kind in lists for _, phrase in phrases()[kind]}
    return [
        " ?".join(tokens(phrase)) + (r"\w*" if phrase.endswith("*") else "s?")
        for phrase in sorted(listed, key=lambda phrase: (-len(phrase), phrase))
    ]


def _unaccented(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in plain if not unicodedata.combining(letter))
