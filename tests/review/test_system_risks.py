import json

import pytest

WEB = "import org.springframework.web.bind.annotation.*;"


def pom(name, *libraries):
    parts = (library.split(":") for library in ("org.springframework.boot:spring-boot-starter-web:3.2.0", *libraries))
    listed = "".join(
        f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
        "</dependency>\n"
        for group, artifact, version in parts
    )
    own = f"<groupId>shop</groupId><artifactId>{name}</artifactId>"
    return f"<project>{own}<dependencies>\n{listed}</dependencies></project>"


def service(name, members="", database="", libraries=()):
    url = f"spring.datasource.url=jdbc:postgresql://db:5432/{database}\n" if database else ""
    return {
        f"{name}/pom.xml": pom(name, *libraries),
        f"{name}/src/main/resources/application.properties": f"spring.application.name={name}\n{url}",
        f"{name}/src/main/java/{name}/App.java": f"package {name};\n"
        "import org.springframework.boot.*; import org.springframework.boot.autoconfigure.*;\n"
        "@SpringBootApplication class App {"
        " public static void main(String[] a) { SpringApplication.run(App.class); } }",
        f"{name}/src/main/java/{name}/Api.java": f"package {name}; {WEB}\n"
        "import org.springframework.web.client.RestTemplate; import org.springframework.jdbc.core.JdbcTemplate;\n"
        f"@RestController class Api {{ RestTemplate http; JdbcTemplate sql;\n{members}\n}}",
    }


def system(*services):
    names = sorted({path.partition("/")[0] for files in services for path in files})
    built = "".join(f"  {name}:\n    build: ./{name}\n" for name in names)
    compose = {"docker-compose.yml": f"services:\n{built}  db:\n    image: postgres\n"}
    return compose | {path: text for files in services for path, text in files.items()}


def calling(path, url):
    return f'@GetMapping("{path}") String get() {{ return http.getForObject("{url}", String.class); }}'


WRITES = 'void save() { sql.update("UPDATE parcels SET sent = 1"); }'


def test_services_that_write_one_table_share_it(risks):
    [risk] = risks(system(service("orders", WRITES, "shop"), service("post", WRITES, "shop")), "shared-table")
    assert risk["title"] == "The services orders, post share 1 table: parcels"
    assert [(place["detail"], place["line"]) for place in risk["evidence"]] == [
        ("orders writes parcels", 4),
        ("post writes parcels", 4),
    ]


def test_tables_of_one_name_in_two_databases_are_not_shared(risks):
    assert not risks(system(service("orders", WRITES, "orders"), service("post", WRITES, "post")), "shared-table")


def test_sharing_is_only_suspected_where_no_setting_names_the_database(risks):
    [risk] = risks(system(service("orders", WRITES), service("post", WRITES)), "shared-table")
    assert "may share" in risk["title"]


def test_a_module_that_writes_anothers_table_is_a_risk(risks):
    def model(name):
        return f"from django.db import models\nclass {name}(models.Model):\n    n = models.IntegerField()\n"

    def writer(app, name):
        return f"from {app}.models import {name}\ndef act():\n    {name}.objects.create(n=1)\n"

    files = {"requirements.txt": "django", "stock/models.py": model("Item"), "sales/models.py": model("Sale")}
    files |= {"stock/actions.py": writer("stock", "Item"), "sales/actions.py": writer("sales", "Sale")}
    files |= {f"{name}/x.py": "x = 1\n" for name in "abcdef"} | {"a/layer.py": writer("stock", "Item")}
    files["stock/models.py"] += '    sale = models.ForeignKey("sales.Sale", on_delete=models.CASCADE)\n'
    files["sales/actions.py"] += "def purge():\n    Sale.objects.all().delete()\n"
    assert not risks(files, "shared-table")
    [risk] = risks(files | {"sales/refund.py": writer("stock", "Item")}, "shared-table")
    assert (risk["members"], risk["evidence"][0]["file"]) == (["sales", "stock"], "sales/refund.py")


def test_services_that_call_each_other_are_the_worst_risk(risks):
    orders = service("orders", calling("/orders", "http://post/parcels"))
    [risk] = risks(system(orders, service("post", calling("/parcels", "http://orders/orders"))))
    assert (risk["kind"], risk["members"], len(risk["evidence"])) == ("cycle", ["orders", "post"], 2)


POST = service("post", '@GetMapping("/parcels/{id}/status") String status() { return ""; }')


def test_a_request_that_matches_no_endpoint_comes_with_the_nearest(risks):
    [risk] = risks(system(service("orders", calling("/orders", "http://post/parcels/1/state")), POST))
    assert risk["kind"] == "missing-endpoint"
    assert [place["file"].partition("/")[0] for place in risk["evidence"]] == ["orders", "post"]
    assert "GET /parcels/{id}/status" in risk["advice"]


@pytest.mark.parametrize(
    "url", ["http://post/parcels/1/status", "https://elsewhere.example/x/y", 'http://post/parcels/1/" + part() + "']
)
def test_a_request_that_may_be_served_is_no_risk(risks, url):
    assert not risks(system(service("orders", calling("/orders", url)), POST))


def test_a_field_that_starts_empty_is_still_part_of_the_path(risks):
    post = service("post", '@GetMapping("/parcels/{id}") String one() { return ""; }')
    members = 'String id; Api() { this.id = ""; }\n' + calling("/orders", 'http://post/parcels/" + this.id + "')
    assert not risks(system(service("orders", members), post))


def test_a_library_at_two_versions_in_one_program_clashes(risks):
    orders = service("orders", libraries=["shop:common:1", "com.google.guava:guava:33.0"])
    common = {
        "common/pom.xml": pom("common", "com.google.guava:guava:19.0"),
        "common/src/main/java/A.java": "class A {}",
    }
    [risk] = risks(orders | common, "version-clash")
    assert "in one program: guava (19.0, 33.0)" in risk["title"]
    assert [place["file"] for place in risk["evidence"]] == ["common/pom.xml", "orders/pom.xml"]


@pytest.mark.parametrize(
    ("folder", "version", "clashes"),
    [("admin", "^16.2.0", True), ("admin", "^18.0.0", False), ("docs", "^16.2.0", False)],
)
def test_only_shipped_and_incompatible_versions_clash(risks, folder, version, clashes):
    def package(at, wanted):
        manifest = json.dumps({"name": at, "dependencies": {"react": wanted}})
        return {f"{at}/package.json": manifest, f"{at}/src/index.js": "import 'react'\n"}

    assert bool(risks(package("web", "^18.3.0") | package(folder, version), "version-clash")) == clashes
