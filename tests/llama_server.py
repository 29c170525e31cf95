"""A real llama-server on loopback, for the tests marked `llama`. It is found on PATH or through LLAMA_SERVER."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parent.parent
MODEL = ROOT / ".tools" / "smollm2-135m.gguf"


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory):
    """The server's address, without /v1."""
    program = shutil.which(os.environ.get("LLAMA_SERVER") or "llama-server")
    assert program, "llama-server is needed: put it on PATH, or name it in LLAMA_SERVER"
    MODEL.parent.mkdir(exist_ok=True)
    with FileLock(f"{MODEL}.lock"):
        if not MODEL.exists():
            subprocess.run([sys.executable, ROOT / "scripts" / "make_test_model.py", MODEL], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --threads 1 --temp 0 --offline --no-ui"
    log = tmp_path_factory.mktemp("llama") / "server.log"
    with log.open("w") as output, subprocess.Popen([program, "-m", MODEL, *options.split()], stderr=output) as server:
        try:
            _wait_until_ready(server, f"http://127.0.0.1:{port}", log)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _wait_until_ready(server, url, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{url}/health", timeout=5):
            return
        time.sleep(0.1)
    pytest.fail(f"llama-server did not start:\n{log.read_text()[-2000:]}")


@pytest.fixture
def llama_model(llama_server, home):
    """Sets the server up as two models: `openai`, the default, and `anthropic`. Returns the settings file."""
    tables = (
        f'[models.{provider}]\nprovider = "{provider}"\nmodel = "smol"\nbase_url = "{llama_server}/v1"\n'
        "max_output_tokens = 120\n"
        for provider in ("openai", "anthropic")
    )
    (home / "archmate.toml").write_text('default_model = "openai"\n' + "".join(tables))
    return home / "archmate.toml"
