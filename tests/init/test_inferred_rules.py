"""What `init` infers beside the layers: modules, what they make public, and the code's own conventions."""

import pytest

WEB = "import org.springframework.web.bind.annotation.*;"


def java(module, package, name, *used, body="", annotation=""):
    imports = "".join(f"import shop.{other};" for other in used)
    path = f"{module}/src/main/java/shop/{module}/{package.replace('.', '/')}/{name}.java"
    return {path: f"package shop.{module}.{package}; {imports} {annotation} class {name} {{ {body} }}"}


def modular():
    files = java("common", "text", "Words")
    for module, others in (("pay", []), ("stock", []), ("trade", ["pay.api.PayApi"])):
        noun = module.title()
        routes = f'@GetMapping("/{module}/get-all") String all() {{ return ""; }}' + "".join(
            f'@PostMapping("/{module}/{verb}") void {verb}() {{}}' for verb in ("create", "update", "delete")
        )
        service, mapper = f"{module}.service.{noun}Service", f"{module}.dao.{noun}Dao"
        files |= java(
            module, "controller", f"{noun}Controller", service, body=routes, annotation=f"{WEB} @RestController"
        )
        files |= java(module, "service", f"{noun}Service", mapper, *others) | java(module, "dao", f"{noun}Dao")
        files |= java(module, "api", f"{noun}Api") | java(module, "model", f"{noun}Row")
    return files | java("pay", "service.model", "PriceModelService", "pay.dao.PayDao")


@pytest.mark.parametrize(
    ("edit", "rules"),
    [
        (java("trade", "service", "CartService", "pay.api.PayApi", "common.text.Words"), []),
        (java("trade", "service", "CartService", "pay.api.NewApi") | java("pay", "api", "NewApi"), []),
        (java("pay", "service.model", "TaxModelService", "pay.dao.PayDao", "pay.service.PayService"), []),
        (java("trade", "service", "CartService", "pay.dao.PayDao"), ["module-internals"]),
        (java("trade", "service", "CartService", "stock.api.StockApi"), ["module-dependency"]),
        (java("pay", "service", "CartService", "trade.api.TradeApi"), ["module-dependency", "new-cycle"]),
    ],
)
def test_modules_keep_their_dependencies_and_their_internals(cli, make_repo, edit, rules):
    root = make_repo(modular())
    assert cli("init", root).code == 0
    for path, text in edit.items():
        (root / path).write_text(text)
    assert [finding["rule"] for finding in cli("check", root, "--format", "json").json["findings"]] == rules


def test_a_style_that_most_of_the_code_breaks_is_left_out_with_or_without_rules(cli, make_repo):
    root = make_repo(modular())
    report = cli("check", root, "--format", "json").json
    assert "uri-verb" not in {*report["checked"], *(finding["rule"] for finding in report["findings"])}
    assert any(rule["rule"] == "uri-verb" and "of its own" in rule["reason"] for rule in report["unchecked"])
    adoption = cli("init", root, "--format", "json").json
    assert "uri-verb" not in {*adoption["baselined"], *adoption["warnings"]}
    assert "convention of its own: 12 of the 12 endpoints" in (root / "archmate.rules").read_text()


def test_where_no_write_is_guarded_a_new_one_passes_and_init_says_so(cli, make_repo):
    app = 'import flask\napp = flask.Flask(__name__)\n@app.post("/orders")\ndef add(): ...\n'
    root = make_repo({"app.py": app, "money.py": ""})
    adoption = cli("init", root, "--format", "json").json
    assert ("open-write" in adoption["errors"], adoption["errors_since"]) == (False, ["breaking-change", "open-write"])
    (root / "app.py").write_text(app + '@app.post("/carts")\ndef fill(): ...\n')
    assert cli("check", root).code == 0


def test_a_folder_called_repo_is_storage_only_if_something_bears_that_out(cli, make_repo):
    def package(path, *used):
        imports = "".join(f'import "{name}"\n' for name in used)
        return {f"{path}/{name}.go": f"package {path.rpartition('/')[2]}\n{imports}" for name in ("a", "b", "c")}

    files = {"go.mod": "module ci"} | package("server/api", "net/http", "ci/server/services") | package("cli/repo")
    files |= package("server/services", "ci/server/model") | package("server/model")
    layers = cli("init", make_repo(files), "--format", "json").json["layers"]
    assert [layer["name"] for layer in layers] == ["api", "services", "model"]


def test_a_small_helper_that_uses_nothing_is_shared_and_loose_scripts_are_no_modules(cli, make_repo):
    files = modular() | java("wording", "text", "Labels") | java("pay", "service", "Receipts", "wording.text.Labels")
    files |= {f"web/src/main/resources/static/plugins/{name}/{name}.js": "var a = 1" for name in ("tree", "editor")}
    for number in range(4):
        files |= java("stock", "model", f"Row{number}")
    root = make_repo(files)
    modules = {module["name"]: module["shared"] for module in cli("init", root, "--format", "json").json["modules"]}
    assert modules == {"common": True, "wording": True, "pay": False, "stock": False, "trade": False}


def test_repositories_stay_internal_in_a_folder_whose_entities_are_used_from_outside(cli, make_repo):
    def using(*paths):
        return "".join(f"import {{ Thing as T{at} }} from '{path}'\n" for at, path in enumerate(paths))

    files = {}
    for name, others in (("users", []), ("carts", ["users"]), ("orders", ["carts"])):
        texts = {
            f"{name}.controller": using(f"./{name}.service"),
            f"{name}.service": using(f"./store/{name}.repository", *(f"../{to}/{to}.service" for to in others)),
            f"store/{name}.repository": using(f"./{name}.entity"),
            f"store/{name}.entity": using(*(f"../../{to}/store/{to}.entity" for to in others)),
        }
        files |= {f"src/{name}/{stem}.ts": f"{text}export class Thing {{}}" for stem, text in texts.items()}
    root = make_repo(files)
    assert cli("init", root).code == 0
    (root / "src/carts/extra.service.ts").write_text(using("../users/store/users.repository"))
    findings = cli("check", root, "--format", "json").json["findings"]
    assert [finding["rule"] for finding in findings] == ["module-internals"]


def rules_broken(cli, root, edit, *options):
    for path, text in edit.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    report = cli("check", root, *options, "--format", "json").json
    return [finding["rule"] for finding in report["findings"]], report


def test_a_new_folder_is_named_and_can_neither_close_a_cycle_nor_use_internals(cli, make_repo, commit):
    cli("init", root := make_repo(modular()))
    commit(root)
    rules, report = rules_broken(cli, root, java("tax", "service", "Rates", "trade.api.TradeApi"), "--since", "main")
    assert rules == []
    assert [link["to"] for link in report["since"]["new_module_dependencies"]] == ["trade"]
    assert any("in no module" in gap["reason"] and "tax" in gap["reason"] for gap in report["unchecked"])
    assert rules_broken(cli, root, java("tax", "job", "Sweep", "stock.dao.StockDao"))[0] == ["module-internals"]
    edit = java("tax", "job", "Sweep") | java("pay", "service", "Taxed", "tax.service.Rates")
    assert rules_broken(cli, root, edit)[0] == ["new-cycle"]


def test_build_modules_stay_whole_however_large(cli, make_repo):
    files = {f"{module}/pom.xml": "<project/>" for module in ("admin", "core")} | java("core", "run", "Runner")
    for package in ("alarm", "route", "thread"):
        files |= java("admin", package, package.title(), "core.run.Runner")
    modules = cli("init", make_repo(files), "--format", "json").json["modules"]
    assert [module["name"] for module in modules] == ["admin", "core"]


def test_a_module_with_many_users_takes_one_more_through_its_public_part(cli, make_repo):
    files = modular()
    for number in range(6):
        files |= java(f"shop{number}", "service", "Till", "pay.api.PayApi")
    cli("init", root := make_repo(files))
    assert rules_broken(cli, root, java("stock", "service", "Buying", "pay.api.PayApi"))[0] == []
    assert rules_broken(cli, root, java("stock", "service", "Buying", "pay.dao.PayDao"))[0] == ["module-internals"]


def test_one_use_from_outside_does_not_make_a_modules_storage_public(cli, make_repo):
    root = make_repo(modular() | java("trade", "service", "Refunds", "pay.dao.PayDao"))
    assert cli("init", root, "--format", "json").json["baselined"]["module-internals"] == 1
    assert rules_broken(cli, root, java("trade", "service", "Carts", "pay.dao.PayDao"))[0] == ["module-internals"]


def test_what_a_backend_shares_is_not_for_its_frontend(cli, make_repo):
    files = {
        "server/routes/orders.ts": "import '../lib/keys'\nrequire('express')().get('/orders', () => {})",
        "server/jobs/sweep.ts": "",
        "server/lib/keys.ts": "",
        "src/pages/Orders.tsx": "import 'react'\nimport '../components/Row'",
        "src/components/Row.tsx": "import 'react'",
    }
    cli("init", root := make_repo(files))
    assert rules_broken(cli, root, {"server/jobs/sweep.ts": "import '../lib/keys'"})[0] == []
    edit = {"src/components/Key.tsx": "import '../../server/lib/keys'"}
    assert rules_broken(cli, root, edit)[0] == ["module-dependency"]


def test_what_a_server_shares_is_not_for_the_program_beside_it(cli, make_repo):
    def package(path, *used, code=""):
        imports = "".join(f'import "{name}"\n' for name in used)
        return {f"{path}/a.go": f"package {path.rpartition('/')[2]}\n{imports}{code}"}

    serve = 'func Serve() { http.HandleFunc("/jobs", list) }\nfunc list(w http.ResponseWriter, r *http.Request) {}'
    files = {"go.mod": "module ci"} | package("server/web", "net/http", "ci/server/state", code=serve)
    for name in ("queue", "cron", "mail"):
        files |= package(f"server/{name}", "ci/server/state")
    cli("init", root := make_repo(files | package("server/state") | package("server/logs") | package("agent")))
    assert rules_broken(cli, root, package("server/logs", "ci/server/state"))[0] == []
    assert rules_broken(cli, root, package("agent", "ci/server/state"))[0] == ["module-dependency"]


def test_the_smallest_of_very_many_modules_is_guarded_too(cli, make_repo):
    files = {f"part{number}/{name}.py": "" for number in range(70) for name in ("a", "b")} | {"tiny/a.py": ""}
    cli("init", root := make_repo(files))
    assert rules_broken(cli, root, {"tiny/a.py": "import part1.a"})[0] == ["module-dependency"]


def feign(service, called):
    imports = "import org.springframework.cloud.openfeign.FeignClient;"
    client = f'package {service}; {imports} @FeignClient(name = "{called}") interface Client {{}}'
    return {f"{service}/src/main/java/{service}/Client.java": client}


def test_each_service_keeps_to_its_calls_and_the_comment_names_a_new_cycle(cli, make_repo, commit):
    files = feign("orders", "login")
    for name, enabled in {"orders": "", "stock": "", "login": "@EnableAuthorizationServer"}.items():
        files[f"{name}/pom.xml"] = f"<project><artifactId>{name}</artifactId></project>"
        files[f"{name}/src/main/java/{name}/App.java"] = f"""
            package {name};
            import org.springframework.boot.autoconfigure.SpringBootApplication;
            import org.springframework.web.bind.annotation.*;
            @SpringBootApplication {enabled} @RestController class App {{ @GetMapping("/{name}") void all() {{}} }}"""
    cli("init", root := make_repo(files))
    commit(root)
    assert 'service("orders") { calls("login") }' in (root / "archmate.rules").read_text()
    rules, report = rules_broken(cli, root, feign("login", "orders"), "--since", "main")
    assert (rules, report["since"]["new_service_cycles"]) == (["service-call"], [["login", "orders"]])


def test_a_large_cycle_of_files_may_gain_a_member_but_no_short_cycle(cli, make_repo):
    files = {f"shop/step{number}.py": f"import shop.step{(number + 1) % 12}" for number in range(12)}
    cli("init", root := make_repo(files | {"web/app.py": "import shop.step0"}))
    assert rules_broken(cli, root, {"shop/step0.py": "import shop.more", "shop/more.py": "import shop.step1"})[0] == []
    for earlier in (3, 4):
        assert rules_broken(cli, root, {"shop/step5.py": f"import shop.step{earlier}, shop.step6"})[0] == ["new-cycle"]


def test_a_go_package_may_not_import_the_one_around_it_that_imports_it(cli, make_repo):
    files = {
        "go.mod": "module shop",
        "core/a.go": 'package core\nimport "shop/core/tax"',
        "core/tax/a.go": "package tax",
    }
    root = make_repo(files | {"archmate.rules": 'foundation { no_new_cycles("packages") }'})
    assert rules_broken(cli, root, {"core/tax/a.go": 'package tax\nimport "shop/core"'})[0] == ["new-cycle"]


def test_a_shared_module_keeps_its_own_storage(cli, make_repo):
    files = modular() | java("common", "dao", "FlagDao") | java("common", "service", "Flags", "common.dao.FlagDao")
    cli("init", root := make_repo(files))
    assert rules_broken(cli, root, java("pay", "service", "Peek", "common.dao.FlagDao"))[0] == ["module-internals"]


def test_features_are_modules_though_their_handlers_are_kept_apart(cli, make_repo):
    files = {"package.json": "{}", "src/config/env.ts": "", "src/utils/dates.ts": ""}
    for name in ("tags", "users", "teams", "checks"):
        files[f"src/api/{name}.controller.ts"] = f"import 'express'\nimport '../core/{name}/{name}.service'"
        files[f"src/core/{name}/{name}.service.ts"] = f"import './{name}.model'"
        files[f"src/core/{name}/{name}.model.ts"] = ""
    files |= {f"src/utils/helper{number}.ts": "" for number in range(12)}
    cli("init", root := make_repo(files))
    assert rules_broken(cli, root, {"src/core/tags/tags.service.ts": "import '../users/users.model'"})[0] == [
        "module-dependency"
    ]
