import pytest

from archmate.languages.jvm.settings import SettingsFiles
from archmate.repository.repository import open_repository

WEB = "import org.springframework.web.bind.annotation.*;\n"
STARTS = "import org.springframework.boot.autoconfigure.SpringBootApplication;\n@SpringBootApplication class {} {{}}"
RESOURCES = "src/main/resources"


@pytest.mark.parametrize(
    ("written", "paths"),
    [
        ("/pens/:id?", ["/pens", "/pens/{id}"]),
        ("/pens/:a?/:b?", ["/pens", "/pens/{a}", "/pens/{a}/{b}"]),
        ("/pens{/:id}/inks", ["/pens/inks", "/pens/{id}/inks"]),
        ("/pen{s}/:name{.:kind}", ["/pen/{name}", "/pen/{name}.{kind}", "/pens/{name}", "/pens/{name}.{kind}"]),
        ('/rev:number/:"pen-id"', ["/rev{number}/{pen-id}"]),
        ("/years/:year(\\\\d{4})", ["/years/{year}"]),
    ],
)
def test_express_lists_each_form_of_a_path(routes, written, paths):
    found = routes({"app.js": f"const app = require('express')()\napp.get('{written}', () => {{}})\napp.listen(80)"})
    assert found.listed == [f"GET {path}" for path in paths]


@pytest.mark.parametrize(
    ("outer", "own", "paths"),
    [
        ('"/pens"', '"/"', ["/pens/"]),
        ('"/pens"', '{"", "/"}', ["/pens", "/pens/"]),
        ('"/pens/*"', '"new"', ["/pens/new"]),
        ('"/pens/*"', "", ["/pens/{wildcard}"]),
        ('"/"', '"/"', ["/"]),
    ],
)
def test_spring_combines_the_paths_of_class_and_method(routes, outer, own, paths):
    source = f"@RestController @RequestMapping({outer}) class Pens {{ @GetMapping({own}) void show() {{}} }}"
    assert routes({"Pens.java": WEB + source}).listed == [f"GET {path}" for path in paths]


def test_a_controller_needs_no_import(routes):
    web = "@org.springframework.web.bind.annotation"
    found = routes({"Pens.java": f'{web}.RestController class Pens {{ {web}.PutMapping("/pens") void put() {{}} }}'})
    assert found.listed == ["PUT /pens"]


def test_only_handlers_of_one_version_are_duplicates(make_repo, cli):
    handlers = (f'@GetMapping(path = "/pens", version = "{v}") void show{at}() {{}}\n' for at, v in enumerate("122"))
    source = f"{WEB}@RestController class Pens {{\n{''.join(handlers)}}}"
    root = make_repo({"Pens.java": source, "archmate.rules": "rest_api { no_duplicate_routes() }"})
    assert [finding["line"] for finding in cli("check", root, "--format", "json").json["findings"]] == [5]


def test_a_verb_of_a_router_function_needs_no_pattern(routes):
    source = """
        import org.springframework.web.servlet.function.*;
        class Routes { RouterFunction<ServerResponse> all(Pens pens) {
            return RouterFunctions.route().path("/pens", inner -> inner.DELETE(pens::clear)).build();
        } }
        """
    assert routes({"Routes.java": source}).listed == ["DELETE /pens"]


def test_settings_come_through_nested_groups_and_imports(make_repo):
    files = {
        "application.properties": "spring.profiles.active=live\nspring.profiles.group.live=edge\n"
        "spring.profiles.group.edge=proxy,live\nshop.root=/a",
        "application-proxy.yml": "spring.config.import: optional:classpath:more/web.yml,configserver:x\nshop.root: /b",
        "more/web.yml": "spring.config.import: ../application-proxy.yml\nshop.root: /c",
    }
    root = make_repo({f"{RESOURCES}/{name}": text for name, text in files.items()})
    assert SettingsFiles(open_repository(root)).read([""]).first("shop.root") == "/c"


def test_a_module_belongs_only_to_applications_that_include_it(routes):
    def pom(name, *needed):
        listed = "".join(f"<dependency><artifactId>{other}</dependency>" for other in needed)
        return f"<project><artifactId>{name}</artifactId><dependencies>{listed}</dependencies></project>"

    def controller(name):
        return f'{WEB}@RestController class {name.title()} {{ @GetMapping("/{name}") void show() {{}} }}'

    found = routes(
        {
            "server/pom.xml": pom("server", "pens</artifactId>", "inks</artifactId><scope>test</scope>"),
            "server/src/main/java/Server.java": STARTS.format("Server"),
            "shop/gateway/pom.xml": pom("gateway"),
            "shop/gateway/src/main/java/Gateway.java": STARTS.format("Gateway"),
            **{f"shop/{name}/pom.xml": pom(name) for name in ("pens", "inks")},
            **{f"shop/{name}/src/main/java/{name.title()}.java": controller(name) for name in ("pens", "inks")},
        }
    )
    applications = {name: endpoint.application for name, endpoint in found.endpoints.items()}
    assert applications == {"GET /inks": "shop/inks", "GET /pens": "server"}


def test_an_openapi_file_needs_no_source_beside_it(make_repo, cli):
    root = make_repo({"openapi.yaml": "openapi: 3.0.0\npaths:\n  /pens:\n    get: {responses: {}}\n"})
    assert [found["path"] for found in cli("endpoints", root, "--format", "json").json["endpoints"]] == ["/pens"]
