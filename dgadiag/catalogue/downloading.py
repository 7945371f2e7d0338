"""Fetches one file over HTTP, and keeps it only if it is whole."""

import hashlib
from http.client import responses
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from dgadiag.files import replacing

TIMEOUT_SECONDS = 15
# A busy server is asked again. One that cannot be reached is not, so that the message comes soon.
RETRY = Retry(
    status=4,
    status_forcelist=[429, *range(500, 600)],
    connect=0,
    read=0,
    other=0,
    backoff_factor=0.5,
    retry_after_max=30,
    raise_on_status=False,
)


class DownloadError(Exception):
    """Its text is the cause."""


def download(url: str, path: Path, sha256: str) -> None:
    try:
        content = _get(url)
    except (OSError, ValueError) as error:
        raise DownloadError(_cause(error)) from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise DownloadError("what arrived has the wrong SHA-256 checksum")
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise DownloadError(f"the folder cannot be written: {error.strerror}") from None


def _get(url: str) -> bytes:
    with requests.Session() as session:
        for scheme in "http://", "https://":
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        with session.get(url, timeout=TIMEOUT_SECONDS, stream=True) as answer:
            if answer.ok:
                return answer.content
    code = answer.status_code
    raise DownloadError(f"the server answered {code} {responses.get(code, '')}".strip())


def _cause(error: Exception) -> str:
    root: BaseException = error
    while deeper := root.__cause__ or root.__context__:
        root = deeper
    detail = getattr(root, "strerror", None) or root
    match error:
        case requests.exceptions.ProxyError():
            return f"the proxy failed: {detail}"
        case requests.exceptions.SSLError():
            return f"the secure connection failed: {detail}"
        case _ if isinstance(root, TimeoutError):
            return f"the server was silent for {TIMEOUT_SECONDS} s"
        case requests.exceptions.ChunkedEncodingError():
            return "the connection broke off midway"
        case requests.ConnectionError():
            return f"the connection failed: {detail}"
        case requests.exceptions.MissingSchema() | requests.exceptions.InvalidSchema():
            return "DGADIAG_MIRROR must start with http:// or https://"
    return str(error)
