import pytest

from archmate.graph.codebase import Codebase
from archmate.languages.facts import Symbol
from archmate.repository.repository import open_repository


def pairs(codebase):
    return {edge[:2] for edge in codebase.edges}


@pytest.mark.parametrize("root", ["", "src/", "backend/", "services/order-api/src/"])
@pytest.mark.parametrize("has_init", [True, False])
def test_packages_resolve_under_any_root_with_or_without_init_files(scan, root, has_init):
    files = {"shop/web/views.py": "from shop.orders import models", "shop/orders/models.py": ""}
    if has_init:
        files |= {f"shop/{folder}__init__.py": "" for folder in ("", "web/", "orders/")}
    codebase = scan({root + path: text for path, text in files.items()})
    assert pairs(codebase) == {(f"{root}shop/web/views.py", f"{root}shop/orders/models.py")}
    assert codebase.files[f"{root}shop/web/views.py"].package == "shop.web.views"


def test_src_is_a_package_where_the_code_says_so(scan):
    codebase = scan({"src/a.py": "from src.b import c", "src/b.py": ""})
    assert pairs(codebase) == {("src/a.py", "src/b.py")}
    assert codebase.files["src/a.py"].package == "src.a"


def test_each_project_prefers_its_own_package_and_can_use_a_shared_one(scan):
    files = {"libs/common/pyproject.toml": "", "libs/common/src/common/__init__.py": ""}
    for name in "ab":
        files |= {
            f"{name}/pyproject.toml": "",
            f"{name}/app/main.py": "import app.db, common",
            f"{name}/app/db.py": "",
        }
    assert pairs(scan(files)) == {
        (f"{name}/app/main.py", target)
        for name in "ab"
        for target in (f"{name}/app/db.py", "libs/common/src/common/__init__.py")
    }


def test_a_namespace_package_spans_projects_and_libraries(scan):
    codebase = scan(
        {
            "a/setup.py": "setup(install_requires=['acme-installed'])",
            "a/acme/web.py": "import acme.core\nimport acme.installed",
            "b/setup.py": "",
            "b/acme/core.py": "",
        }
    )
    assert pairs(codebase) == {("a/acme/web.py", "b/acme/core.py")}
    assert [use.name for use in codebase.libraries] == ["acme.installed"]


def test_relative_imports(scan):
    codebase = scan({"p/__init__.py": "", "p/a.py": "from . import *", "p/q/b.py": "from .. import a"})
    assert pairs(codebase) == {("p/a.py", "p/__init__.py"), ("p/q/b.py", "p/a.py")}


def test_scripts_import_their_neighbours(scan):
    codebase = scan({"tools/release/run.py": "import notes", "tools/release/notes.py": ""})
    assert pairs(codebase) == {("tools/release/run.py", "tools/release/notes.py")}


def test_an_inner_folder_that_is_put_on_the_path(scan):
    files = {f"site/{folder}__init__.py": "" for folder in ("", "apps/", "apps/users/", "apps/goods/")}
    files |= {"site/apps/users/models.py": "", "site/apps/goods/views.py": "from users.models import User"}
    assert pairs(scan(files)) == {("site/apps/goods/views.py", "site/apps/users/models.py")}


def test_a_module_named_like_a_library_does_not_capture_it(scan):
    codebase = scan(
        {
            "app/__init__.py": "",
            "app/main.py": "import logging, celery\nimport app.celery",
            "app/celery.py": "from celery import Celery",
            "app/logging.py": "",
            "alembic/env.py": "from alembic import context",
        }
    )
    assert pairs(codebase) == {("app/main.py", "app/celery.py")}
    assert not codebase.coverage.unresolved_imports
    assert codebase.locate("app/celery.py", "Celery") == Symbol("", "celery.Celery")


def test_a_module_that_imports_itself_is_neither_an_edge_nor_a_library(scan):
    codebase = scan({"shop/a.py": "import shop.a"})
    assert (codebase.edges, codebase.libraries) == ([], [])


def test_a_missing_module_is_unresolved_but_a_compiled_one_is_not(scan):
    codebase = scan({"p/__init__.py": "", "p/a.py": "from p.gone import x, y\nfrom .fast import z", "p/fast.pyx": ""})
    assert codebase.coverage.unresolved_imports == [("p/a.py", "p.gone", 1)]


def test_an_edge_is_type_only_when_all_its_imports_are(scan):
    guarded = "if TYPE_CHECKING:\n    import b, c\ndef f():\n    import c\n"
    assert scan({"a.py": guarded, "b.py": "", "c.py": ""}).edges == [
        ("a.py", "b.py", 2, True),
        ("a.py", "c.py", 4, False),
    ]


def test_a_package_can_be_scanned_by_itself(make_repo):
    root = make_repo({"__init__.py": "", "a.py": "from shop import b", "b.py": ""}, name="shop")
    assert pairs(Codebase(open_repository(root))) == {("a.py", "b.py")}


def test_roles_come_from_the_layout_and_never_from_a_bare_name(scan):
    roles = {
        "shop/test/client.py": "production",
        "shop/build/lib/steps.py": "production",
        "shop/venv/create.py": "production",
        "shop/tests.py": "test",
        "tests/helpers.py": "test",
        "test/test_a.py": "test",
        "test/helpers.py": "test",
    }
    left_out = {"env/pyvenv.cfg": "", "env/bin/tool.py": "", "build/lib/shop/a.py": "", "pyproject.toml": ""}
    codebase = scan(dict.fromkeys(roles, "") | left_out)
    assert {path: file.role for path, file in codebase.files.items()} == roles


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("Order", Symbol("shop/models/order.py", "Order")),
        ("m.Order.Meta", Symbol("shop/models/order.py", "Order.Meta")),
        ("shop.models.order", Symbol("shop/models/order.py", "")),
        ("LIMIT", Symbol("shop/settings.py", "LIMIT")),
        ("router", Symbol("shop/api/router.py", "router")),
        ("Router", Symbol("", "fastapi.APIRouter")),
        ("db.Model", Symbol("", "django.db.models.Model")),
        ("View", Symbol("shop/main.py", "View")),
        ("local", None),
        ("missing", None),
    ],
)
def test_names_are_followed_to_their_definition(scan, name, symbol):
    codebase = scan(
        {
            "shop/__init__.py": "",
            "shop/main.py": """
                import shop.models as m, shop.api
                from django.db import models as db
                from django.views import View
                from .api import Router, router
                from .models import Order
                from .settings import *
                class View(View): ...
            """,
            "shop/settings.py": """
                from .main import *
                if True:
                    LIMIT: int = f(
                        missing=1)
                def f():
                    local = 1
            """,
            "shop/models/__init__.py": "from .order import *",
            "shop/models/order.py": "class Order: ...",
            "shop/api/__init__.py": "from fastapi import APIRouter as Router\nfrom .router import router",
            "shop/api/router.py": "router = 1",
        }
    )
    assert codebase.locate("shop/main.py", name) == symbol
    assert codebase.module("shop/main.py", "shop.models") == Symbol("shop/models/__init__.py", "")
