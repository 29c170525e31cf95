import json

import pytest

CODE = {"app.py": "x = 1\n"}
ABOUT = "Parcel tracking for small shops, with labels and pick-up times."


@pytest.fixture
def intro(cli, make_repo):
    return lambda files: cli("intro", make_repo(files), "--format", "json").json


@pytest.mark.parametrize(
    "opening",
    [
        "**Free for everyone, now and for ever!**\n\nI wrote all of this on the night train.\n\nWho needs more?",
        "Important note: the next release moves everything to a new runtime.",
        "This repository is no longer maintained by its first authors.",
        "**郑重声明：本项目的全部代码永久免费**\n\n我每天下班以后都在写这些代码。",
        "# Post\n\n# Sponsors\n\n## Acme\n\nAcme is a hosting service that provides fast servers.",
        "# Notice: archived\n\n## Thanks\n\nThis is a sad day for all who built it with us.",
    ],
)
def test_a_slogan_a_notice_or_an_advertisement_is_no_purpose(intro, opening):
    assert intro(CODE | {"README.md": f"{opening}\n\n# About\n\n{ABOUT}\n"})["purpose"]["text"] == ABOUT


def test_a_purpose_is_read_from_asciidoc(intro):
    readme = (
        "= Post\n:toc: left\n\nimage::logo.png[]\n\nPost is a https://example.org[parcel tracker] for small shops.\n"
    )
    purpose = intro(CODE | {"README.adoc": readme})["purpose"]
    assert (purpose["text"], purpose["line"]) == ("Post is a parcel tracker for small shops.", 6)


def test_of_the_files_that_make_the_app_the_servers_is_the_entry_point(intro):
    made = 'from shop import create_app\napp = create_app()\nif __name__ == "__main__":\n    pass\n'
    files = dict.fromkeys(("export.py", "manage.py", "wsgi.py"), made) | {"shop/__init__.py": "def create_app(): ..."}
    assert [entry["file"] for entry in intro(files)["entry_points"]] == ["wsgi.py"]


def test_a_main_function_in_a_template_starts_nothing(intro):
    files = {"go.mod": "module shop\n", "main.go": "package main\nfunc main() {}\n"}
    files["build/template.go"] = "package build\nconst text = `\nfunc main() {}\n`\n"
    assert [entry["file"] for entry in intro(files)["entry_points"]] == ["main.go"]


def test_the_largest_program_is_the_first_entry_point(intro):
    boot = "package shop;\n@SpringBootApplication\nclass App {\n  public static void main(String[] a) {}\n}\n"
    files = {
        f"shop/src/main/java/shop/Part{number}.java": f"package shop; class Part{number} {{}}" for number in range(20)
    }
    files |= {"shop/src/main/java/shop/App.java": boot, "tools/convert.py": 'if __name__ == "__main__":\n    pass\n'}
    result = intro(files | {"avatar/app.py": "from flask import Flask\napp = Flask(__name__)\n"})
    assert [entry["file"] for entry in result["entry_points"]] == ["shop/src/main/java/shop/App.java", "avatar/app.py"]
    assert result["read_first"][0]["file"] == "shop/src/main/java/shop/App.java"


def test_a_main_function_that_starts_little_is_a_tools(intro):
    files = {f"core/part{number}.go": "package core\n" for number in range(20)} | {"go.mod": "module shop\n"}
    files |= {"cmd/a/main.go": "package main\nfunc main() {}\n"}
    files |= {"cmd/z/main.go": 'package main\nimport _ "shop/core"\nfunc main() {}\n'}
    assert [entry["file"] for entry in intro(files)["entry_points"]] == ["cmd/z/main.go"]


@pytest.mark.parametrize(("folder", "libraries"), [("docs", []), ("examples/one", []), ("site", ["@docusaurus/core"])])
def test_the_frameworks_of_a_site_or_an_example_are_not_the_products(intro, folder, libraries):
    def package(*names):
        return json.dumps({"dependencies": dict.fromkeys(names, "^1.0.0")})

    files = {"package.json": package("vue"), "src/a.js": "import 'vue'\n", "src/b.js": "import 'vue'\n"}
    result = intro(
        files | {f"{folder}/package.json": package("react", *libraries), f"{folder}/page.js": "import 'react'\n"}
    )
    assert [framework["name"] for framework in result["frameworks"]] == ["Vue"]
    assert [library["name"] for library in result["dependencies"]] == ["vue"]


def test_dockerfiles_that_only_package_a_program_make_no_system(intro):
    files = {"app.py": "from flask import Flask\napp = Flask(__name__)\n", "requirements.txt": "flask\n"}
    images = {f"packaging/{name}/Dockerfile": f"FROM {name}\nCMD ./package.sh\n" for name in ("debian", "alpine")}
    assert intro(files | images)["system"] is None


@pytest.mark.parametrize("command", ["intro", "layers"])
def test_one_service_needs_no_calls_resolved(cli, bookshop, monkeypatch, command):
    monkeypatch.delattr("archmate.extractors.code.index.CodeIndex._summarize")
    assert cli(command, bookshop, "--format", "json").json["system"] is None


def test_sqlite_is_named_as_the_database(intro):
    files = {"go.mod": "module shop\nrequire github.com/mattn/go-sqlite3 v1.14.0"}
    result = intro(files | {"a.go": 'package shop\nimport _ "github.com/mattn/go-sqlite3"'})
    assert [framework["name"] for framework in result["frameworks"]] == ["SQLite"]


@pytest.mark.parametrize(
    ("library", "root"),
    [("next", "src/app/[locale]/layout.tsx"), ("next", "pages/_app.tsx"), ("@sveltejs/kit", "src/hooks.server.ts")],
)
def test_a_framework_that_starts_the_program_starts_it_at_its_root_file(intro, library, root):
    files = {"web/package.json": json.dumps({"dependencies": {library: "1"}}), f"web/{root}": "export default 1"}
    files |= {"web/src/app/[locale]/(shop)/layout.tsx": "export default 1"} if "locale" in root else {}
    assert [entry["file"] for entry in intro(files)["entry_points"]] == [f"web/{root}"]


def test_a_web_archive_starts_at_its_descriptor_and_not_in_a_tool_or_an_example(intro):
    main = "package shop;\nclass Tool {\n  public static void main(String[] a) {}\n}"
    files = {"tool/src/main/java/shop/Tool.java": main, "core/src/main/java/shop/examples/Try.java": main}
    result = intro(files | {"web/src/main/webapp/WEB-INF/web.xml": "<web-app/>"})
    assert [entry["file"].rpartition("/")[2] for entry in result["entry_points"]] == ["web.xml", "Tool.java"]


def test_of_two_node_servers_the_one_that_imports_more_is_first(intro):
    files = {"lib/a-server.js": "app.listen(1)", "lib/main/server.js": "require('../cart')\nsite.server.listen(2)"}
    assert intro(files | {"lib/cart.js": ""})["read_first"][0]["file"] == "lib/main/server.js"


def test_a_bundled_python_is_no_part_of_the_product(intro):
    runtime = {f"office/lib/{name}.py": "" for name in ("os", "codecs", "unittest/__main__")}
    assert intro(CODE | runtime)["entry_points"] == []


def test_routes_that_are_not_read_are_not_called_none(cli, make_repo):
    root = make_repo({"src/routes/+server.ts": "import { json } from '@sveltejs/kit'"})
    assert "not known" in cli("intro", root).out


def test_the_backend_of_an_nx_workspace_has_its_layers(intro):
    files = {"package.json": "{}", "apps/api/project.json": "{}", "apps/client/project.json": "{}"}
    files |= {f"apps/client/src/page{number}.ts": "import '@angular/core'" for number in range(60)}
    for name in ("orders", "stock"):
        files[f"apps/api/src/{name}.controller.ts"] = f"import '@nestjs/common'\nimport './{name}.service'"
        files[f"apps/api/src/{name}.service.ts"] = ""
    assert intro(files)["layers"] == ["controller", "service"]


def test_the_data_model_may_be_a_schema(intro):
    read = intro({"app.ts": "", "prisma/schema.prisma": "model Order {\n  id Int @id\n}"})["read_first"]
    assert [found["file"] for found in read] == ["prisma/schema.prisma"]


@pytest.mark.parametrize("said", ["A tool for tracking parcels.", "A parcel/letter tracker that is easy to use!"])
def test_a_definition_without_a_verb_is_the_purpose(intro, said):
    readme = f"# Post\n\n{said}\n\n## Overview\n\nThe application consists of\n- a server\n"
    assert intro(CODE | {"README.md": readme})["purpose"]["text"] == said
