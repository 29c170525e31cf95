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


@pytest.mark.parametrize("committed", [False, True])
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
    assert wrong_files(cli("check", root, "--format", "json")) == ["core/mail.py"]


def test_without_history_a_moved_file_is_known_by_its_name(cli, baselined, commit, tmp_path):
    root = baselined(SHOP)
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
    return set((root / "archmate.baseline").read_text().splitlines()[3:])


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
