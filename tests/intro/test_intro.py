import pytest

SERVICE = {
    "README.md": "# Shop\n\nShop is a service that takes orders.\n",
    "README.zh-CN.md": "# Shop\n\nShop 是一个处理订单的后端服务。\n",
    "requirements.txt": "fastapi==0.110\nredis\n",
    "shop/main.py": """\
        from fastapi import FastAPI
        from shop.routes import router

        app = FastAPI()
        app.include_router(router)
    """,
    "shop/routes.py": """
        from fastapi import APIRouter
        from shop import services
        router = APIRouter()
        @router.get("/orders")
        def orders(): ...
    """,
    "shop/services.py": "from shop import models, utils\n",
    "shop/models.py": "from shop import utils\n",
    "shop/utils.py": "",
}
SAYS = "Kit is a library for reading maps."


def test_a_service_is_introduced(cli, make_repo):
    result = cli("intro", make_repo(SERVICE), "--format", "json").json
    assert (result["name"], result["kind"], result["endpoint_count"]) == ("shop-orders", "web service", 1)
    assert result["purpose"] == {"text": "Shop is a service that takes orders.", "file": "README.md", "line": 3}
    assert [(language["name"], language["files"]) for language in result["languages"]] == [("Python", 5)]
    assert [(framework["name"], framework["files"]) for framework in result["frameworks"]] == [
        ("FastAPI", 2),
        ("Redis", 0),
    ]
    assert [library["name"] for library in result["dependencies"]] == ["fastapi", "redis"]
    assert [(entry["file"], entry["line"]) for entry in result["entry_points"]] == [("shop/main.py", 4)]
    reading = [suggestion["file"] for suggestion in result["read_first"]]
    assert reading == ["shop/main.py", "shop/routes.py", "shop/services.py", "shop/models.py"]


def test_the_chinese_report_quotes_the_chinese_readme(cli, make_repo):
    text = cli("intro", make_repo(SERVICE), "--lang", "zh").out
    assert "Shop 是一个处理订单的后端服务。" in text
    assert "缓存与键值存储" in text


@pytest.mark.parametrize(
    "readme",
    [
        f"# Kit\n[![Build status of the main branch](a.svg)](b) ![c](d.svg)\n\n{SAYS}",
        f'<p align="center"><a href="a">Docs and guides for all of you</a></p>\n<p>{SAYS}</p>',
        "\ufeff# Kit\r\n\r\n**Kit** is a [library](x) for\r\nreading `maps`.\r\n",
        f"# Kit\n\nPlease give the project a star.\n\n## Install\n\nIt is a matter of pip.\n\n## About\n\n{SAYS}",
        f"===\nKit\n===\n\n.. image:: a.svg is a badge of ours\n\n{SAYS}",
        f"# Kit\n\n<!-- This is a comment for those who edit. -->\n\n- one is a list item here\n\n{SAYS}",
    ],
)
def test_the_purpose_skips_badges_markup_and_boilerplate(cli, make_repo, readme):
    result = cli("intro", make_repo({"readme.md": readme.encode(), "kit.py": ""}), "--format", "json").json
    assert (result["purpose"]["text"], result["kind"]) == (SAYS, "library or framework")


def test_with_no_readme_the_build_file_speaks_and_else_nothing_is_invented(cli, make_repo):
    files = {"index.js": "", "package.json": '{"name": "kit", "description": "Reads maps"}'}
    assert cli("intro", make_repo(files), "--format", "json").json["purpose"]["text"] == "Reads maps"
    assert "Neither a README" in cli("intro", make_repo({"index.js": ""})).out


def test_a_command_line_tool(cli, make_repo):
    files = {"go.mod": "module kit\n", "main.go": 'package main\nimport "github.com/spf13/cobra"\n\nfunc main() {}\n'}
    result = cli("intro", make_repo(files), "--format", "json").json
    assert (result["kind"], result["entry_points"][0]["line"]) == ("command-line tool", 4)


@pytest.mark.parametrize(
    ("readme", "purpose"),
    [
        (f"# Kit\n## Understanding the Kit library with the help of a few diagrams and slides\n## Run\n{SAYS}", SAYS),
        ("# Kit\nMap reading for busy people\n## Overview\nIt implements four readers:", "Map reading for busy people"),
    ],
)
def test_a_lesson_or_a_lead_in_is_not_the_purpose(cli, make_repo, readme, purpose):
    result = cli("intro", make_repo({"README.md": readme, "kit.py": ""}), "--format", "json").json
    assert result["purpose"]["text"] == purpose


def test_a_workspace_takes_its_purpose_from_the_package_that_its_readme_presents(cli, make_repo):
    files = {
        "README.md": "# org/core [![npm](badge.svg)](https://example.org/package/kit)",
        "packages/extra/package.json": '{"name": "extra", "description": "Extras."}',
        "packages/kit/package.json": f'{{"name": "kit", "description": "{SAYS}"}}',
        "packages/kit/index.js": "",
    }
    assert cli("intro", make_repo(files), "--format", "json").json["purpose"]["text"] == SAYS


def test_a_definition_beats_the_news_above_it(cli, make_repo):
    news = "\n\n".join(f"We have moved the meeting to day {day} of the month." for day in range(4))
    repo = make_repo({"README.md": f"# News\n\n{news}\n\n{SAYS}\n", "kit.py": ""}, "kit")
    assert SAYS in cli("intro", repo).out


def test_next_with_a_database_is_more_than_a_frontend(cli, make_repo):
    files = {
        "package.json": '{"dependencies": {"next": "15", "@prisma/client": "6"}}',
        "app/page.tsx": "import Link from 'next/link'; import { PrismaClient } from '@prisma/client';",
    }
    assert cli("intro", make_repo(files), "--format", "json").json["kind"] == "full-stack web application"


def test_scripts_that_a_bundler_named_are_not_source(cli, make_repo):
    built = ["static/ui/0f3a9c41d2b7e6a85c10.js", "static/ui/js/app.7be01c4d.js", "build/main.1a2b3c4d.chunk.js"]
    written = ["static/js/report-20240131.js", "static/js/defaced.js", "src/keys/9f86d081.js"]
    result = cli("intro", make_repo(dict.fromkeys(built + written, "")), "--format", "json").json
    assert [(language["name"], language["files"]) for language in result["languages"]] == [("JavaScript", len(written))]


@pytest.mark.parametrize(
    ("readme", "purpose"),
    [
        ("# Kit\n\nOur live demo is at: https://example.org/\n\nMaps for busy people\n", "Maps for busy people"),
        (
            "# 书店\n\n新版在线演示的地址：http://example.org\n\n演示用的账号密码：a / b\n\n管理图书的进货与销售",
            "管理图书的进货与销售",
        ),
        ("# 面向小型书店的进销存系统\n\n可以按书架和作者来盘点图书。", "面向小型书店的进销存系统"),
    ],
)
def test_the_way_to_a_demo_is_not_the_purpose(cli, make_repo, readme, purpose):
    result = cli("intro", make_repo({"README.md": readme, "kit.py": ""}), "--format", "json").json
    assert result["purpose"]["text"] == purpose


def test_a_node_server_and_its_vue_pages_in_one_package(cli, make_repo):
    files = {
        "package.json": "{}",
        "app.js": """
            const Koa = require("koa"), Router = require("koa-router"), books = require("./controllers/books")
            const app = new Koa(), router = new Router()
            router.get("/books", books.list)
            app.use(router.routes())
            app.listen(80)
        """,
        "controllers/books.js": 'const Book = require("../models/book"); exports.list = ctx => {}',
        "models/book.js": "",
        "web/main.js": 'import Vue from "vue"\nnew Vue({})',
        "web/services/api.js": "",
    } | {f"web/page{number}.vue": "<script>export default {}</script>" for number in range(40)}
    result = cli("intro", make_repo(files), "--format", "json").json
    assert (result["kind"], result["layers"]) == ("web service with a frontend", ["controllers", "models"])
    assert [(language["name"], language["files"]) for language in result["languages"]] == [
        ("Vue", 40),
        ("JavaScript", 5),
    ]
    assert [entry["file"] for entry in result["entry_points"]] == ["app.js", "web/main.js"]


def test_the_core_model_is_what_the_database_keeps(cli, make_repo):
    files = {
        "go.mod": "module shop\n",
        "controller/book.go": 'package controller\nimport ("net/http"; "shop/model")\nvar b model.Book\n',
        "model/book.go": 'package model\nimport "gorm.io/gorm"\ntype Book struct { gorm.Model }\n',
        "model/cache.go": "package model\n" + "\n" * 20,
        "pay/model/message.go": "package model\ntype Message struct{}\n",
    }
    for bank in ("north", "south"):
        files[f"pay/{bank}/model.go"] = f'package {bank}\nimport "shop/pay/model"\nvar m model.Message\n'
    repo = make_repo(files)
    reading = cli("intro", repo, "--format", "json").json["read_first"]
    assert [suggestion["file"] for suggestion in reading if "core model" in suggestion["reason"]] == ["model/book.go"]
    layers = cli("layers", repo, "--format", "json").json["layers"]
    assert layers[-1]["files"] == ["model/book.go", "model/cache.go", "pay/model/message.go"]
    assert not any(word in cli("layers", repo).out for word in ("service", "repositor"))


def test_a_backend_is_read_before_the_apps_beside_it(cli, make_repo):
    settings = "server/src/main/resources/application.conf"
    files = {
        settings: "ktor {\n  application {\n    modules = [ shop.routes.BookRoutesKt.books ]\n  }\n}\n",
        "server/src/main/kotlin/BookRoutes.kt": """
            package shop.routes
            import io.ktor.server.application.*
            import io.ktor.server.routing.*
            import shop.StockService
            fun Application.books() { routing { get("/books") { StockService() } } }
        """,
        "server/src/main/kotlin/StockService.kt": "package shop\nclass StockService",
        "phone/src/main/kotlin/App.kt": "package shop.phone\nimport android.app.Application\nclass App : Application()",
        "phone/src/main/kotlin/SyncService.kt": "package shop.phone\nclass SyncService",
        "desk/src/main/kotlin/Main.kt": "package shop.desk\nimport shop.phone.SyncService\nfun main() {}",
    }
    repo = make_repo(files)
    result = cli("intro", repo, "--format", "json").json
    assert (result["kind"], result["read_first"][0]["file"]) == ("web service with client apps", settings)
    layers = cli("layers", repo, "--format", "json").json["layers"]
    assert {path.partition("/")[0] for layer in layers for path in layer["files"]} == {"server"}


def test_a_model_that_is_stored_through_a_twin_is_still_the_core(cli, make_repo):
    files = {
        "model/Book.java": "package model; public class Book {}",
        "model/BookEntity.java": "package model; import jakarta.persistence.Entity; @Entity public class BookEntity {}",
        "service/Stock.java": "package service; import model.*; public class Stock { Book book; BookEntity row; }",
        "web/Shop.java": """
            package web; import model.Book; import org.springframework.web.bind.annotation.RestController;
            @RestController class Shop { Book book; }
        """,
    }
    reading = cli("intro", make_repo(files), "--format", "json").json["read_first"]
    assert [suggestion["file"] for suggestion in reading if "core model" in suggestion["reason"]] == ["model/Book.java"]


@pytest.mark.parametrize("module", ["android-test-app", "sampleApp", "demo_app"])
def test_an_app_that_only_tries_the_code_out_is_no_entry_point(cli, make_repo, module):
    files = {
        f"{module}/src/main/kotlin/Trial.kt": "package trial\nclass Trial : Application()",
        "contest-app/src/main/kotlin/Main.kt": "package contest\nfun main() {}",
    }
    entries = cli("intro", make_repo(files), "--format", "json").json["entry_points"]
    assert [entry["file"] for entry in entries] == ["contest-app/src/main/kotlin/Main.kt"]
