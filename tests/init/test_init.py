import pytest

from archmate.errors import UsageError
from archmate.files import write_atomically

FEATURES = {
    "src/cart/cart.controller.ts": "import '@nestjs/common'; import './cart.service'",
    "src/cart/cart.service.ts": "import './cart.repository'",
    "src/cart/cart.repository.ts": "import './cart.service'",
    "src/user/user.controller.ts": "import '@nestjs/common'; import './user.service'",
    "src/user/user.service.ts": "import './user.repository'",
    "src/user/user.repository.ts": "",
}
LIBRARY = {
    "kit/cli/run.py": "import kit.core.read\nimport kit.core.add",
    "kit/cli/help.py": "",
    "kit/core/read.py": "import kit.log.write",
    "kit/core/add.py": "import kit.cli.help",
    "kit/log/write.py": "",
}


def add(repo, path, text):
    write_atomically(repo / path, text)


def new_findings(cli, repo):
    outcome = cli("check", repo, "--format", "json")
    assert outcome.code == (1 if outcome.json["findings"] else 0)
    return [(finding["file"], finding["target"]) for finding in outcome.json["findings"]]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_check_passes_at_once_and_the_rules_hold_for_a_new_feature(cli, make_repo, lang):
    repo = make_repo(FEATURES)
    baselined = cli("init", repo, "--format", "json", "--lang", lang).json["baselined"]
    assert baselined == {"layer-dependency": 1, "new-cycle": 4}
    assert new_findings(cli, repo) == []
    add(repo, "src/pay/pay.service.ts", "import '../user/user.controller'; import '../user/user.repository'")
    targets = {target for file, target in new_findings(cli, repo) if file == "src/pay/pay.service.ts"}
    assert targets == {"src/user/user.controller.ts", "src/user/user.repository.ts"}


@pytest.mark.parametrize("habit", [False, True])
def test_skipping_the_service_is_allowed_only_where_the_code_does_so(cli, make_repo, habit):
    skip = "import '@nestjs/common'; import '../user/user.repository'"
    repo = make_repo(FEATURES | ({"src/tag/tag.controller.ts": skip} if habit else {}))
    cli("init", repo)
    add(repo, "src/user/admin.controller.ts", skip)
    assert len(new_findings(cli, repo)) == (0 if habit else 1)


def test_a_library_keeps_the_dependencies_that_its_modules_have(cli, make_repo):
    repo = make_repo(LIBRARY | {"kit/net/send.py": ""})
    modules = cli("init", repo, "--format", "json").json["modules"]
    assert {module["name"]: module["uses"] for module in modules} == {
        "cli": ["core"],
        "core": ["cli"],
        "log": [],
        "net": [],
    }
    add(repo, "kit/cli/more.py", "import kit.log.write")
    add(repo, "kit/net/deep/more.py", "import kit.core.read")
    assert new_findings(cli, repo) == [("kit/net/deep/more.py", "kit/core/read.py")]


def test_files_that_use_nothing_yet_may_not_form_a_cycle(cli, make_repo):
    repo = make_repo({"a.py": "", "b.py": ""})
    assert cli("init", repo).code == 0
    assert new_findings(cli, repo) == []
    add(repo, "a.py", "import b")
    add(repo, "b.py", "import a")
    assert len(new_findings(cli, repo)) == 1


def test_odd_folder_names_stay_text_in_the_rules(cli, make_repo):
    repo = make_repo({'a"${x}/one.ts': "import '../[b] {c,d}/two'", "[b] {c,d}/two.ts": "", "e/f.ts": ""})
    assert [module["files"] for module in cli("init", repo, "--format", "json").json["modules"]] == [1, 1, 1]
    assert new_findings(cli, repo) == []
    add(repo, "[b] {c,d}/three.ts", "import '../e/f'")
    assert new_findings(cli, repo) == [("[b] {c,d}/three.ts", "e/f.ts")]


@pytest.mark.parametrize("name", ["archmate.rules", "archmate.baseline"])
def test_nothing_is_overwritten_unasked(cli, make_repo, name):
    repo = make_repo(LIBRARY | {name: "mine"})
    outcome = cli("init", repo)
    assert (outcome.code, [path.read_text() for path in repo.glob("archmate.*")]) == (2, ["mine"])
    assert "--force" in outcome.err
    assert cli("init", repo, "--force").code == 0
    assert new_findings(cli, repo) == []


def test_a_link_is_replaced_and_never_written_through(cli, make_repo, tmp_path):
    repo = make_repo(LIBRARY)
    (repo / "archmate.rules").symlink_to(tmp_path / "outside")
    assert [cli("init", repo).code, cli("init", repo, "--force").code] == [2, 0]
    assert not (tmp_path / "outside").exists()


@pytest.mark.parametrize("old", [{}, {"archmate.baseline": "mine"}])
def test_a_failed_write_leaves_things_as_they_were(cli, make_repo, monkeypatch, old):
    def write(path, content):
        if path.name == "archmate.rules":
            raise UsageError("No space left on device")
        write_atomically(path, content)

    monkeypatch.setattr("archmate.functions.init.write_atomically", write)
    repo = make_repo(LIBRARY | old)
    assert cli("init", repo, "--force").code == 2
    assert {path.name: path.read_text() for path in repo.glob("*archmate.*")} == old


def test_a_url_or_ref_is_refused(cli, make_repo, commit):
    commit(repo := make_repo(LIBRARY))
    for outcome in (cli("init", repo.as_uri()), cli("init", repo, "--ref", "main")):
        assert outcome.code == 2
        assert "no URL or ref" in outcome.err
    assert not list(repo.glob("archmate.*"))


@pytest.mark.parametrize("ending", ["API", "Desk"])
def test_a_new_controller_is_governed_whatever_the_team_calls_them(cli, make_repo, ending):
    web = "import org.springframework.web.bind.annotation.RestController;"
    files = {
        f"shop/{folder}/{noun}{suffix}.java": f"package shop.{folder}; {imports} class {noun}{suffix} {{}}"
        for noun in ("Book", "Cart", "User")
        for folder, suffix, imports in [
            ("front", ending, f"{web} import shop.service.{noun}Service;"),
            ("service", "Service", f"import shop.dao.{noun}Dao;"),
            ("dao", "Dao", ""),
        ]
    }
    repo = make_repo(files)
    cli("init", repo)
    add(repo, f"shop/front/Pay{ending}.java", "package shop.front; import shop.dao.BookDao;")
    assert new_findings(cli, repo) == [(f"shop/front/Pay{ending}.java", "shop/dao/BookDao.java")]


def test_every_features_service_is_in_a_layer_though_adapters_share_the_suffix(cli, make_repo):
    files = {"README.md": "A hexagonal service."}
    for name in ("cart", "user", "pay", "tag", "mail", "stock", "order", "review"):
        files |= {
            f"src/{name}/{name}.controller.ts": f"import '@nestjs/common'; import './{name}.service'",
            f"src/{name}/{name}.service.ts": f"import './domain/{name}'",
            f"src/{name}/domain/{name}.ts": "export class Item {}",
            f"src/{name}/infrastructure/table.ts": f"import '../domain/{name}'",
            f"src/{name}/infrastructure/disk.service.ts": f"import '../domain/{name}'",
        }
    repo = make_repo(files)
    cli("init", repo)
    assert cli("check", repo, "--format", "json").json["coverage"]["files_in_no_layer"] == []
    add(repo, "src/gift/gift.service.ts", "import '../user/infrastructure/table'")
    assert new_findings(cli, repo) == [("src/gift/gift.service.ts", "src/user/infrastructure/table.ts")]
