import pytest

LAYERED = {
    "shop/views.py": "import flask\nimport shop.services",
    "shop/services.py": "import shop.models",
    "shop/models.py": "\nimport shop.services",
    "shop/repository.py": "import shop.models",
}
LIBRARY = {
    "kit/cli/run.py": "import kit.core.text.read\nimport kit.core.math.add",
    "kit/cli/help.py": "import kit.core.text.read",
    "kit/core/text/read.py": "import kit.core.math.add",
    "kit/core/math/add.py": "import kit.cli.help\nimport kit.log.write",
    "kit/log/write.py": "",
    "examples/hello.py": "import kit.cli.run",
}


def test_upward_and_mutual_dependencies_are_red(cli, make_repo):
    repo = make_repo(LAYERED)
    result = cli("layers", repo, "--format", "json").json
    assert result["style"] == "mvc"
    assert {layer["name"]: layer["files"] for layer in result["layers"]}["views"] == ["shop/views.py"]
    assert [(link["from"], link["to"], link["edges"][0]["line"]) for link in result["upward"]] == [
        ("models", "services", 2)
    ]
    assert result["cycles"][0]["members"] == ["models", "services"]
    assert [(link["from"], link["to"]) for link in result["cycles"][0]["cut"]] == [("models", "services")]
    red = [line.split()[:3] for line in cli("layers", repo).out.splitlines() if "-x->" in line]
    assert red == [["services", "-x->", "models"], ["models", "-x->", "services"]]
    for format in ("mermaid", "dot", "svg"):
        assert "反向依赖" in cli("layers", repo, "--format", format, "--lang", "zh").out


def test_a_library_gets_a_map_with_coupling_and_the_cheapest_cut(cli, make_repo):
    result = cli("layers", make_repo(LIBRARY), "--format", "json").json
    assert (result["style"], result["layers"], result["files_off_the_map"]) == ("unknown", [], 1)
    coupling = [
        (module["name"], module["fan_in"], module["fan_out"], module["instability"]) for module in result["modules"]
    ]
    assert coupling == [("cli", 1, 1, 0.5), ("core", 1, 2, 0.67), ("log", 1, 0, 0.0)]
    [cycle] = result["cycles"]
    assert [edge["source"] for link in cycle["cut"] for edge in link["edges"]] == ["kit/core/math/add.py"]


@pytest.mark.parametrize("name", ["core", "kit.core", "kit/core/", "Core"])
def test_zooming_into_a_module(cli, make_repo, name):
    result = cli("layers", make_repo(LIBRARY), "--module", name, "--format", "json").json
    assert [(module["name"], module["uses"]) for module in result["modules"]] == [("text", ["math"]), ("math", [])]


def test_a_misspelt_module_gets_a_suggestion(cli, make_repo):
    outcome = cli("layers", make_repo(LIBRARY), "--module", "cor")
    assert outcome.code == 2
    assert "Did you mean core?" in outcome.err


def test_a_large_map_keeps_its_heaviest_arrow_though_others_imply_it(cli, make_repo):
    files = {f"m{high}/a.py": "".join(f"import m{low}.a\n" for low in range(high)) for high in range(12)}
    repo = make_repo(files | {f"m11/more{number}.py": "import m0.a\n" for number in range(4)})
    assert '-->|"5"|' in cli("layers", repo, "--format", "mermaid").out
    assert "of 66 dependencies, the heaviest" in cli("layers", repo).out


def test_an_import_of_a_go_package_with_several_roles_is_not_upward(cli, make_repo):
    files = {"go.mod": "module shop\n", "cart/models.go": 'package cart\nimport "shop/user"\n'}
    files |= {"user/models.go": "package user\n", "user/routers.go": 'package user\nimport "net/http"\n'}
    result = cli("layers", make_repo(files), "--format", "json").json
    assert (result["style"], result["upward"]) == ("mvc", [])


def test_a_backend_is_divided_like_the_larger_frontend_beside_it(cli, make_repo):
    files = {f"backend/{app}/{name}.py": "" for app in ("books", "carts") for name in "ab"}
    files |= {f"frontend/{folder}/{name}.ts": "" for folder in ("pages", "parts") for name in "abcde"}
    modules = cli("layers", make_repo(files), "--format", "json").json["modules"]
    assert {module["name"] for module in modules} == {
        "backend/books",
        "backend/carts",
        "frontend/pages",
        "frontend/parts",
    }


def test_what_is_left_out_on_purpose_is_not_counted_as_in_no_layer(cli, make_repo):
    files = {"shop/views.py": "import flask, shop.models", "shop/models.py": "", "shop/mail.py": "", "scripts/a.py": ""}
    repo = make_repo(files | {"ui/package.json": "{}", "ui/page.tsx": "import 'react'", "ui/money.ts": ""})
    assert "1 file in no layer, 2 files of frontends not layered, 1 file of examples" in cli("layers", repo).out
