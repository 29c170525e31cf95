import json

import pytest
import yaml
from fake_model import Status
from openapi_spec_validator import OpenAPIV31SpecValidator

SHOP = {
    "src/main/java/shop/Customer.java": """
        package shop;
        import jakarta.persistence.*;
        @Entity public class Customer {
            @Id Long id;
            @Column(nullable = false) String name;
            String passwordHash;
            String resetToken;
            Tier tier;
            @ManyToOne ProductCategory favourite;
        }""",
    "src/main/java/shop/Tier.java": "package shop; enum Tier { BASIC, GOLD }",
    "src/main/java/shop/ProductCategory.java": """
        package shop;
        import jakarta.persistence.*;
        @Entity public class ProductCategory { @Id java.util.UUID id; String title; }""",
    "src/main/java/shop/CustomerController.java": """
        package shop;
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping("/api/customers") class CustomerController {
            @GetMapping String all() { return "everyone"; }
            @DeleteMapping("/{customerId}") void remove(@PathVariable long customerId) {}
        }""",
}
LACKING = {"POST /api/customers", "GET /api/customers/{customerId}", "PUT /api/customers/{customerId}"}


@pytest.fixture
def api_gen(cli, make_repo):
    return lambda text, *options, files=SHOP: cli(
        "api-gen", text, "--repo", make_repo(files), "--format=json", *options
    )


def operations(outcome):
    document = outcome.json["openapi"]
    OpenAPIV31SpecValidator(document).validate()
    return {f"{method.upper()} {path}" for path, item in document["paths"].items() for method in item}


def document(path="/api/coupons", method="get", code="200", schema=None):
    response = {"description": "OK", "content": {"application/json": {"schema": schema or {"type": "string"}}}}
    paths = {path: {method: {"responses": {code: response}}}}
    return {"openapi": "3.1.0", "info": {"title": "Coupons", "version": "1"}, "paths": paths}


@pytest.mark.parametrize(
    "text",
    [
        "Customer",
        "create a REST API for CUSTOMERS",
        "add the missing CRUD endpoints for the customer entity in this project",
        "create, read, update and delete endpoints for customers",
        "为Customer生成增删改查接口",
        "帮我补全客户管理的 API",
    ],
)
def test_an_entity_gets_the_operations_that_it_lacks_with_no_model(api_gen, text):
    assert operations(api_gen(text)) == LACKING


def test_schemas_have_the_real_fields_and_responses_no_secret(api_gen):
    schemas = api_gen("customers").json["openapi"]["components"]["schemas"]
    shown, sent = schemas["Customer"]["properties"], schemas["CustomerInput"]
    assert list(shown) == ["id", "name", "tier", "favourite"]
    assert (shown["tier"]["enum"], shown["favourite"]["format"]) == (["BASIC", "GOLD"], "uuid")
    assert (list(sent["properties"]), sent["required"]) == (["name", "tier", "favourite", "password"], ["name"])


@pytest.mark.parametrize(
    ("text", "methods"),
    [
        ("add update and read endpoints for customers", {"PUT", "GET"}),
        ("add, update customers", {"POST", "PUT"}),
        ("create a customer", {"POST"}),
        ("新增 Customer 的修改接口", {"PUT"}),
        ("新增客户接口", {"POST"}),
    ],
)
def test_a_verb_is_an_operation_unless_it_says_what_to_do_with_the_api(api_gen, text, methods):
    assert {operation.split()[0] for operation in operations(api_gen(text))} == methods


def test_a_tokens_own_key_is_secret_and_an_everyday_word_can_be_an_entity(api_gen):
    models = """
        from django.db import models
        class ApiToken(models.Model):
            key = models.CharField()
            label = models.CharField()
        class Project(models.Model):
            api_key_readonly = models.CharField()
        """
    for text, names in (
        ("API tokens and projects", ["ApiToken", "Project"]),
        ("ApiToken in this project", ["ApiToken"]),
    ):
        result = api_gen(text, files={"shop/models.py": models}).json
        assert result["entities"] == names and "key" not in json.dumps(result["openapi"])


def test_only_the_named_operation_is_made_under_the_repositorys_conventions(api_gen):
    outcome = api_gen("add an endpoint to delete a product category")
    assert operations(outcome) == {"DELETE /api/product-categories/{productCategoryId}"}


@pytest.mark.parametrize(
    ("pattern", "prefix"),
    [
        ('pattern("/api/[a-z]+/v[0-9]+/[a-z/-]+"); example("/api/shop/v2/orders/{id}")', "/api/shop/v2"),
        ('pattern("^/(svc|ext)/v[0-9]+/.*")', "/svc/v1"),
    ],
)
def test_the_rules_choose_paths_methods_and_codes(api_gen, pattern, prefix):
    rules = (
        f'rest_api {{ uri_construction {{ {pattern} }}; http_action("GET", "POST", "PATCH"); status_code(200, 422) }}'
    )
    outcome = api_gen("product categories", files=SHOP | {"archmate.rules": rules})
    all_, item = f"{prefix}/product-categories", f"{prefix}/product-categories/{{productCategoryId}}"
    assert operations(outcome) == {f"GET {all_}", f"POST {all_}", f"GET {item}", f"PATCH {item}"}
    assert list(outcome.json["openapi"]["paths"][all_]["post"]["responses"]) == ["200", "422"]
    assert "delete product category is left out" in outcome.json["notes"][0]


def test_a_context_path_goes_to_servers_where_the_rules_leave_it_out(api_gen):
    more = {
        "src/main/resources/application.properties": "server.servlet.context-path=/shop",
        "archmate.rules": 'rest_api { uri_construction { pattern("/api/.*") } }',
    }
    outcome = api_gen("customers", files=SHOP | more)
    assert (operations(outcome), outcome.json["openapi"]["servers"]) == (LACKING, [{"url": "/shop"}])


@pytest.mark.parametrize(
    "text",
    ["search customers by name", "customer refunds", "the customers of a product category", "导出客户", "coupons"],
)
def test_more_than_crud_needs_a_model(api_gen, text):
    outcome = api_gen(text)
    assert outcome.code == 2 and "ARCHMATE_MODEL" in outcome.err


@pytest.mark.parametrize(
    "write", [json.dumps, lambda document: f"Here:\n```yaml\n{yaml.safe_dump(document)}```\nEnjoy."]
)
def test_a_model_drafts_in_a_folder_with_no_source(api_gen, fake_model, write):
    fake_model.reply(write(document()))
    assert operations(api_gen("coupons", files={})) == {"GET /api/coupons"}


@pytest.mark.parametrize(
    ("draft", "fault"),
    [
        (document("/api/customers/"), "clashes with an existing endpoint"),
        (document("/customers") | {"servers": [{"url": "/api"}]}, "clashes with an existing endpoint"),
        (document("/coupons"), "does not match /api/.*"),
        (document(code="418"), "returns 418"),
        (document("/api/coupons/{id}"), "not valid OpenAPI"),
        (document() | {"info": 1}, "not valid OpenAPI"),
        (document() | {"paths": {"/api/a": 1}}, "not valid OpenAPI"),
        (document() | {"openapi": "3.0.3"}, "not an OpenAPI 3.1"),
        (document() | {"paths": {}}, "no new operation"),
        (document(schema={"$ref": "#/components/schemas/Gone"}), "must name an object"),
        (document(schema={"properties": {"password": {}}}), "holds the secret password"),
    ],
)
def test_a_faulty_draft_goes_back_with_its_fault(api_gen, fake_model, draft, fault):
    rules = 'rest_api { uri_construction { pattern("/api/.*") }; status_code(200) }'
    fake_model.reply(draft, document())
    assert operations(api_gen("coupons", files=SHOP | {"archmate.rules": rules})) == {"GET /api/coupons"}
    assert fault in fake_model.last_prompt


def test_a_reference_to_another_file_is_never_followed(api_gen, fake_model, tmp_path):
    (tmp_path / "valid.json").write_text('{"type": "string"}')
    fake_model.default = document(schema={"$ref": (tmp_path / "valid.json").as_uri()})
    outcome = api_gen("coupons", "-o", tmp_path / "api.json")
    assert (outcome.code, outcome.out, (tmp_path / "api.json").exists()) == (2, "", False)


def test_the_last_attempt_is_a_plan_that_archmate_lays_out(api_gen, fake_model):
    plan = {"resource": "coupon", "fields": [{"name": "code", "type": "string"}], "operations": ["list"]}
    fake_model.reply("{", "no", plan | {"actions": ["redeem"]})
    assert operations(api_gen("coupons")) == {"GET /api/coupons", "POST /api/coupons/{couponId}/redeem"}


def test_a_handler_follows_an_existing_one_and_must_parse(api_gen, fake_model):
    code = '@PostMapping String add() { return "new"; }\n'
    fake_model.reply("```java\nString add( {\n```", f"Sure.\n```java\n{code}```")
    handler = api_gen("CRUD for customers, with a handler").json["handler"]
    assert (handler["code"], handler["file"]) == (code, "src/main/java/shop/CustomerController.java")
    assert "everyone" in fake_model.last_prompt and "not valid Java" in fake_model.last_prompt


def test_a_failed_handler_call_keeps_the_document_and_only_the_handler_is_asked_again(api_gen, fake_model):
    fake_model.configure("retries = 0")
    plan = {"resource": "coupon", "fields": [{"name": "code", "type": "string"}], "operations": ["list"], "actions": []}
    fake_model.reply("{", "{", plan, Status(503, "overloaded"))
    first = api_gen("coupons", "--handler")
    assert (first.code, operations(first)) == (2, {"GET /api/coupons"}) and "overloaded" in first.json["notes"][0]

    fake_model.reply('@GetMapping String all() { return "all"; }')
    rest = api_gen("coupons", "--previous", json.dumps(first.json["openapi"]))
    assert (rest.code, rest.json["openapi"], len(fake_model.requests)) == (0, first.json["openapi"], 5)
    assert "all()" in rest.json["handler"]["code"]


def test_private_files_stay_out_of_the_prompt(api_gen, fake_model):
    assert "resetToken" in api_gen("coupons", "--show-prompt").out
    fake_model.configure('[audit]\nprivate_paths = ["Customer.java"]')
    assert "resetToken" not in api_gen("coupons", "--show-prompt").out
    assert "private_paths" in api_gen("customers", "--handler").err and not fake_model.requests


def test_the_document_alone_is_printed_or_saved(api_gen, tmp_path):
    printed = json.loads(api_gen("customers", "--format", "openapi", "-o", tmp_path / "api.yaml").out)
    assert printed == yaml.safe_load((tmp_path / "api.yaml").read_text())
    assert "Already there" in api_gen("customers", "--format", "text").out


def test_the_spelling_is_learnt_from_the_api_and_not_from_the_pages_beside_it(api_gen):
    pages = """
        package shop;
        import org.springframework.web.bind.annotation.*;
        @RestController class Pages {
            @GetMapping({"/user/{id}", "/send_message/{id}", "/edit_profile/{id}"}) String page() { return ""; }
        }"""
    outcome = api_gen("CRUD for ProductCategory", files=SHOP | {"src/main/java/shop/Pages.java": pages})
    assert "GET /api/product-categories/{productCategoryId}" in operations(outcome)
