import gzip
import json
import re
import subprocess
from base64 import b64decode

import pytest
from explored import HOSTILE, HOSTILE_REPOSITORY, SHOP

REMARK = "a remark that only the source has"


def saved(cli, repo, *options):
    file = repo.parent / "report.html"
    assert cli("report", repo, "-o", file, "--force", *options).code == 0
    return file.read_text()


def embedded(page):
    blocks = re.findall(r'<script type="application/gzip" id="(\w+)">([^<]*)<', page)
    return {id: gzip.decompress(b64decode(text)).decode() for id, text in blocks}


def head(repo):
    return subprocess.check_output(["git", "-C", repo, "log", "-1", "--format=%H %cs"], text=True).split()


def test_a_report_has_every_section_and_the_same_bytes_each_time(cli, make_repo):
    repo = make_repo(SHOP)
    page = saved(cli, repo)
    assert re.findall(r'<section id="(\w+)"', page) == ["introduction", "review", "findings", "explorer"]
    assert "not at any git commit" in page
    assert saved(cli, repo) == page


def test_source_is_included_only_on_request_and_settings_never(cli, make_repo):
    repo = make_repo(SHOP | {"orders/.env": "PASSWORD=hunter2\n"})
    page = saved(cli, repo)
    assert REMARK not in page + "".join(embedded(page).values())
    sources = embedded(saved(cli, repo, "--source"))["sources"]
    assert REMARK in sources and "hunter2" not in sources


def test_a_report_needs_a_file_and_replaces_none_unasked(cli, make_repo):
    repo = make_repo(SHOP)
    assert "-o" in cli("report", repo).err
    assert "already exists" in cli("report", repo, "-o", repo / "compose.yaml").err


@pytest.mark.parametrize(
    "command", ["report", "check --format html", "layers --format html", "intro --format markdown"]
)
@pytest.mark.parametrize("ref", [(), ("--ref", "HEAD")])
def test_what_is_saved_names_its_repository_commit_and_date(cli, make_repo, commit, tmp_path, command, ref):
    repo = make_repo(SHOP)
    commit(repo)
    cli(*command.split(), repo, *ref, "-o", tmp_path / "saved")
    text, (sha, date) = (tmp_path / "saved").read_text(), head(repo)
    assert "shop-orders" in text and f"commit {sha[:12]} of {date}" in text
    assert ("working tree" in text) == (not ref)


def test_hostile_names_are_text_in_the_file(cli, make_repo):
    page = saved(cli, make_repo(HOSTILE_REPOSITORY), "--source")
    assert "<img" not in page
    assert HOSTILE in json.loads(embedded(page)["dataset"])["nodes"]["name"]


@pytest.mark.parametrize("ref", [(), ("--ref", "HEAD")])
def test_a_subfolder_has_the_findings_of_the_rules_above_it(cli, make_repo, commit, ref):
    files = {"app/a.py": "import app.b\n", "app/b.py": "import app.a\n"}
    repo = make_repo(files | {"archmate.rules": 'foundation { no_cycles("files") }'})
    commit(repo)
    data = json.loads(embedded(saved(cli, repo / "app", *ref))["dataset"])
    [finding] = data["findings"]
    assert {data["nodes"]["name"][finding[end]] for end in ("source", "target")} == {"a.py", "b.py"}
