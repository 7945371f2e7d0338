"""Turns a text file's bytes into UTF-8."""

import io
import re
from itertools import islice

from dgadiag.errors import InputError
from dgadiag.reading.options import option_hint

# Unicode, and what Windows writes in the languages whose headers are known.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "gb18030", "cp1251"]
_INVISIBLE = "\0\ufeff\u200b"


def as_utf8(content: bytes, given: str | None, notes: list[str]) -> bytes:
    if given is None and content.isascii():
        return content.replace(b"\0", b"")
    encoding = given or _detect(content)
    if not given and not encoding.startswith("utf"):
        notes.append(f"Read as {encoding} text. If a name looks garbled, save it as CSV UTF-8.")
    try:
        return visible(content.decode(encoding, "strict" if given else "replace")).encode()
    except UnicodeError:
        raise InputError(
            f"is not {encoding} text. Correct {option_hint('encoding', 'NAME')}."
        ) from None


def visible(text: str) -> str:
    """The text without the marks that no one sees, such as the NULs that pad an export."""
    for mark in _INVISIBLE:
        text = text.replace(mark, "")
    return text


def _detect(content: bytes) -> str:
    import chardet

    found = chardet.detect(_sample(content), include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _sample(content: bytes) -> bytes:
    """The words beyond ASCII, which a table's numbers would drown."""
    if b"\0" in content[:100].rstrip(b"\0"):  # UTF-16 cannot be cut into words by its bytes.
        return content
    stream = io.BytesIO(content)
    blocks = iter(lambda: stream.read(2**16) + stream.readline(), b"")
    every = (line for block in blocks if not block.isascii() for line in io.BytesIO(block))
    lines = islice((line for line in every if not line.isascii()), 1000)
    words = dict.fromkeys(re.findall(rb"[^\s,;]+", b"".join(lines)))
    return b" ".join(word for word in words if not word.isascii())
