import pytest

from archmate.context.digest import digest
from archmate.functions.job import Job
from archmate.functions.privacy import audit_in

VAULT = """
    from flask import Flask
    app = Flask(__name__)
    @app.get("/api/zebras")
    def count_zebras():
        return "stripes"
"""
OPEN = VAULT.replace("zebras", "horses").replace("stripes", "manes")
COMMANDS = {
    "explain": ["explain", "count animals", "--open", "vault.py", "--open", "stable.py", "--repo"],
    "narration": ["endpoints", "--explain"],
    "judge": ["check", "--judge", "--rules", 'rest_api { misc("Lists are paged.") }'],
    "api-gen": ["api-gen", "webhooks", "--repo"],
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("in_git", [True, False])
def test_a_glob_holds_when_only_part_of_the_project_is_analysed(
    cli, make_repo, commit, fake_model, monkeypatch, command, in_git
):
    project = make_repo({"services/pay/vault.py": VAULT, "services/pay/stable.py": OPEN})
    commit(project) if in_git else monkeypatch.chdir(project)
    fake_model.configure('[audit]\nprivate_paths = ["services/pay/vault.py"]')
    fake_model.default = "Fine."
    cli(*COMMANDS[command], project / "services/pay")
    assert "horses" in fake_model.everything_sent
    assert "zebras" not in fake_model.everything_sent


def test_a_link_to_a_private_file_is_private(cli, make_repo, fake_model):
    project = make_repo({"secrets/real.py": VAULT, "stable.py": OPEN})
    (project / "vault.py").symlink_to("secrets/real.py")
    fake_model.configure('[audit]\nprivate_paths = ["secrets/"]')
    fake_model.reply("Fine.")
    cli(*COMMANDS["explain"], project)
    assert "manes" in fake_model.everything_sent
    assert "stripes" not in fake_model.everything_sent


def test_the_folders_above_a_project_do_not_make_it_private(cli, make_repo, commit, fake_model):
    project = make_repo({"vault.py": VAULT}, name="private/shop")
    commit(project)
    fake_model.configure('[audit]\nprivate_paths = ["private/"]')
    fake_model.reply("Fine.")
    cli("endpoints", project, "--explain")
    assert "zebras" in fake_model.everything_sent


def test_a_private_name_that_stands_beside_no_path_is_kept_from_the_model(make_repo, fake_model):
    project = make_repo({"secrets/pay.py": "class PayScale: ...\nclass Shared: ...", "stable.py": "horses = Shared()"})
    fake_model.configure('[audit]\nprivate_paths = ["secrets/"]')
    item = {"name": "horses", "file": "stable.py", "detail": "with PayScale and Shared", "members": ["pay_scale"]}
    told = digest({"items": [item]}, 1000, audit_in(Job(), str(project)))
    assert told == {"items": [item | {"detail": "with (private) and Shared", "members": ["(private)"]}]}
