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
    assert [(one["name"], one["files"]) for one in result["languages"]] == [("Python", 5)]
    assert [(one["name"], one["files"]) for one in result["frameworks"]] == [("FastAPI", 2), ("Redis", 0)]
    assert [one["name"] for one in result["dependencies"]] == ["fastapi", "redis"]
    assert [(one["file"], one["line"]) for one in result["entry_points"]] == [("shop/main.py", 4)]
    reading = [one["file"] for one in result["read_first"]]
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
