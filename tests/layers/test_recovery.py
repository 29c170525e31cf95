import pytest

from archmate.analysis.recovery import recover_layers

WEB = "org.springframework.web.bind.annotation.RestController"
GIN = 'import "github.com/gin-gonic/gin"'


def jvm(*classes, module="", suffix="java"):
    """Each class is its name below `com.shop`, then what it imports."""
    files = {}
    for name, *imports in map(str.split, classes):
        package, _, simple = f"com.shop.{name}".rpartition(".")
        lines = [f"package {package};", *(f"import {name};" for name in imports), f"class {simple} {{}}"]
        files[f"{module}src/main/java/{package.replace('.', '/')}/{simple}.{suffix}"] = "\n".join(lines)
    return files


def go(**files):
    paths = {name.replace("__", "/") + ".go": body for name, body in files.items()}
    return {"go.mod": "module shop\n"} | {
        path: f"package {path.split('/')[-2]}\n{body}\n" for path, body in paths.items()
    }


@pytest.fixture
def recovered(scan):
    def recover(files):
        recovery = recover_layers(scan(files))
        stems = {
            layer.role: [path.split("/")[-1].rpartition(".")[0] for path in layer.files] for layer in recovery.layers
        }
        return recovery.style, {role: " ".join(sorted(names)) for role, names in stems.items()}

    return recover


def test_ddd_layers_keep_their_own_names_and_the_outer_folder_decides(scan):
    files = jvm("apis.Shop", "application.Buy", "domain.repository.Orders", "infrastructure.domain.JpaOrders", "Main")
    recovery = recover_layers(scan(files))
    assert recovery.style == "ddd"
    assert [(layer.name, layer.role, len(layer.files)) for layer in recovery.layers] == [
        ("apis", "interface", 1),
        ("application", "application", 1),
        ("domain", "domain", 1),
        ("infrastructure", "infrastructure", 1),
    ]


def test_build_modules_name_the_layers(recovered):
    files = (
        jvm(f"web.Shop {WEB}", module="shop-adapter/")
        | jvm("order.Buy", module="shop-app/")
        | jvm("order.Order", module="shop-domain/")
        | jvm("order.OrderTable", module="shop-infrastructure/")
    )
    roles = {"interface": "Shop", "application": "Buy", "domain": "Order", "infrastructure": "OrderTable"}
    assert recovered(files) == ("ddd", roles)


def test_ports_and_the_domain_may_nest_in_the_application(recovered):
    files = jvm(
        "adapter.in.Web",
        "application.port.in.Pay",
        "application.domain.model.Bill",
        "application.domain.service.Paying",
    )
    assert recovered(files) == (
        "hexagonal",
        {"adapter": "Web", "application": "Paying", "port": "Pay", "domain": "Bill"},
    )


def test_a_feature_named_like_a_layer_is_no_layer(recovered):
    files = jvm(
        *(f"{feature}.{ring}" for feature in ("delivery", "cart") for ring in ("application.Do", "domain.It")),
        f"delivery.interfaces.Api {WEB}",
        "delivery.infrastructure.Table",
    )
    roles = {"interface": "Api", "application": "Do Do", "domain": "It It", "infrastructure": "Table"}
    assert recovered(files) == ("ddd", roles)


def test_clean_go_keeps_contracts_with_the_use_cases(recovered):
    files = go(
        internal__controller__web=GIN,
        internal__usecase__buy="",
        internal__entity__order="",
        internal__repo__contracts="",
        internal__repo__sql__table="",
    )
    assert recovered(files) == ("clean", {"adapter": "table web", "usecase": "buy contracts", "entity": "order"})


def test_the_readme_tells_onion_from_ddd_and_wiring_is_in_no_layer(recovered):
    names = ("presentation/web", "application/buy", "domain/order", "infrastructure/table", "infrastructure/di/wires")
    files = {f"shop/{name}.py": "" for name in names}
    assert recovered(files)[0] == "ddd"
    roles = {"presentation": "web", "infrastructure": "table", "application": "buy", "domain": "order"}
    assert recovered(files | {"README.md": "# DDD with an onion architecture"}) == ("onion", roles)


def test_package_by_feature_is_recognised_by_annotations_and_suffixes(recovered):
    files = jvm(
        f"order.Checkout {WEB}",
        "order.OrderServiceImpl",
        "order.OrderRepository",
        "order.GitRepository jakarta.persistence.Entity",
        "order.OrderDto",
        "pay.PayClient org.springframework.web.bind.annotation.GetMapping",
    )
    roles = {"controller": "Checkout", "service": "OrderServiceImpl", "repository": "OrderRepository"}
    assert recovered(files) == ("mvc", roles | {"model": "GitRepository"})


def test_a_domain_beside_controllers_is_a_model_and_shared_classes_are_in_no_layer(recovered):
    files = jvm(f"controller.Shop {WEB}", "controller.vo.Page", "service.Buy", "domain.Order", "mapper.OrderMapper")
    roles = {"controller": "Shop", "service": "Buy", "model": "Order"}
    assert recovered(files) == ("mvc", roles)
    assert recovered(files | {"OrderMapper.xml": ""}) == ("mvc", roles | {"repository": "OrderMapper"})


def test_a_django_app_called_api_is_not_all_controllers(recovered):
    files = {f"site/api/{name}.py": "import django" for name in ("views", "models", "mail")} | {"manage.py": ""}
    assert recovered(files) == ("mvc", {"controller": "views", "model": "models"})


def test_a_frontend_beside_the_backend_is_left_out(recovered):
    files = {
        "server/package.json": "{}",
        "server/cart.controller.ts": "import '@nestjs/common'",
        "server/cart.service.ts": "",
        "web/package.json": "{}",
        "web/page.tsx": "import 'react'",
        "web/services/fetcher.ts": "",
    }
    assert recovered(files) == ("mvc", {"controller": "cart.controller", "service": "cart.service"})


def test_android_styles(recovered):
    common = jvm("cart.CartActivity android.app.Activity", "data.Carts", suffix="kt")
    roles = {"view": "CartActivity", "model": "Carts"}
    assert recovered(common | jvm("cart.CartViewModel", suffix="kt")) == (
        "mvvm",
        roles | {"viewmodel": "CartViewModel"},
    )
    with_presenter = common | jvm("cart.CartPresenter", "cart.CartView", suffix="kt")
    assert recovered(with_presenter) == ("mvp", roles | {"presenter": "CartPresenter"})


def test_a_library_has_no_style_whatever_its_examples_have(recovered):
    library = jvm("api.Client", "model.Frame", "service.EchoService", "repository.Store", "io.Reader")
    example = jvm(f"controller.Shop {WEB}", "service.Buy", "repository.Orders", module="examples/")
    assert recovered(library | example) == ("unknown", {})


def test_textbook_folders_need_no_known_framework(recovered):
    files = jvm("controller.Shop", "service.Buy", "dao.Orders")
    assert recovered(files) == ("mvc", {"controller": "Shop", "service": "Buy", "repository": "Orders"})


FASTAPI = "from fastapi import APIRouter"
NEST = "import { Injectable } from '@nestjs/common'"


def test_a_shared_kernel_holds_no_adapters(recovered):
    paths = "core/domain/user core/domain/post core/common/usecase/run core/common/persistence/options"
    paths += " core/usecase/buy infrastructure/db"
    _, roles = recovered({"README.md": "# Clean architecture"} | {f"src/{path}.ts": "" for path in paths.split()})
    assert roles == {"framework": "db", "usecase": "buy run", "entity": "post user"}


def test_a_controller_may_be_named_for_a_service_or_for_crud(recovered):
    files = {f"shop/routes/{name}.py": FASTAPI for name in ("controller_self_service", "crud")}
    _, roles = recovered(files | {"shop/services/pay.py": "", "shop/repos/orders.py": "", "shop/repos/seeders.py": ""})
    assert roles == {"controller": "controller_self_service crud", "service": "pay", "repository": "orders"}


def test_a_repository_above_its_implementations_is_a_port(recovered):
    paths = "domain/user infrastructure/store/user.repository infrastructure/store/sql/user.repository users.service"
    files = {f"src/users/{path}.ts": NEST for path in paths.split()}
    style, roles = recovered(files | {"docs/architecture.md": "# Hexagonal architecture"})
    assert (style, roles["port"], roles["adapter"]) == ("hexagonal", "user.repository", "user.repository")


def test_technical_services_are_in_no_layer_and_facades_are_services(recovered):
    files = jvm(f"controller.Shop {WEB}", "controller.facade.Orders", "service.CacheService", "repository.Books")
    assert recovered(files)[1] == {"controller": "Shop", "service": "Orders", "repository": "Books"}


def test_an_injection_module_is_in_no_ring(recovered):
    files = jvm("apis.Shop", "application.Buy", "domain.Order", "domain.OrderModule dagger.Module", "infra.Store")
    assert recovered(files)[1]["domain"] == "Order"


def test_a_handler_that_only_raises_http_errors_is_no_controller(recovered):
    files = {"shop/routes/orders.py": FASTAPI, "shop/services/pay.py": "", "shop/models.py": ""}
    _, roles = recovered(files | {"shop/handler/mail_handler.py": "from fastapi import HTTPException"})
    assert roles["controller"] == "orders"


def roles_in(codebase):
    return {path.split("/")[-1]: layer.role for layer in recover_layers(codebase).layers for path in layer.files}


def test_handlers_that_see_the_framework_only_through_a_wrapper_are_controllers(scan):
    handlers = {f"api__{name}": 'import "shop/services"' for name in ("books", "carts", "users")}
    lower = {"services__stock": 'import "shop/models"', "models__book": ""}
    assert roles_in(scan(go(cmd__server=f'{GIN}\nimport "shop/api"', **handlers, **lower)))["books.go"] == "controller"
    assert roles_in(scan(go(cmd__server=GIN, **handlers, **lower))) == {}


def test_models_inside_the_handlers_are_not_the_stored_ones(scan):
    files = go(handler__books=GIN, handler__page__model__shelf="", service__stock="", model__book="")
    roles = roles_in(scan(files))
    assert (roles["book.go"], roles.get("shelf.go")) == ("model", None)


def test_a_compose_screen_beside_its_presenter_is_a_view_and_an_injector_is_not(scan):
    screen = "home.Home androidx.compose.foundation.layout.Column"
    wiring = "home.HomeComponent android.app.Activity me.tatarka.inject.annotations.Provides"
    roles = roles_in(scan(jvm(screen, wiring, "home.HomePresenter", "data.Shows", suffix="kt")))
    assert roles == {"Home.kt": "view", "HomePresenter.kt": "presenter", "Shows.kt": "model"}


def test_a_cycle_of_modules_is_not_cut_where_it_runs_down_the_layers(cli, make_repo):
    views = [f"api.vo.Book{number}VO" for number in range(3)]
    service = " ".join(["service.BookService", *(f"com.shop.{view}" for view in views)])
    daos = [f"dao.Book{number}Dao" for number in range(4)]
    files = jvm(f"api.BookController {WEB} com.shop.service.BookService", service, *daos, *views)
    [cycle] = cli("layers", make_repo(files), "--format", "json").json["cycles"]
    assert [(link["from"], link["to"]) for link in cycle["cut"]] == [("service", "api")]


def test_a_go_file_that_only_sounds_like_a_model_is_left_out_where_a_package_holds_them(scan):
    models = {f"models__m{number}": "" for number in range(6)}
    roles = roles_in(scan(go(handler__books=GIN, service__stock="", llm__language_model="", **models)))
    assert (roles["m0.go"], roles.get("language_model.go")) == ("model", None)


def test_a_layer_of_both_controllers_and_storage_is_named_after_neither(scan):
    files = jvm(f"controllers.Shop {WEB}", "repositories.Books", "repositories.Shelves", "usecases.Buy", "entity.Book")
    outer = recover_layers(scan(files)).layers[0]
    assert (outer.name, outer.also_called) == ("adapter", ["repositories", "controllers"])


def test_endpoints_on_an_imported_router_make_a_controller(recovered):
    flask = {
        "app/api/__init__.py": "from flask import Flask\nbp = Flask(__name__)",
        "app/api/tokens.py": "from app.api import bp\nimport app.models\n@bp.post('/tokens')\ndef tokens(): ...",
        "app/api/partner.py": "import requests\ndef rates(): return requests.get('/rates')",
        "app/models.py": "",
    }
    assert recovered(flask) == ("mvc", {"controller": "tokens", "model": "models"})
    express = {
        "package.json": "{}",
        "app.js": "const express = require('express')\nconst app = express()\nrequire('./routes/cart')(app)",
        "routes/cart.js": "require('../models/item')\nmodule.exports = app => { app.get('/cart', (q, r) => {}) }",
        "models/item.js": "",
    }
    assert recovered(express) == ("mvc", {"controller": "cart", "model": "item"})


def test_a_database_package_that_stores_the_models_and_the_logic_above_it(recovered):
    files = go(
        api__orders=GIN,
        model__order="",
        store__orders='import "gorm.io/gorm"\nimport "shop/model"',
        store__ping="",
        domains__buying='import "shop/store"',
        business__hours='import "shop/model"',
        storage__pictures='import "os"\nimport "shop/model"',
    )
    roles = {"controller": "orders", "service": "buying", "repository": "orders ping", "model": "order"}
    assert recovered(files) == ("mvc", roles)


def test_what_only_opens_or_fills_the_database_is_no_repository(recovered):
    files = go(api__orders=GIN, model__order='import "shop/db"', db__open='import "gorm.io/gorm"')
    assert recovered(files) == ("mvc", {"controller": "orders", "model": "order"})
    files = {
        "shop/routes/cart.py": FASTAPI,
        "shop/models.py": "import shop.db.session",
        "shop/db/session.py": "import sqlalchemy",
        "shop/db/orders.py": "import shop.models",
        "shop/db/init_db.py": "import shop.models",
    }
    assert recovered(files) == ("mvc", {"controller": "cart", "repository": "orders", "model": "models"})


def role_of(scan, files, stem):
    layers = recover_layers(scan(files)).layers
    assert layers
    return next((layer.role for layer in layers for path in layer.files if f"/{stem}." in path), None)


def test_a_python_adapter_that_defines_its_own_port_is_in_no_layer(scan):
    files = {
        f"shop/{name}.py": "" for name in ("domain/order", "service_layer/buy", "adapters/mail", "adapters/orders")
    }
    assert role_of(scan, files, "orders") == "adapter"
    assert role_of(scan, files | {"shop/adapters/orders.py": "import abc"}, "orders") is None


def test_services_beside_interactors_are_use_cases(scan):
    files = jvm("domain.model.Order", "domain.service.Pricing", "usecase.Refund", "infrastructure.Table")
    assert role_of(scan, files, "Pricing") == "entity"
    assert role_of(scan, files | jvm("domain.interactor.Buy"), "Pricing") == "usecase"


def test_a_web_folder_in_the_application_is_the_interface_if_it_serves(scan):
    files = jvm("application.Buy", "domain.Order", "infrastructure.Table")
    assert role_of(scan, files | jvm("application.api.Shop"), "Shop") == "application"
    assert role_of(scan, files | jvm(f"application.api.Shop {WEB}"), "Shop") == "interface"


def test_a_product_called_application_is_divided_by_the_layers_inside_it(scan):
    files = jvm("application.usecase.Buy", "application.domain.Order", "application.infrastructure.Table", "Main")
    assert role_of(scan, files, "Table") == "framework"


def test_a_nest_module_is_wiring(scan):
    files = {f"src/{name}.ts": "" for name in ("application/buy", "domain/order", "infrastructure/table")}
    assert role_of(scan, files | {"src/application/shop.module.ts": ""}, "shop") is None


def test_a_ring_of_domain_services_is_the_mark_of_an_onion(recovered):
    assert recovered(jvm("domainmodel.Order", "domainservices.Pay", "application.Buy", "infra.Table"))[0] == "onion"


@pytest.mark.parametrize(
    "impostor",
    [
        "util.text.WordService",
        "repository.Copier org.mapstruct.Mapping",
    ],
)
def test_a_class_that_only_sounds_like_a_role_is_in_no_layer(scan, impostor):
    files = jvm(f"controller.Shop {WEB}", "service.Buy", "repository.Orders", "model.Order", impostor)
    assert role_of(scan, files, impostor.split()[0].rpartition(".")[2]) is None


def test_the_contract_of_an_mvp_view_is_no_screen(scan):
    files = jvm("cart.CartActivity android.app.Activity", "cart.CartPresenter", "cart.CartMvpView android.view.View")
    assert role_of(scan, files, "CartMvpView") is None


def test_a_name_outweighs_the_service_annotation(scan):
    files = jvm(f"controller.Shop {WEB}", "service.Buy", "order.OrderDao org.springframework.stereotype.Service")
    assert role_of(scan, files, "OrderDao") == "repository"
