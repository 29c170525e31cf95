"""Users that neither name nor call what changes."""

import pytest

APP = "from flask import Flask\napp = Flask('a')\n"
SCHEMAS = """
from marshmallow import Schema, fields
class Guest(Schema): name = fields.String()
class ShortGuest(Guest): pass
class Party(Schema): guests = fields.List(fields.Nested(ShortGuest))
class MyParty(Party): pass
class Venue(Schema): pass
"""


def test_a_class_reaches_the_users_of_its_subclasses_and_of_what_nests_them(cli, make_repo, monkeypatch):
    routes = (f"@app.get('/{name}')\ndef get_{name}(): return {name}().dump(1)\n" for name in ("MyParty", "Venue"))
    monkeypatch.chdir(make_repo({"s.py": SCHEMAS, "api.py": f"from s import MyParty, Venue\n{APP}{''.join(routes)}"}))
    endpoints = cli("impact", "Guest", "--format", "json").json["endpoints"]
    assert [endpoint["name"] for endpoint in endpoints] == ["GET /MyParty"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "plugins/ox.py": "def busy(): pass",
            "api.py": "from importlib import import_module\ndef go(name):\n"
            "  module = import_module(f'plugins.{name}')\n  module.busy()",
        },
        {
            "plugins/ox.js": "export function busy() {}",
            "api.js": "function go(name) {\n\n  const plugin = require(`./plugins/${name}`)\n  plugin.busy() }",
        },
        {
            "plugins/ox.js": "export function busy() {}",
            "api.js": "async function go(name) {\n\n  const p = await import(`./plugins/${name}`)\n  p.busy() }",
        },
    ],
)
def test_a_call_on_a_module_with_a_computed_name_is_a_gap(cli, make_repo, monkeypatch, files):
    monkeypatch.chdir(make_repo(files))
    for command in (["impact", "busy"], ["find", "function", "calls", "busy"]):
        gaps = cli(*command, "--format", "json").json["gaps"]
        assert [gap["line"] for gap in gaps if "loaded by name" in gap["text"]] == [4]


def test_a_new_decorator_reaches_its_endpoint(cli, make_repo, commit):
    route = APP + "def public(view): return view\n@app.get('/a')\n{}def a(): pass\n@app.get('/b')\ndef b(): pass\n"
    root = make_repo({"api.py": route.format("")})
    commit(root)
    (root / "api.py").write_text(route.format("@public\n"))
    assert cli("check", root, "--since", "HEAD", "--format", "json").json["since"]["reaches"]["endpoints"] == ["GET /a"]
