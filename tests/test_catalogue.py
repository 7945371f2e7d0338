import hashlib
import os
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from dgadiag.catalogue import CATALOGUE, UNSTATED, DataSet, Download, downloading
from dgadiag.catalogue.tables import TableLayout
from dgadiag.config.schema import Data
from dgadiag.datasets.tables import load_table
from dgadiag.dga.copies import near_copies
from dgadiag.dga.keys import gas_keys, shared_rows
from dgadiag.dga.names import CLASSES
from dgadiag.errors import InputError
from dgadiag.reading import read_file, read_samples

HEADER = "h2,ch4,c2h6,c2h4,c2h2,act\n"
FILES = {"a_(2).csv": HEADER + "1,2,3,4,5,1\n6,7,8,9,0.001,2\n", "b.csv": HEADER + "9,x,9,9,9,6\n"}


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A loopback server that publishes the set `toy`, and an empty data folder."""
    site, requests, mishaps = tmp_path / "site/toy", [], []
    site.mkdir(parents=True)

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if not mishaps:
                return super().do_GET()
            self.send_response(mishaps.pop())
            self.send_header("Content-Length", "9")  # And none of it follows.
            return self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=site.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    downloads = []
    for name, text in FILES.items():
        (site / name).write_text(text)
        sha256 = hashlib.sha256(text.encode()).hexdigest()
        downloads.append(Download("toy", name, f"{url}/toy", sha256))
    monkeypatch.setitem(CATALOGUE, "toy", DataSet("Toy", "CC0", "A paper", tuple(downloads)))
    monkeypatch.setenv("DGADIAG_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("DGADIAG_MIRROR", url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloading, "RETRY", downloading.RETRY.new(backoff_factor=0))
    folder = tmp_path / "data/toy"
    yield SimpleNamespace(site=site, folder=folder, requests=requests, mishaps=mishaps, url=url)
    server.shutdown()
    server.server_close()


def test_a_set_is_downloaded_once_and_joined(publisher, monkeypatch):
    monkeypatch.delenv("DGADIAG_MIRROR")
    assert not CATALOGUE["toy"].present()
    for _ in range(2):
        reading = read_file("toy")
    assert len(publisher.requests) == 2 and CATALOGUE["toy"].present()
    assert reading.table["fault"].tolist() == ["PD", "D1", "T3"]
    assert reading.table["source"].tolist() == ["a_(2).csv", "a_(2).csv", "b.csv"]
    assert reading.problems["row"].tolist() == [2]
    assert reading.place(2) == "b.csv row 2"
    assert "CC0" in reading.notes[0] and "A paper" in reading.notes[0]


def test_a_download_with_the_wrong_checksum_is_not_kept(publisher):
    (publisher.site / "b.csv").write_text("other")
    with pytest.raises(InputError, match=r"b\.csv.*wrong SHA-256"):
        read_file("toy")
    assert [path.name for path in publisher.folder.iterdir()] == ["a_(2).csv"]


def test_a_busy_server_is_asked_again(publisher):
    publisher.mishaps += [429, 500, 503, 522]
    assert len(read_file("toy").table) == 3 and len(publisher.requests) == 6


@pytest.mark.parametrize(
    ("code", "cause", "requests"),
    [
        (429, "answered 429 Too Many Requests", 5),
        (502, "answered 502 Bad Gateway", 5),
        (403, "answered 403 Forbidden", 1),
        (200, "broke off midway", 1),
    ],
)
def test_a_server_that_keeps_failing(publisher, code, cause, requests):
    publisher.mishaps += [code] * 9
    with pytest.raises(InputError, match=cause):
        read_file("toy")
    assert len(publisher.requests) == requests and not list(publisher.folder.glob("*"))


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"DGADIAG_MIRROR": "http://{closed}"}, "connection failed: Connection refused"),
        ({"DGADIAG_MIRROR": "http://{silent}"}, "silent for 0.3 s"),
        ({"DGADIAG_MIRROR": "https://{plain}"}, "secure connection failed"),
        ({"DGADIAG_MIRROR": "{plain}"}, "must start with http"),
        ({"http_proxy": "http://{closed}", "no_proxy": "", "NO_PROXY": ""}, "proxy failed"),
        ({"DGADIAG_MIRROR": "https://{plain}", "REQUESTS_CA_BUNDLE": "absent.pem"}, "absent.pem"),
    ],
)
def test_a_failed_connection_names_its_cause(publisher, monkeypatch, variables, cause):
    monkeypatch.setattr(downloading, "TIMEOUT_SECONDS", 0.3 if "silent" in cause else 15)
    with socket.create_server(("127.0.0.1", 0)) as silent, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        places = {
            "plain": publisher.url.removeprefix("http://"),
            "silent": f"127.0.0.1:{silent.getsockname()[1]}",
            "closed": f"127.0.0.1:{closed.getsockname()[1]}",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value.format(**places))
        with pytest.raises(InputError, match=cause):
            read_file("toy")


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o077, 0o600)])
def test_a_download_honours_the_umask(publisher, umask, mode):
    before = os.umask(umask)
    try:
        paths = CATALOGUE["toy"].fetch()
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in paths] == [mode, mode]


def test_a_users_file_with_the_wrong_checksum_is_left_alone(publisher):
    publisher.folder.mkdir(parents=True)
    (publisher.folder / "b.csv").write_text("my edits")
    with pytest.raises(InputError, match=r"b\.csv is not the published file"):
        read_file("toy")
    assert (publisher.folder / "b.csv").read_text() == "my edits"
    assert not publisher.requests


def test_a_folder_that_cannot_be_written(publisher):
    publisher.folder.parent.write_text("a file in its place")
    with pytest.raises(InputError, match="cannot be written"):
        read_file("toy")


def test_an_absent_set_says_which_file_to_put_where(publisher, dgadiag):
    message = dgadiag("data", "fetch", "dgalab-589", code=2).stderr
    assert "dataset_(589).xlsx" in message and "404" in message
    assert str(publisher.folder.parent / "dgalab") in message


def test_a_table_is_downloaded_under_its_own_name_and_layout(publisher, monkeypatch):
    monkeypatch.delenv("DGADIAG_MIRROR")
    file = replace(CATALOGUE["toy"].downloads[0], name="toy.csv", published_as="a_(2).csv")
    layout = TableLayout({"1": "one"}, positive="one")
    monkeypatch.setitem(
        CATALOGUE, "toy", DataSet("Toy", UNSTATED, "A paper", (file,), table=layout)
    )
    [dataset] = load_table(Data(source="toy"), ["columns"])
    assert (dataset.labels.tolist(), dataset.positive) == (["one", "2"], "one")
    assert dataset.about["credits"] == ["toy has no stated licence. Cite: A paper"]
    assert (publisher.folder / "toy.csv").is_file()


def test_a_file_named_like_a_set_is_not_shadowed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("synthetic").write_text(FILES["a_(2).csv"])
    with pytest.raises(InputError, match=r"\./synthetic"):
        read_file("synthetic")
    assert len(read_samples("./synthetic")) == len(read_samples(Path("synthetic"))) == 2


def test_the_synthetic_sample_says_that_it_is():
    reading = read_file("synthetic")
    assert "Synthetic" in reading.notes[0]
    assert set(reading.table["fault"]) <= set(CLASSES)


def test_list_and_fetch(real_data, dgadiag):
    listing = dgadiag("data", "list").stdout
    assert all(f"{name} (present)" in listing for name in CATALOGUE)
    done = dgadiag("data", "fetch", "dgalab-386")
    assert len(done.stdout.splitlines()) == 7 and "CC BY-NC 4.0" in done.stderr
    assert "Did you mean 'dgalab-386'" in dgadiag("data", "fetch", "dgalab386", code=2).stderr


@pytest.mark.parametrize(
    ("name", "counts"),
    [("dgalab-386", [43, 69, 115, 81, 24, 54]), ("dgalab-589", [74, 91, 149, 111, 60, 104])],
)
def test_published_class_counts(real_data, name, counts):
    assert read_samples(name)["fault"].value_counts()[list(CLASSES[1:])].tolist() == counts


def test_the_extra_rows_are_new_and_distinct(real_data):
    extra = read_samples("dgalab-extra")
    assert len(extra) == len(set(gas_keys(extra))) == 196
    assert not shared_rows(extra, read_samples("dgalab-386")).any()


def test_the_clean_chinese_rows_are_distinct_and_new(real_data):
    reading, dgalab = read_file("china-clean"), read_samples("dgalab-589")
    clean = reading.table
    assert len(clean) == len(set(gas_keys(clean))) == 1409
    assert not (shared_rows(clean, dgalab) | near_copies(clean, dgalab)).any()
    assert not {*range(2, 108), *range(339, 479), *range(1255, 1502)} & set(reading.places)
