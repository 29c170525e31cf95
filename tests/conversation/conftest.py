import io
import json

import pytest


@pytest.fixture(autouse=True)
def quick_routing(fitted_router):
    pass


@pytest.fixture
def typing(monkeypatch):
    """`typing("a", "b")` is what the user types next, a line each."""
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


@pytest.fixture
def vague(cli, tmp_path):
    """A request that the local router is unsure of, however it was last fitted."""
    (tmp_path / "vague.txt").write_text("rules\nmodel\nstructure rules api\ndesign rules\nlayer entity\nspec\ncode\n")
    lines = cli("route", "--batch", tmp_path / "vague.txt", "--local", "--format", "json").out.splitlines()
    return next(request["text"] for request in map(json.loads, lines) if not (request["route"] or request["off_topic"]))
