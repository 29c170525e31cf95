"""A small layered project in git, for the tests of clones, CI checkouts and baselines."""

import re
import subprocess

RULES = """
foundation { layered {
    layer("web") { path("**/web/**") }
    layer("core") { path("**/core/**") }
    dependency { "web" dependedOn "core" }
} }
"""
WRONG = "import web.views\n"
SHOP = {"archmate.rules": RULES, "web/views.py": "page = 1\n", "core/orders.py": WRONG, "core/stock.py": "level = 1\n"}
_SETTINGS = ("user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always")


def git(root, *words):
    options = [word for setting in _SETTINGS for word in ("-c", setting)]
    return subprocess.check_output(["git", *options, *map(str, words)], cwd=root, text=True).strip()


def snapshot(root):
    """Every file's contents, those in `.git` too."""
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and ".archmate" not in path.parts}


def follow_advice(outcome):
    """Run the git command that an error ends with."""
    assert outcome.code == 2, outcome
    subprocess.run(re.search(r"with: (git .*)", outcome.err)[1], shell=True, check=True, capture_output=True)


def wrong_files(outcome):
    return [finding["file"] for finding in outcome.json["findings"] if finding["rule"] == "layer-dependency"]
