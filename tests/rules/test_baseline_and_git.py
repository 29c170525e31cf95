"""A baseline when files move, and when some are not checked out."""

import shutil

import pytest
from git_repositories import RULES, SHOP, WRONG, git, wrong_files
from hypothesis import given
from hypothesis import strategies as st

from archmate.repository.renames import match_renames

JAVA = "src/main/java/shop"
JAVA_SHOP = {
    "archmate.rules": RULES + 'foundation { no_cycles()\n naming { function_level { style("camelCase") } } }',
    f"{JAVA}/web/Api.java": "package shop.web;\nimport shop.core.Cart;\npublic class Api { Cart cart; }",
    f"{JAVA}/core/Cart.java": "package shop.core;\nimport shop.web.Api;\npublic class Cart { Api a; void x_y() {} }",
}


@pytest.fixture
def baselined(cli, make_repo, commit):
    def make(files, folder="."):
        root = make_repo({f"{folder}/{path}": text for path, text in files.items()})
        assert cli("baseline", root / folder).code == 0
        commit(root)
        return root

    return make


def refactor(root, old, new):
    """Rename a class or package as an IDE does."""
    for file in list(root.rglob("*.java")):
        text, moved = (
            file.read_text(),
            root / str(file.relative_to(root)).replace(old.replace(".", "/"), new.replace(".", "/")),
        )
        file.unlink()
        moved.parent.mkdir(parents=True, exist_ok=True)
        moved.write_text(text.replace(old, new))


@pytest.mark.parametrize("state", ["unstaged", "staged", "committed"])
@pytest.mark.parametrize(("old", "new"), [("Api", "Pages"), ("Cart", "Basket"), ("shop.core", "shop.core.sales")])
def test_entries_follow_a_java_refactoring(cli, baselined, commit, old, new, state):
    root = baselined(JAVA_SHOP, "backend")
    project = root / "backend"
    assert len(cli("check", project, "--no-baseline", "--format", "json").json["findings"]) == 3
    refactor(root, old, new)
    if state == "staged":
        git(root, "add", "-A")
    elif state == "committed":
        commit(root)
    since = ["--no-baseline", "--since", "HEAD~1" if state == "committed" else "HEAD"]
    for words in ([], since):
        result = cli("check", project, "--format", "json", *words).json
        assert (result["findings"], result["coverage"]["stale"]) == ([], [])
    update = cli("baseline", project, "--format", "json").json
    assert (update["entries"], update["removed"], update["not_accepted"]) == (4, [], [])
    shutil.rmtree(root / ".git")
    assert cli("check", project).code == 0


def test_a_file_is_followed_through_renames_and_later_rewrites(cli, baselined, commit):
    root = baselined(SHOP)
    for old, new in (("orders", "sales"), ("sales", "deals")):
        git(root, "mv", f"core/{old}.py", f"core/{new}.py")
        commit(root)
    (root / "core/deals.py").write_text(WRONG + "".join(f"rate_{number} = {number}\n" for number in range(50)))
    commit(root)
    assert [cli("check", root).code, cli("check", root, "--ref", "main").code] == [0, 0]


@pytest.mark.parametrize(("old", "new"), [("Api", "Pages"), ("Cart", "Basket"), ("shop.core", "shop.core.sales")])
def test_entries_follow_a_refactoring_with_no_history(cli, baselined, commit, tmp_path, old, new):
    root = baselined(JAVA_SHOP)
    refactor(root, old, new)
    commit(root)
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "shallow")
    git(tmp_path, "clone", "-q", "--filter=blob:none", root.as_uri(), "partial")
    shutil.rmtree(root / ".git")
    for folder in (tmp_path / "shallow", tmp_path / "partial", root):
        result = cli("check", folder, "--format", "json").json
        assert (result["findings"], result["coverage"]["stale"]) == ([], [])


@pytest.mark.parametrize("in_git", [False, True])
def test_a_file_that_speaks_of_its_old_name_is_followed(cli, baselined, in_git):
    root = baselined(SHOP | {"core/orders.py": WRONG + "orders = []\nopen_orders = list(filter(None, orders))\n"})
    (root / "core/orders.py").rename(root / "core/sales.py")
    if not in_git:
        shutil.rmtree(root / ".git")
    assert cli("check", root).code == 0


def test_a_file_that_shares_only_boilerplate_does_not_inherit_an_entry(cli, baselined):
    licence = "".join(f"# Clause {number} of the licence\n" for number in range(40))
    root = baselined(SHOP | {"core/orders.py": licence + WRONG + "total = 1\ntax = 2\n", "core/stock.py": licence})
    shutil.rmtree(root / ".git")
    (root / "core/orders.py").unlink()
    (root / "core/stock.py").write_text(licence + WRONG + "level = 1\nlimit = 2\n")
    assert wrong_files(cli("check", root, "--format", "json")) == ["core/stock.py"]


def test_a_fingerprint_is_renewed_only_when_its_file_has_changed_much(cli, baselined):
    lines = [f"rate_{number} = {number}\n" for number in range(40)]
    root = baselined(SHOP | {"core/orders.py": WRONG + "".join(lines)})
    before = (root / "archmate.baseline").read_text()
    for edited, is_renewed in ((lines[1:], False), (map(str.upper, lines), True)):
        (root / "core/orders.py").write_text(WRONG + "".join(edited))
        cli("baseline", root)
        assert ((root / "archmate.baseline").read_text() != before) == is_renewed


@pytest.mark.parametrize("committed", [False, True, None])
@pytest.mark.parametrize("replaced", [False, True])
def test_a_copy_or_an_unrelated_file_does_not_inherit_an_entry(cli, baselined, commit, replaced, committed):
    root = baselined(SHOP)
    if replaced:
        (root / "core/orders.py").unlink()
    (root / "core/mail.py").write_text(
        WRONG + ("def send(address, subject):\n    return subject\n" if replaced else "")
    )
    if committed:
        commit(root)
    elif committed is None:
        shutil.rmtree(root / ".git")
    assert wrong_files(cli("check", root, "--format", "json")) == ["core/mail.py"]


def test_without_a_fingerprint_a_moved_file_is_known_by_its_name(cli, baselined, commit, tmp_path):
    root = baselined(SHOP)
    (root / "archmate.baseline").write_text("format 1\nlayer-dependency | core/orders.py | web/views.py")
    (root / "core/sales").mkdir()
    git(root, "mv", "core/orders.py", "core/sales")
    commit(root)
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "shallow")
    assert [cli("check", tmp_path / "shallow").code, cli("check", root.as_uri()).code] == [0, 0]


@given(st.lists(st.text("abc \n", max_size=30), max_size=8))
def test_files_that_only_move_are_all_followed(texts):
    old, new = ({f"{top}/part{number}/index.ts": text for number, text in enumerate(texts)} for top in ("lib", "src"))
    assert match_renames(old, new) == dict(zip(old, new, strict=True))


def entries(root):
    return {line for line in (root / "archmate.baseline").read_text().splitlines()[3:] if line[0] != "#"}


@pytest.mark.parametrize("accept", [[], ["--accept"]])
@pytest.mark.parametrize("left_out", ["web", "billing"])
def test_a_sparse_checkout_loses_only_the_entries_that_are_seen_to_be_fixed(cli, baselined, left_out, accept):
    files = {
        "archmate.rules": RULES + "foundation { no_cycles() }",
        "web/views.py": "import core.orders",
        "billing/core/tax.py": WRONG,
        "admin/web/home.py": "",
        "core/stock.py": "import admin.web.home",
    }
    root = baselined(SHOP | files)
    before = entries(root)
    git(root, "sparse-checkout", "set", *{"web", "billing", "core", "admin"} - {left_out})
    (root / "core/stock.py").write_text("")
    assert len(cli("check", root, "--format", "json").json["coverage"]["stale"]) == 1
    assert cli("baseline", root, *accept).code == 0
    assert before - entries(root) == {"layer-dependency | core/stock.py | admin/web/home.py"}


def test_a_missing_file_keeps_its_entries_until_git_is_told_of_its_deletion(cli, baselined):
    root = baselined(SHOP)
    (root / "core/orders.py").unlink()
    assert "git rm" in cli("baseline", root).out
    assert len(entries(root)) == 1
    git(root, "rm", "-q", "core/orders.py")
    cli("baseline", root)
    assert entries(root) == set()


def test_a_clone_with_only_some_paths_checked_out_keeps_the_other_entries(cli, baselined, tmp_path):
    root = baselined(SHOP | {"billing/core/tax.py": WRONG})
    git(tmp_path, "clone", "-q", "--no-checkout", root, clone := tmp_path / "clone")
    git(clone, "checkout", "HEAD", "--", "core", "web", "archmate.rules", "archmate.baseline")
    (clone / "core/orders.py").write_text("")
    cli("baseline", clone)
    assert entries(clone) == {"layer-dependency | billing/core/tax.py | web/views.py"}


def test_a_file_that_was_moved_out_of_a_sparse_checkout_keeps_its_entries(cli, baselined, commit, tmp_path):
    root = baselined(SHOP | {"billing/core/tax.py": ""})
    git(root, "mv", "core/orders.py", "billing/core/sales.py")
    commit(root)
    git(tmp_path, "clone", "-q", "--depth=1", "--sparse", root.as_uri(), clone := tmp_path / "clone")
    git(clone, "sparse-checkout", "set", "core", "web")
    cli("baseline", clone)
    assert len(entries(clone)) == 1


def test_a_missing_submodule_keeps_its_entries(cli, make_repo, commit):
    commit(billing := make_repo({"core/tax.py": WRONG}))
    commit(root := make_repo(SHOP))
    git(root, "submodule", "-q", "add", billing.as_uri(), "billing")
    cli("baseline", root)
    commit(root)
    before = entries(root)
    git(root, "submodule", "-q", "deinit", "billing")
    assert "could not be checked here: 1" in cli("baseline", root).out
    assert entries(root) == before


def test_an_unreadable_file_keeps_the_entries_that_point_at_it(cli, baselined):
    root = baselined(SHOP | {"web/other.py": ""})
    (root / "web/views.py").write_text("page = 1", encoding="utf-16")
    cli("baseline", root)
    assert entries(root) == {"layer-dependency | core/orders.py | web/views.py"}


def test_a_baseline_that_is_not_checked_out_is_not_replaced(cli, baselined):
    root = baselined(SHOP)
    git(root, "sparse-checkout", "set", "--no-cone", "/*", "!archmate.baseline")
    assert (cli("baseline", root).code, (root / "archmate.baseline").exists()) == (2, False)
