"""The editor, the source viewer, filters and moving about."""

import re
import subprocess

import pytest
from chatting import ask, enter, exported, propose, run
from fake_model import Say
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def open_editor(page):
    page.get_by_role("button", name=re.compile("^(Rules|规则)$")).click()
    rules = page.locator(".sheet textarea")
    expect(rules).to_be_editable()
    return rules


def test_the_editor_starts_with_what_init_writes_and_asks_before_it_starts_over(page, serve, bookshop, cli):
    enter(page, serve(bookshop))
    rules = open_editor(page)
    starter = rules.input_value()
    rules.press("Control+Enter")
    expect(page.locator(".result")).to_contain_text("layer-dependency")
    expect(page.locator(".outdated")).to_be_hidden()
    rules.fill("// mine")
    expect(page.locator(".outdated")).to_be_visible()
    for answer, shown in ((lambda dialog: dialog.dismiss(), "// mine"), (lambda dialog: dialog.accept(), starter)):
        page.once("dialog", answer)
        page.get_by_role("button", name="Start over").click()
        expect(rules).to_have_value(shown)
    cli("init", bookshop)
    assert (bookshop / "archmate.rules").read_text() == starter


def test_the_editor_includes_the_repositorys_files_and_no_others(page, serve, bookshop):
    for folder in (bookshop, bookshop.parent):
        (folder / "team.rules").write_text('foundation { naming { function_level { style("LowerCamelCase") } } }')
    enter(page, serve(bookshop))
    rules = open_editor(page)
    rules.fill('include("../team.rules")')
    expect(page.locator(".problem")).to_contain_text("outside")
    rules.fill('include("team.rules")')
    expect(page.locator(".problems")).to_contain_text("No problems")
    rules.press("Control+Enter")
    expect(page.locator(".result mark")).to_contain_text("place_order")


def test_a_filter_leaves_only_its_rows_and_finds_a_handler(page, serve, make_repo):
    files = {}
    for app in ("billing", "stock", "users"):
        names = [f"{app}_{at}" for at in range(4)]
        routes = "".join(f'app.add_api_route("/{app}/{at}", {name})\n' for at, name in enumerate(names))
        files[f"{app}/pyproject.toml"] = f'[project]\nname = "{app}"\ndependencies = ["fastapi"]'
        files[f"{app}/{app}_main.py"] = (
            f"from fastapi import FastAPI\nfrom {app}_views import {', '.join(names)}\napp = FastAPI()\n{routes}"
        )
        files[f"{app}/{app}_views.py"] = "".join(f"def {app}_{at}(): ...\n" for at in range(4))
    enter(page, serve(make_repo(files)))
    ask(page, "list the endpoints")
    expect(page.locator(".outcome h3:visible")).to_have_count(3)
    page.locator(".outcome").get_by_role("searchbox").fill("stock_2")
    expect(page.locator(".outcome h3:visible")).to_have_text(["stock"])
    page.locator("tbody tr:visible").locator(".place", has_text="views").click()
    expect(page.locator("dialog mark")).to_contain_text("def stock_2")


def test_a_go_package_opens_to_its_files_and_back_closes_the_viewer(page, serve, make_repo):
    files = {
        "go.mod": "module shop\n",
        "web/web.go": 'package web\nimport "shop/store"\nvar _ = store.Open\n',
        "store/open.go": "package store\nfunc Open() {}\n",
        "store/close.go": "package store\nfunc Close() {}\n",
    }
    enter(page, serve(make_repo(files)))
    ask(page, "draw the layers")
    address = page.url
    page.locator(".edge[role]").first.press("Enter")
    page.locator(".behind .place").get_by_text("store", exact=True).click()
    page.get_by_role("button", name="store/close.go").click()
    expect(page.locator("dialog .lines")).to_contain_text("func Close")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".behind .place").first).to_be_visible()
    assert page.url == address


def test_a_red_arrow_counts_findings_and_not_imports(page, make_repo, cli):
    methods = "".join(f'@GetMapping("/books/{name}") Book {name}() {{ return null; }}\n' for name in ("a", "b", "c"))
    files = {
        "shop/controller/BookController.java": "package shop.controller;\nimport shop.entity.Book;\n"
        f"import org.springframework.web.bind.annotation.*;\n@RestController class BookController {{\n{methods}}}",
        "shop/entity/Book.java": "package shop.entity;\nimport jakarta.persistence.*;\n"
        "@Entity public class Book { long id; }",
        "archmate.rules": "rest_api { no_entities() }\n"
        'foundation { layered { layer("web") { path("**/controller/**") }; layer("data") { path("**/entity/**") }\n'
        'dependency { "web" dependedOn "data" } } }',
    }
    page.set_content(cli("check", make_repo(files), "--format", "html").out)
    expect(page.locator("h2", has_text="entity-in-api")).to_contain_text("3 ")
    expect(page.locator(".edge")).to_contain_text("3 findings")


def test_after_a_restart_the_page_says_to_open_the_new_link(page, serve, bookshop):
    enter(page, serve(bookshop))
    [cookie] = page.context.cookies()
    page.context.add_cookies([cookie | {"value": "the-token-before"}])
    page.locator("#composer textarea").fill("list the endpoints")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Open the new link")
    page.reload()
    expect(page.get_by_role("heading")).to_have_text(["Open the new link", "请打开新的链接"])


def test_errors_are_in_the_pages_language(page, serve, bookshop):
    enter(page, serve(bookshop))
    page.get_by_role("button", name="中文").click()
    page.get_by_label("或输入 git 地址").fill("nowhere")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("没有文件夹")
    ask(page, "设计一个图书馆借阅系统", "failed")
    expect(page.locator(".outcome")).to_contain_text("此操作需要语言模型")
    rules = open_editor(page)
    rules.fill("foundation { namng {} }")
    expect(page.locator(".problem")).to_contain_text("是想写 naming 吗")
    rules.press("Control+Enter")
    expect(page.locator(".result")).to_contain_text("错误: 此代码块中没有 namng")


def test_an_export_says_what_did_not_run(page, serve, bookshop, fake_model):
    fake_model.reply(Say(end="stall"))
    server = serve(bookshop)
    enter(page, server)
    propose(page, "draw the layers")
    page.keyboard.press("Escape")
    expect(page.locator(".ending")).to_contain_text("Stopped.")
    propose(page, "list the endpoints, then show the domain model")
    run(page, "running")
    assert fake_model.stalled.wait(60)
    server.kill()
    serve(bookshop, port=server.port)
    expect(page.locator(".ending").last).to_contain_text("Interrupted")
    text = exported(page)
    assert re.search("draw the layers.*Cancelled.*4 endpoints.*Interrupted.*no result: 2", text, re.DOTALL)


def test_unsent_text_stays_with_its_conversation(page, serve, bookshop):
    enter(page, serve(bookshop))
    ask(page, "list the endpoints")
    composer = page.locator("#composer textarea")
    composer.fill("half a thought")
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".welcome")).to_be_visible()
    expect(composer).to_have_value("")
    page.get_by_role("link", name="list the endpoints").click()
    expect(composer).to_have_value("half a thought")


def test_a_branch_that_was_typed_goes_with_the_folder_that_is_clicked(page, serve, bookshop, commit):
    commit(bookshop)
    subprocess.run(["git", "branch", "next"], cwd=bookshop, check=True)
    page.goto(serve(bookshop).link)
    page.get_by_label("Branch or tag").fill("next")
    page.locator(".folders button").first.click()
    expect(page.locator("#header")).to_contain_text("bookshop @ next")


def test_the_source_of_a_cloned_url_opens(page, serve, bookshop, commit):
    commit(bookshop)
    page.goto(serve(bookshop.parent).link)
    page.get_by_label("Or a git URL").fill(bookshop.as_uri())
    page.keyboard.press("Enter")
    expect(page.locator("#header")).to_contain_text("bookshop")
    ask(page, "list the endpoints")
    page.locator("tbody .place").first.click()
    expect(page.locator("dialog mark")).to_contain_text("Mapping")
