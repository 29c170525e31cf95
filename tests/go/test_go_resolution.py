import pytest

from archmate.languages.facts import Symbol


def go(*imports, package="p", code=""):
    return "\n".join([f"package {package}", *(f'import "{path}"' for path in imports), code])


def pairs(codebase):
    return {edge[:2] for edge in codebase.edges}


def test_an_import_is_an_edge_a_library_or_unresolved(scan):
    imports = ("x.io/shop", "x.io/shop/build", "x.io/shopping", "x.io/shop/sdk/v2", "fmt", "x.io/shop/gone")
    codebase = scan(
        {
            "go.mod": "module x.io/shop // ours\nrequire x.io/shop/sdk/v2 v2.0.0\nrequire x.io/shopping v1.0.0",
            "shop.go": go(),
            "build/b.go": go(),
            "cmd/api/main.go": go(*imports),
        }
    )
    assert pairs(codebase) == {("cmd/api/main.go", "."), ("cmd/api/main.go", "build")}
    assert [use.name for use in codebase.libraries] == ["x.io/shopping", "x.io/shop/sdk/v2", "fmt"]
    assert [use.name for use in codebase.coverage.unresolved_imports] == ["x.io/shop/gone"]
    assert codebase.files["cmd/api/main.go"].package == "cmd.api"


def test_workspaces_nested_modules_and_replacements(scan):
    codebase = scan(
        {
            "go.work": "use (\n\t./api\n\t./lib\n)",
            "api/go.mod": "module api\nreplace (\n\tx.io/money v1.0.0 => ../forks/money\n)",
            "api/main.go": go("lib/ids", "x.io/money/euro", "x.io/plugin/v2"),
            "api/inner/go.mod": "module x.io/plugin/v2",
            "api/inner/p.go": go(),
            "lib/go.mod": "module lib",
            "lib/ids/ids.go": go(),
            "forks/money/go.mod": "module x.io/fork",
            "forks/money/euro/e.go": go(),
        }
    )
    assert {edge.target for edge in codebase.edges} == {"lib/ids", "forks/money/euro", "api/inner"}


def test_two_modules_of_one_name_each_use_their_own_packages(scan):
    module = {"go.mod": "module x.io/app", "main.go": go("x.io/app/db"), "db/db.go": go()}
    codebase = scan({f"{name}/{path}": text for name in "ab" for path, text in module.items()})
    assert pairs(codebase) == {("a/main.go", "a/db"), ("b/main.go", "b/db")}


def test_without_a_go_mod_the_import_path_is_inferred(scan):
    codebase = scan(
        {"main.go": go("x.io/me/shop/db", "net/http", "github.com/pkg/errors")}
        | {f"{name}/a.go": go() for name in ("db", "http", "errors")}
    )
    assert pairs(codebase) == {("main.go", "db")}


def test_files_are_seen_as_the_go_tool_sees_them(scan):
    roles = {"a.go": "production", "a_test.go": "test", "shop/vendor/v.go": "production", "test/kit.go": "production"}
    hidden = ["vendor/x.io/lib/l.go", "p/testdata/t.go", "_old/o.go", "p/_draft.go", ".cache/c.go"]
    codebase = scan({"go.mod": "module m"} | dict.fromkeys([*roles, *hidden], go()))
    assert {path: file.role for path, file in codebase.files.items()} == roles


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("Prefix", Symbol("names.go", "Prefix")),
        ("handlers.List", Symbol("web/v1/list.go", "List")),
        ("h.Order.Get", Symbol("web/v1/order.go", "Order.Get")),
        ("Order", Symbol("web/v1/order.go", "Order")),
        ("echo.New", Symbol("", "github.com/labstack/echo/v4.New")),
        ("yaml.Marshal", Symbol("", "gopkg.in/yaml.v3.Marshal")),
        ("web.HandleFunc", Symbol("", "net/http.HandleFunc")),
        ("missing", None),
    ],
)
def test_names_are_followed_to_their_definition(scan, name, symbol):
    aliased = 'import (\n h "m/web/v1"\n . "m/web/v1"\n web "net/http"\n)'
    codebase = scan(
        {
            "go.mod": "module m",
            "main.go": go("m/web/v1", "github.com/labstack/echo/v4", "gopkg.in/yaml.v3", code=aliased),
            "names.go": go(code='const (\n\tPrefix = "/api"\n)'),
            "web/v1/list.go": go(package="handlers", code="func List() {}"),
            "web/v1/order.go": go(package="handlers", code="type Order struct{}"),
        }
    )
    assert codebase.locate("main.go", name) == symbol


def test_go_mod_lists_direct_requirements_and_commands(scan):
    text = "module x.io/shop\nrequire (\n\tx.io/a v1.2.0\n\tx.io/b v0.1.0 // indirect\n)\nrequire x.io/c v2.0.0\n"
    outer, inner = scan(
        {"go.mod": text, "cmd/api/main.go": go(), "tools/go.mod": "module tools", "tools/main.go": go()}
    ).manifests
    assert (outer.name, outer.libraries) == ("x.io/shop", [("x.io/a", "v1.2.0", False), ("x.io/c", "v2.0.0", False)])
    assert (outer.entry_points, inner.entry_points) == (("cmd/api/main.go",), ("tools/main.go",))


def test_scripts_of_vendored_modules_are_not_the_projects_own(scan):
    copies = dict.fromkeys(("vendor/modules.txt", "vendor/a.io/b/gen.py", "vendor/a.io/b/ui.js"), "")
    codebase = scan({"go.mod": "module shop", "main.go": "package main", "tools/vendor/own.py": ""} | copies)
    assert list(codebase.files) == ["main.go", "tools/vendor/own.py"]
