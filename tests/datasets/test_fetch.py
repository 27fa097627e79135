"""Fetching and normalising a small set, with a server on loopback as the network."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rbfgrow.datasets.benchmarks import MIRROR_VARIABLE, fetch, normalise
from rbfgrow.datasets.samples import Samples
from rbfgrow.errors import InputError

ROWS = b"3,30\n1,10\n2,20\n"
EXPECTED = Samples([[1], [2], [3]], [10, 20, 30])


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answers = self.server.answers.get(self.path)
        if not answers:
            self.send_error(404)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(answers.pop(0) if len(answers) > 1 else answers[0])

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def spec(server):
    addresses = [{"url": f"{server.url}/upstream"}, {"url": f"{server.url}/fallback"}]
    return {
        "sha256": EXPECTED.checksum(),
        "layout": {"format": "text", "separator": ",", "target": 2},
        "files": [{"name": "tiny.data", "sha256": sha256(ROWS), "addresses": addresses}],
        "package": {
            "module": "tiny_carrier",
            "files": ["rows.txt"],
            "layout": {"format": "text", "target": 1},
        },
    }


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "raw" / "tiny"


@pytest.fixture
def mirrored(tmp_path, monkeypatch):
    put(tmp_path / "mirror/tiny/tiny.data", ROWS)
    monkeypatch.setenv(MIRROR_VARIABLE, str(tmp_path / "mirror"))
    return tmp_path / "mirror/tiny/tiny.data"


@pytest.fixture
def packaged(tmp_path, monkeypatch):
    put(tmp_path / "site/tiny_carrier/__init__.py", b"raise RuntimeError('imported')")
    put(tmp_path / "site/tiny_carrier/rows.txt", b"20 2\n30 3\n10 1\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    return tmp_path / "site/tiny_carrier/rows.txt"


def source_used(spec, folder):
    fetch("tiny", spec, folder)
    assert normalise("tiny", spec, folder).checksum() == EXPECTED.checksum()
    return json.loads((folder / "source.json").read_text())["source"]


def test_the_mirror_comes_first(spec, folder, server, mirrored, packaged):
    assert source_used(spec, folder) == "mirror"
    assert server.asked == []


def test_a_damaged_mirror_is_reported_and_the_package_used(
    spec, folder, server, mirrored, packaged, caplog
):
    mirrored.write_bytes(ROWS[:-5])
    assert source_used(spec, folder) == "package"
    assert f"refused {mirrored}: truncated or altered" in caplog.text
    assert server.asked == []


@pytest.mark.parametrize("content", [b"20 2\n30 3\n10 1.1\n", b"20 2\n30", b"", b"\xff\x00"])
def test_a_damaged_package_is_passed_over(spec, folder, server, packaged, caplog, content):
    packaged.write_bytes(content)
    server.answers["/upstream"] = [ROWS]
    assert source_used(spec, folder) == "download"
    assert f"refused {packaged}" in caplog.text


def test_a_cut_download_is_retried(spec, folder, server):
    server.answers["/upstream"] = [ROWS[:5], ROWS]
    assert source_used(spec, folder) == "download"
    assert server.asked == ["/upstream"] * 2


def test_the_fallback_may_serve_other_bytes(spec, folder, server):
    crlf = ROWS.replace(b"\n", b"\r\n")
    server.answers["/fallback"] = [crlf]
    spec["files"][0]["addresses"][1]["sha256"] = sha256(crlf)
    assert source_used(spec, folder) == "download"
    assert server.asked == ["/upstream"] * 3 + ["/fallback"]


def test_a_member_of_an_archive(spec, folder, server, tmp_path):
    put(tmp_path / "tiny.data", ROWS)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(tmp_path / "tiny.data", "Tiny/rows")
    server.answers["/upstream"] = [packed.getvalue()]
    spec["files"][0]["addresses"][0] |= {"sha256": sha256(packed.getvalue()), "member": "Tiny/rows"}
    assert source_used(spec, folder) == "download"
    assert sorted(path.name for path in folder.iterdir()) == ["source.json", "tiny.data"]


def test_failure_says_what_was_tried_leaves_nothing_and_names_a_cure_that_works(
    spec, folder, server
):
    put(folder / "source.json", b"{}")
    server.answers["/upstream"] = [ROWS.replace(b"20", b"21")]
    with pytest.raises(InputError) as failure:
        fetch("tiny", spec, folder)
    for part in [
        "'tiny'",
        f"{MIRROR_VARIABLE} is not set",
        "tiny_carrier is not installed",
        "/upstream: refused: truncated or altered",
        "/fallback: 404",
        f"Put tiny.data in {folder}/",
    ]:
        assert part in str(failure.value)
    assert list(folder.iterdir()) == []

    put(folder / "tiny.data", ROWS[:5])
    with pytest.raises(InputError, match=r"folder: refused .*tiny\.data"):
        fetch("tiny", spec, folder)
    put(folder / "tiny.data", ROWS)
    assert source_used(spec, folder) == "folder"


def test_a_file_damaged_after_fetching_is_refused_and_fetched_anew(spec, folder, mirrored):
    fetch("tiny", spec, folder)
    (folder / "tiny.data").write_bytes(ROWS[:5])
    with pytest.raises(InputError, match=r"'tiny'.*truncated or altered.*Delete .*source\.json"):
        normalise("tiny", spec, folder)
    assert source_used(spec, folder) == "mirror"


def test_a_changed_layout_shows_the_new_checksum(spec, folder, mirrored):
    fetch("tiny", spec, folder)
    spec["layout"]["target"] = 1
    with pytest.raises(InputError, match=Samples([[10], [20], [30]], [1, 2, 3]).checksum()):
        normalise("tiny", spec, folder)


def test_normalising_before_fetching(spec, folder):
    with pytest.raises(InputError, match="not fetched"):
        normalise("tiny", spec, folder)
