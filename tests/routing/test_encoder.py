import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from archmate.embedding.encoder import EncoderUnavailable, load_encoder
from archmate.embedding.model import MODEL, REVISION, SOURCE_FILES
from archmate.embedding.store import is_prepared, prepare, prepared_folder
from archmate.functions.intents import function_routes, off_topic_examples

LOAD = """
from archmate.embedding.encoder import EncoderUnavailable, load_encoder
from archmate.events import listening
try:
    with listening(print):
        load_encoder()
except EncoderUnavailable as error:
    print(error)
"""


@pytest.fixture
def original():
    prepare()
    return Path(hf_hub_download(MODEL, "config.json", local_files_only=True)).parent


@pytest.fixture
def hub():
    """A hub on which every file is the same wrong JSON, or which refuses all when `status` is changed."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            self.send_response(server.status if server.serves in self.path else 404)
            for header in {"X-Repo-Commit": "1" * 40, "ETag": sha256(b"{}").hexdigest(), "Content-Length": "2"}.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{}")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.serves, server.requests = 200, "/", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def load_from(hub, **variables):
    environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "NO_PROXY": "127.0.0.1"}
    return subprocess.check_output([sys.executable, "-c", LOAD], env=environment | variables, text=True)


def empty_cache(folder):
    return {"HF_HUB_CACHE": str(folder / "hub"), "HF_ASSETS_CACHE": str(folder / "assets"), "HF_HUB_OFFLINE": "0"}


@pytest.mark.parametrize("kind", ["sentence_vectors", "static_vectors"])
def test_a_translation_is_closer_than_another_topic(kind):
    english, chinese, other, _ = getattr(load_encoder(), kind)(["the weather is nice", "天气很好", "open a file", ""])

    assert english @ english == pytest.approx(1, abs=1e-4)
    assert english @ chinese > english @ other + 0.1


def test_tokens_equal_those_of_the_whole_tokenizer(original):
    whole = Tokenizer.from_file(str(original / "tokenizer.json")).compile()
    texts = [*off_topic_examples(), *(text for route in function_routes() for text in route.examples)]
    texts += ["ﬁne ①  Ａｂ\tc", "😀𠀀𠀁 x", "नमस्ते दुनिया", "مرحبا بالعالم", "a_b.c(d)->e"]
    encoder = load_encoder()

    assert [
        text for text in texts if encoder.tokens(text) != list(whole.encode(text, add_special_tokens=False).ids)
    ] == []


def test_a_prepared_folder_can_be_named():
    folder = prepare()

    assert prepare(folder) == folder


def test_two_at_once_convert_a_folder_of_original_files(original, tmp_path, monkeypatch):
    expected = load_encoder().sentence_vectors(["hello"])
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path))

    with ThreadPoolExecutor(2) as pool:
        encoders = list(pool.map(load_encoder, [original, original]))

    assert all((encoder.sentence_vectors(["hello"]) == expected).all() for encoder in encoders)


def test_a_failed_conversion_leaves_nothing(original, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    (tmp_path / "config.json").write_bytes((original / "config.json").read_bytes())
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": [["a", 0]]}, "added_tokens": []}))
    (tmp_path / SOURCE_FILES[-1]).write_bytes(b"cut off")

    with pytest.raises(EncoderUnavailable, match="damaged"):
        load_encoder(tmp_path)

    assert not is_prepared(tmp_path)
    assert not [path for path in prepared_folder(tmp_path).parent.iterdir() if path.is_dir()]


def test_a_download_reports_progress_and_is_checked(hub, tmp_path):
    out = load_from(hub, **empty_cache(tmp_path))

    assert "Downloading the sentence encoder" in out
    assert "total=2" in out
    assert "holds another model" in out


def test_the_pinned_revision_is_asked_for_and_a_mirror_may_serve_only_main(hub, tmp_path):
    hub.serves = "/main/"
    load_from(hub, **empty_cache(tmp_path))
    assert REVISION in hub.requests[0]
    assert hub.requests[-1].endswith("/main/model.safetensors")


def test_a_failing_hub_is_asked_only_once(hub, tmp_path):
    hub.status = 503

    assert "Cannot download the sentence encoder" in load_from(hub, **empty_cache(tmp_path))
    assert len(hub.requests) == 1


def test_a_prepared_encoder_needs_no_network(hub):
    prepare()

    assert load_from(hub) == ""
    assert hub.requests == []
