import pytest
from hypothesis import given
from hypothesis import strategies as st

from archmate.languages.python.dependencies import extract


def pairs(codebase):
    return {edge[:2] for edge in codebase.edges}


def unresolved(codebase):
    return [use.name for use in codebase.coverage.unresolved_imports]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["code/lib"]'),
        ("pyproject.toml", '[tool.setuptools.package-dir]\n"" = "code/lib"'),
        ("pyproject.toml", '[tool.setuptools.package-dir]\nmoney = "code/lib/money"'),
        ("pyproject.toml", '[[tool.poetry.packages]]\ninclude = "money"\nfrom = "./code/lib/"'),
        ("pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["code/lib/money"]'),
        ("pyproject.toml", '[tool.hatch.build.targets.wheel.sources]\n"code/lib" = ""'),
        ("pyproject.toml", '[tool.hatch.build]\nsources = ["code/lib"]'),
        ("pyproject.toml", '[tool.pdm.build]\npackage-dir = "code/lib"'),
        ("pyproject.toml", '[tool.uv.build-backend]\nmodule-root = "code/lib"'),
        ("pyproject.toml", '[tool.maturin]\npython-source = "code/lib"'),
        ("pyproject.toml", '[tool.scikit-build]\nwheel.packages = ["code/lib/money"]'),
        ("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = [".", "code/lib"]'),
        ("api/pyproject.toml", '[tool.polylith.bricks]\n"../code/lib/money/tax" = "money/tax"'),
        ("setup.cfg", "[options]\npackage_dir =\n    =code/lib\npackages = find:\n"),
        ("setup.py", "setup(package_dir={'': 'code/lib'})"),
        ("pytest.ini", "[pytest]\npythonpath = api code/lib\n"),
    ],
)
def test_a_root_that_a_tool_states_is_searched_first(scan, name, text):
    files = {"api/web/views.py": "from money.tax import rates", "code/lib/money/tax/rates.py": ""}
    files |= {"old/setup.py": "", "old/money/tax/rates.py": ""}
    assert pairs(scan(files | {name: text})) == {("api/web/views.py", "code/lib/money/tax/rates.py")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[tool.setuptools.package-dir]\n"acme.money" = "lib"'),
        ("pyproject.toml", '[tool.hatch.build.targets.wheel.force-include]\nlib = "acme/money"'),
        ("setup.cfg", "[options]\npackage_dir =\n    acme.money = lib\n"),
        ("setup.py", 'setup(\n    package_dir={\n        "acme.money": "lib",\n    },\n)'),
    ],
)
def test_a_folder_has_the_name_that_the_build_gives_it(scan, name, text):
    code = "import json\nfrom acme.money import tax\nimport acme.money.gone"
    codebase = scan({name: text, "lib/__init__.py": "", "lib/cart.py": code, "lib/tax.py": "", "lib/json.py": ""})
    assert pairs(codebase) == {("lib/cart.py", "lib/tax.py")}
    assert codebase.files["lib/cart.py"].package == "acme.money.cart"
    assert unresolved(codebase) == ["acme.money.gone"]


def test_a_package_may_go_on_under_a_second_root(scan):
    files = {"pyproject.toml": '[tool.hatch.build]\nsources = ["bases", "parts"]', "parts/shop/tax.py": ""}
    files |= {"bases/shop/__init__.py": "", "parts/shop/__init__.py": "", "bases/shop/api.py": "import shop.tax"}
    assert pairs(scan(files)) == {("bases/shop/api.py", "parts/shop/tax.py")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["money_new>=2"]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\ncash = { path = "../libs/new" }'),
        ("requirements.txt", "-e ../libs/new"),
    ],
)
def test_of_two_packages_of_one_name_the_required_one_is_meant(scan, name, text):
    files = {f"api/{name}": text, "api/main.py": "import money"}
    for age in ("aged", "new"):
        files |= {f"libs/{age}/pyproject.toml": f'project.name = "money-{age}"', f"libs/{age}/money/__init__.py": ""}
    assert pairs(scan(files)) == {("api/main.py", "libs/new/money/__init__.py")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["PyYAML", "scikit-learn[all]>1", "fastapi"]'),
        ("setup.py", "setup(install_requires=['PyYAML', 'scikit-learn[all]>1', 'fastapi'])"),
        ("setup.cfg", "[options]\ninstall_requires =\n  PyYAML\n  scikit-learn\n  fastapi\n"),
        ("requirements/base.txt", "PyYAML==6\nscikit-learn\nfastapi"),
        ("Pipfile", '[packages]\nPyYAML = "*"\nscikit-learn = "*"\nfastapi = "*"'),
    ],
)
def test_a_module_that_no_manifest_declares_is_unresolved(scan, name, text):
    files = {
        name: text,
        "main.py": "import os, yaml, sklearn.svm, ledger, api",
        "far/__init__.py": "",
        "far/api.py": "",
    }
    codebase = scan(files)
    assert [use.name for use in codebase.libraries] == ["os", "yaml", "sklearn.svm"]
    assert unresolved(codebase) == ["ledger", "api"]


def test_lazy_imports_are_imports():
    found = extract("lazy import a.b\nlazy  from .c import d\nif x: lazy from e import f\nlazy = 1", "m.py")
    assert [imported[:2] for imported in found.imports] == [("a.b", ""), (".c", "d"), ("e", "f")]


def test_lazy_imports_and_defaults_of_type_parameters_are_parsed(scan):
    code = "lazy from a import b\nclass A[T: int = dict[str, int], *Ts = (\n), U](B[x], k=1): ...\nlazy = 1"
    declared = scan({"m.py": code}).declarations_of("m.py")
    assert declared.problem == ""
    assert [(member.name, member.line) for member in (*declared.types, *declared.variables)] == [("A", 2), ("lazy", 4)]


QUOTES = st.sampled_from(['"', "'", '"""', "'''"])
PLAIN = st.sampled_from(["'''\nimport no\n'''", '"}"', "'#'", '"\\""', "{1: 2}[1]", "(lambda: 1)", "x # it's }\n"])


def interpolated(fields):
    prefixes, texts = st.sampled_from(["f", "t", "Rf", "tr"]), st.sampled_from(["", "{{", "}}", "import no #", "\\\\"])
    formats = st.sampled_from(["", "!r", ":#x", ":{width}.{digits}", "=:>3"])
    return st.tuples(prefixes, QUOTES, texts, fields, formats).map(lambda p: "{0}{1}{2}{{ {3}{4}}}{2}{1}".format(*p))


@given(interpolated(st.recursive(PLAIN, interpolated, max_leaves=4)))
def test_the_fields_of_a_string_hide_no_import_and_make_none(string):
    found = extract(f"text = {string}\nimport yes\nif'{{' in text: import too", "m.py")
    assert ([imported.module for imported in found.imports], found.problem) == (["yes", "too"], "")
