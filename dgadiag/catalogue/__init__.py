"""Data sets known by name. Public ones are downloaded from their publisher, never bundled."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from dgadiag import bundled
from dgadiag.catalogue.tables import BENCHMARKS, Benchmark, TableLayout
from dgadiag.errors import InputError

GITHUB = "https://raw.githubusercontent.com"
UNSTATED, UNCHECKED = "none stated", "see the source"
_TERMS = {UNSTATED: "has no stated licence", UNCHECKED: "is under the terms of its source"}


@dataclass(frozen=True)
class Download:
    """A publisher's file, pinned by its checksum."""

    folder: str  # inside the data folder
    name: str
    base_url: str
    sha256: str
    published_as: str | None = None  # if the publisher's name for it is another

    @property
    def path(self) -> Path:
        return data_folder() / self.folder / self.name

    @property
    def url(self) -> str:
        mirror = os.environ.get("DGADIAG_MIRROR")
        if mirror:
            return f"{mirror.rstrip('/')}/{self.folder}/{quote(self.name)}"
        return f"{self.base_url}/{quote(self.published_as or self.name)}"

    def verify(self) -> None:
        with self.path.open("rb") as stream:
            found = hashlib.file_digest(stream, "sha256").hexdigest()
        if found != self.sha256:
            raise InputError(
                f"{self.path} is not the published file: its SHA-256 checksum differs. It is left "
                f"as it is. Move it away to have it downloaded again, or replace it by {self.url}"
            )


@dataclass(frozen=True)
class DataSet:
    description: str
    licence: str
    citation: str
    downloads: tuple[Download, ...] = ()  # joined in this order
    bundled_file: str | None = None
    without: str | None = None  # keep only distinct rows that this other set lacks
    without_near_copies: bool = False  # of that other set's rows
    left_out: tuple[range, ...] = ()  # positions of rows that are known to be wrong
    includes: str | None = None  # another set, whose sources are known
    table: TableLayout | None = None  # for a set without gases

    def present(self) -> bool:
        """Whether the set can be read without a network."""
        return all(file.path.is_file() for file in self._needed())

    def fetch(self) -> list[Path]:
        """The set's own files, checked, and downloaded first where they are absent."""
        absent = []
        for file in self._needed():
            if file.path.is_file():
                file.verify()
            else:
                absent.append(file)
        if absent:
            _download(absent)
        if self.bundled_file:
            return [bundled.folder("data") / self.bundled_file]
        return [file.path for file in self.downloads]

    def credit(self, name: str) -> str:
        if self.bundled_file:
            return f"{name}: {self.description}"
        terms = _TERMS.get(self.licence, f"is licensed {self.licence}")
        return f"{name} {terms}. Cite: {self.citation}"

    def _needed(self) -> tuple[Download, ...]:
        return self.downloads + (CATALOGUE[self.without].downloads if self.without else ())


def published_names() -> set[str]:
    """The names of the catalogue's files, which their rows have as `source`."""
    names = {file.name for entry in CATALOGUE.values() for file in entry.downloads}
    return names | {entry.bundled_file for entry in CATALOGUE.values() if entry.bundled_file}


def data_folder() -> Path:
    if folder := os.environ.get("DGADIAG_DATA"):
        return Path(folder).expanduser()
    return user_cache_path("dgadiag")


def _download(files: list[Download]) -> None:
    from dgadiag.catalogue.downloading import DownloadError, download  # Slow to import.

    for done, file in enumerate(files):
        try:
            download(file.url, file.path, file.sha256)
        except DownloadError as cause:
            wanted = "".join(f"\n  {each.name}  from {each.url}" for each in files[done:])
            raise InputError(
                f"{file.name} is absent and could not be downloaded ({cause}). Set DGADIAG_DATA to "
                f"a folder that holds {file.folder}/, or put these into {file.path.parent}:{wanted}"
            ) from None


def _dgalab(description: str, files: dict[str, str], without: str | None = None) -> DataSet:
    commit = "6735e78947be8b4301b57558ba1b2fbe5f3ac0ce"
    url = f"{GITHUB}/Saleh860/DGA/{commit}/datasets"
    return DataSet(
        description,
        licence="CC BY-NC 4.0",
        citation='Ibrahim, Ghoneim and Taha, "DGALab: an extensible software implementation for '
        'DGA", IET Gener. Transm. Distrib. 12(18), 2018, doi:10.1049/iet-gtd.2018.5564',
        downloads=tuple(Download("dgalab", name, url, sha256) for name, sha256 in files.items()),
        without=without,
    )


def _benchmark(table: Benchmark) -> DataSet:
    repository, commit, origin = table.publisher
    url, _, name = f"{GITHUB}/{repository}/{commit}/{table.path}".rpartition("/")
    return DataSet(
        f"A table without gases: {table.description}",
        licence=UNCHECKED,
        citation=f"{origin}; this copy is from github.com/{repository}",
        downloads=(Download("benchmarks", name, url, table.sha256),),
        table=table.layout,
    )


_SEVEN_SOURCES = {
    "dataset1_(240).xlsx": "549b48e7c5e2e7add20d54534f849000307da10d5055696474609887fcc1bc9d",
    "dataset2_(99).xlsx": "31e80568d6cef89222ee75ad21431eac917bc0f7cd1590cf8896ebe76b75452f",
    "dataset3_(5).xlsx": "063fc9ffa344976105dc6eb93e01b5626ad3df8110c27f9dc35ac51742a37249",
    "dataset4_(9).xlsx": "92c24d1c92f34a27fff8df6752eaa6297c6c95317850e3a214c1954498db8b5c",
    "dataset5_(8).xlsx": "7689ef17c8c215143222c36a9a152e7def414e5d260c1459d591ed18b2d836ce",
    "dataset6_(19).xlsx": "59463da33be1d73e054420bd85fced2daff040cfcbdf230926137ae8d857a692",
    "dataset7_(6).xlsx": "46a25d6729281402f9aabf6450b3c93d32eef763e213853869d6c93176dedfeb",
}
_FULL_SET = {
    "dataset_(589).xlsx": "68cf8b49b4fdab44b2eb271e49870271f001de44cf0478b43577b160986ca3e3",
}
_CHINA = DataSet(
    "2,321 labelled samples, 740 of them normal; three runs have two gases swapped",
    licence=UNSTATED,
    citation="github.com/alan-456/transformer-fault-dataset",
    downloads=(
        Download(
            "other-fleets",
            "china-2321.xlsx",
            f"{GITHUB}/alan-456/transformer-fault-dataset/0b0f2b1",
            "d475a0b10636162c504158d08339eb18d18a889746f32270d4afcd450445fd87",
            published_as="data.xlsx",
        ),
    ),
)

CATALOGUE: dict[str, DataSet] = {
    "dgalab-386": _dgalab("386 labelled samples from seven sources", _SEVEN_SOURCES),
    "dgalab-589": replace(
        _dgalab("589 labelled samples, among them all of dgalab-386", _FULL_SET),
        includes="dgalab-386",
    ),
    "dgalab-extra": _dgalab(
        "The 196 distinct samples of dgalab-589 that dgalab-386 lacks", _FULL_SET, "dgalab-386"
    ),
    "china-2321": _CHINA,
    "china-clean": replace(
        _CHINA,
        description="The distinct samples of china-2321 outside its swapped runs and DGALab",
        without="dgalab-589",
        without_near_copies=True,
        left_out=(range(106), range(337, 477), range(1253, 1500)),
    ),
    "synthetic": DataSet(
        "Synthetic samples from a seeded generator. They say nothing about real transformers.",
        licence="as dgadiag",
        citation="",
        bundled_file="synthetic.csv",
    ),
    **{name: _benchmark(table) for name, table in BENCHMARKS.items()},
}
