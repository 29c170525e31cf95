import json
import os
import subprocess

import pytest
from explored import HOSTILE, HOSTILE_REPOSITORY, SHOP

pytestmark = pytest.mark.likec4

READ = """
import { readFileSync } from "node:fs";
import { LikeC4 } from "likec4";
const likec4 = await LikeC4.fromSource(readFileSync(0, "utf8"), { logger: false, throwIfInvalid: true });
const model = await likec4.computedModel();
const links = [...model.relationships()].map(({ source, target, title }) => [source.title, target.title, title]);
console.log(JSON.stringify([links, [...model.views()].map((view) => view.title)]));
process.exit();
"""


def parse(text):
    """The relations and the views that LikeC4 itself finds in it."""
    folder = os.environ.get("LIKEC4")
    assert folder, "Put in LIKEC4 a folder in which `npm install likec4` has been run."
    command = ["node", "--input-type=module", "-e", READ]
    links, views = json.loads(subprocess.check_output(command, cwd=folder, input=text, text=True))
    return set(map(tuple, links)), set(views)


def test_the_parser_refuses_a_broken_model():
    with pytest.raises(subprocess.CalledProcessError):
        parse("model { nothing -> nowhere }")


def test_services_and_their_modules_are_exported(cli, make_repo):
    links, views = parse(cli("export", make_repo(SHOP)).out)
    assert {("orders", "stock", "HTTP"), ("logic", "data", "1 import")} <= links
    assert {"Services of shop-orders", "Modules of orders", "Modules of shop-orders"} <= views


def test_any_name_survives(cli, make_repo):
    links, _ = parse(cli("export", make_repo(HOSTILE_REPOSITORY)).out)
    assert links == {(HOSTILE, "plain", "1 import"), ("model", "plain", "1 import")}
