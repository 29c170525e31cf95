import json
import shutil
import subprocess
import textwrap
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository
from archmate.ui.cli.main import main

pytest_plugins = ["fake_model", "llama_server", "server"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has its own settings, cache and stored data, and no model."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ARCHMATE_HOME", str(folder))
    monkeypatch.setenv("ARCHMATE_DEBUG", "1")
    for name in ("ARCHMATE_MODEL", "ARCHMATE_TOKEN", "OPENAI_BASE_URL", "OPENAI_API_KEY", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def fitted_router(home, tmp_path_factory):
    """Tests that ask for this share the router's cache, which takes seconds to fill."""
    shared = tmp_path_factory.getbasetemp() / "routing-cache"
    shared.mkdir(exist_ok=True)
    (home / "cache").mkdir(exist_ok=True)
    (home / "cache/routing").symlink_to(shared)


@pytest.fixture
def make_repo(tmp_path):
    """`make_repo({"a/b.py": "import c"})` writes a new folder and returns it."""
    numbers = count()

    def make(files, name="shop-orders"):
        root = tmp_path / str(next(numbers)) / name
        root.mkdir(parents=True)
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return root

    return make


@pytest.fixture
def bookshop(tmp_path):
    """A copy of the example service."""
    return shutil.copytree(Path(__file__).parents[1] / "examples/bookshop", tmp_path / "bookshop")


@pytest.fixture
def scan(make_repo):
    """`scan(files)` is the Codebase of those files."""
    return lambda files: Codebase(open_repository(make_repo(files)))


@pytest.fixture
def commit():
    """`commit(folder)` commits everything in it, on branch main, and returns the commit's id."""

    def commit_all(root, message="change"):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-q", "--allow-empty", "-m", message]):
            subprocess.run(["git", *identity, *step], cwd=root, check=True, capture_output=True)
        return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=root, text=True).strip()

    return commit_all


@pytest.fixture
def cli(capsys, monkeypatch):
    """`cli("check", folder)` runs a command in this process. An internal error fails the test."""

    def run(*words):
        monkeypatch.delenv("ARCHMATE_DEBUG", raising=False)
        capsys.readouterr()
        outcome = Outcome(main([str(word) for word in words]), *capsys.readouterr())
        assert "internal error" not in outcome.err, outcome.err
        return outcome

    return run
