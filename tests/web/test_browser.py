import re

import pytest
from chatting import ask, enter, propose
from fake_model import Say
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


def test_from_an_empty_page_to_the_line_behind_an_arrow(page, serve, bookshop):
    page.goto(serve(bookshop.parent).link)
    example = page.get_by_role("button", name="Draw the layers")
    expect(example).to_be_disabled()
    assert "token" not in page.url
    page.get_by_role("button", name="bookshop").click()
    example.click()
    expect(page.locator(".card")).to_contain_text("chosen by the local router")
    expect(page.get_by_label("Repository", exact=True)).to_have_value(str(bookshop))
    page.keyboard.press("Enter")

    drawing = page.locator(".drawing > svg").first
    views = [drawing.get_attribute("viewBox")]
    page.get_by_role("button", name="Zoom in").first.click()
    views.append(drawing.get_attribute("viewBox"))
    drawing.drag_to(drawing, source_position={"x": 20, "y": 20}, target_position={"x": 90, "y": 60})
    views.append(drawing.get_attribute("viewBox"))
    page.get_by_role("button", name="Fit").first.click()
    assert len(set(views)) == 3 and drawing.get_attribute("viewBox") == views[0]

    page.locator(".edge", has_text="domain → infrastructure").locator("text").click()
    page.locator(".behind .place", has_text="Purchase.java:3").click()
    expect(page.locator("dialog mark")).to_contain_text("import com.example.bookshop.infrastructure.MailSender")


def test_a_plan_of_two_steps_is_confirmed_once(page, serve, bookshop):
    enter(page, serve(bookshop))
    propose(page, "list the endpoints, then check the REST API")
    expect(page.locator(".card h2")).to_have_text(["List the HTTP endpoints", "Check the REST API against its rules"])
    page.keyboard.press("Enter")
    expect(page.locator(".step").first.locator("tbody tr")).to_have_count(4)
    finding = page.locator(".step").last.locator(".findings li").first
    finding.scroll_into_view_if_needed()
    expect(finding.locator("mark")).to_contain_text("createOrder")


def test_a_correction_is_run_and_remembered(page, serve, bookshop):
    enter(page, serve(bookshop))
    request = "draw the layers of it for me"
    propose(page, request)
    page.get_by_label("Another action").select_option("domain_model")
    expect(page.locator(".card")).to_contain_text("chosen by you")
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_contain_text("Domain model of bookshop")

    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".welcome")).to_be_visible()
    propose(page, request)
    expect(page.locator(".card header")).to_contain_text(re.compile("domain_model.*local router"))


def test_stop_ends_the_answer_and_keeps_what_came(page, serve, bookshop, fake_model):
    fake_model.reply(Say("It sells books and then some", end="stall"))
    enter(page, serve(bookshop))
    propose(page, "introduce this system")
    page.keyboard.press("Enter")
    expect(page.locator(".drafts")).to_contain_text("It sells books")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".ending")).to_contain_text("Stopped.")
    expect(page.locator(".outcome").last).to_contain_text(re.compile("It sells books.*incomplete", re.DOTALL))
    expect(page.locator(".drafts")).to_be_empty()
    assert fake_model.hung_up.wait(60)


def test_a_reload_loses_nothing(page, serve, bookshop, fake_model):
    fake_model.reply(Say("There are four of them", end="stall"))
    server = serve(bookshop.parent)
    enter(page, server)
    propose(page, "list the endpoints")
    page.get_by_label("Repository", exact=True).fill("bookshop")
    page.reload()
    expect(page.get_by_label("Repository", exact=True)).to_have_value("bookshop")
    page.keyboard.press("Enter")
    expect(page.locator(".drafts")).to_contain_text("There are four")
    page.locator("#composer textarea").fill("half a thought")

    page.reload()
    expect(page.locator(".outcome")).to_contain_text("4 endpoints")
    expect(page.locator(".drafts")).to_contain_text("There are four")
    expect(page.locator("#composer textarea")).to_have_value("half a thought")
    assert len(fake_model.requests) == 1 and not fake_model.hung_up.is_set()

    server.kill()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    serve(bookshop.parent, port=server.port)
    expect(page.locator(".ending")).to_contain_text("Interrupted")
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


def test_markup_stays_text(page, serve, make_repo, fake_model):
    files = {
        "README.md": f"# Shop\n\nIt sells things, and `{MARKUP}` too, to all who come.",
        f"{MARKUP}/main.py": f"import store.db  # {MARKUP}\n",
        "store/db.py": "",
    }
    server = serve(make_repo(files, MARKUP))
    fake_model.default = f"{MARKUP} ![a]({server.url}/picture.png) [b](javascript:alert(1))"
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    enter(page, server)
    ask(page, "introduce this system")
    ask(page, "draw the layers")
    expect(page.locator(".prose").last).to_contain_text(f"{MARKUP} ![a](")
    expect(page.locator(".drawing .node", has_text=MARKUP)).to_be_visible()
    page.locator(".edge[role]").first.press("Enter")
    page.locator(".behind .place").first.press("Enter")
    expect(page.locator("dialog mark")).to_contain_text(MARKUP)
    expect(page.locator("#header")).to_contain_text(MARKUP)
    expect(page.locator("img:not(.brand img), .prose a, [onerror]")).to_have_count(0)
    assert not [url for url in fetched if url.endswith(("/x", ".png"))]


def test_a_routing_call_is_on_show(page, serve, bookshop, fake_model):
    fake_model.default = "Not a choice."
    enter(page, serve(bookshop))
    propose(page, "hmm, and so on and so forth")
    page.get_by_text("Sent to fake").first.click()
    expect(page.locator(".sent pre").first).to_contain_text("The request:")


def test_a_citation_opens_the_source_and_the_prompt_is_on_show(page, serve, bookshop, fake_model):
    fake_model.reply("Start at `Purchase.java:3`.")
    enter(page, serve(bookshop))
    ask(page, "check the layering rules")
    page.get_by_text("Sent to fake").click()
    expect(page.locator(".sent pre")).to_contain_text("layer-dependency")
    page.locator(".prose .place").click()
    expect(page.locator("dialog mark")).to_contain_text("MailSender")


def test_five_thousand_findings_are_paged_and_filtered(page, serve, make_repo):
    files = {f"shop/m{n}.py": "".join(f"class bad_{n}_{at}: ...\n" for at in range(100)) for n in range(50)}
    rules = 'foundation { naming { class_level { style("UpperCamelCase") } } }'
    enter(page, serve(make_repo(files | {"archmate.rules": rules})))
    ask(page, "check the layering rules")
    expect(page.locator(".filter")).to_contain_text("5,000 of 5,000")
    expect(page.locator(".findings li")).to_have_count(10)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".findings li")).to_have_count(110)
    page.get_by_role("searchbox").fill("M49.py bad_49_77")
    expect(page.locator(".findings mark")).to_have_text(["class bad_49_77: ..."])
    page.locator(".filter").get_by_role("checkbox").uncheck()
    expect(page.locator(".filter")).to_contain_text("0 of 5,000")


def test_the_editor_shows_errors_and_checks_on_the_spot(page, serve, bookshop):
    enter(page, serve(bookshop))
    page.get_by_role("button", name="Rules", exact=True).click()
    expect(page.locator(".problems")).to_contain_text("No problems")
    rules = page.get_by_role("textbox", name="Rules")
    rules.fill("foundation {\n  namng {}\n}")
    expect(page.locator(".problem")).to_contain_text(re.compile("2:3.*naming"))
    rules.fill('foundation { naming { function_level { style("LowerCamelCase") } } }')
    rules.press("Control+Enter")
    expect(page.locator(".result mark")).to_contain_text("place_order")
    assert not (bookshop / "archmate.rules").exists()


def test_a_draft_replaces_typed_rules_only_with_consent(page, serve, bookshop, fake_model):
    fake_model.reply(
        'caseflow("Library") { activity("Lend") { task("Scan") { stories = listOf("Scan a book") } }\n'
        'story("Scan a book") { scene("New") { Given("a book"); When("it is scanned"); Then("it is lent") } } }\n'
        'domain { context_map("Library") { context("Loans") { aggregate("Loan") } } }'
    )
    enter(page, serve(bookshop))
    ask(page, "design a system for a lending library")
    page.get_by_role("button", name="Rules", exact=True).click()
    rules = page.get_by_role("textbox", name="Rules")
    rules.fill("// mine")
    for answer, shown in ((lambda dialog: dialog.dismiss(), "mine"), (lambda dialog: dialog.accept(), "Library")):
        page.keyboard.press("Escape")
        expect(rules).to_have_count(0)
        page.once("dialog", answer)
        page.get_by_role("button", name="Open in the editor").click()
        expect(rules).to_have_value(re.compile(shown))


def test_a_design_streams_in_block_by_block(page, serve, bookshop, fake_model):
    draft = 'architecture {\n    system("Library") { component("Loans") {} }\n}\ndomain {\n    context_map("Half'
    fake_model.reply(Say(f"```kotlin\n{draft}", end="stall"))
    enter(page, serve(bookshop))
    propose(page, "design a system for a lending library")
    page.keyboard.press("Enter")
    expect(page.locator(".drafts .dsl")).to_contain_text('component("Loans")')


def test_a_standard_can_be_uploaded(page, serve, bookshop, fake_model):
    fake_model.reply(Say(end="stall"))
    enter(page, serve(bookshop))
    propose(page, "turn this standard into rules")
    standard = {"name": "standard.md", "mimeType": "text/markdown", "buffer": "\ufeff- 类名必须用大驼峰。\r\n".encode()}
    page.locator("input[type=file]").first.set_input_files(standard)
    expect(page.get_by_label("Document")).to_have_value("- 类名必须用大驼峰。\n")
    page.get_by_label("Document").press("Control+Enter")
    expect(page.locator("#status")).to_contain_text("Drafting rules")
    assert fake_model.stalled.wait(60)
    assert "类名必须用大驼峰" in fake_model.last_prompt


def test_chinese_on_a_phone_with_an_input_method(page, serve, bookshop):
    page.set_viewport_size({"width": 375, "height": 700})
    enter(page, serve(bookshop))
    composer, keyboard = page.locator("#composer textarea"), page.context.new_cdp_session(page)
    composer.fill("列出所有")
    keyboard.send("Input.imeSetComposition", {"text": "jiekou", "selectionStart": 6, "selectionEnd": 6})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": "接口"})
    expect(composer).to_have_value("列出所有接口")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="执行").click()
    expect(page.locator(".outcome")).to_contain_text("4 个接口")
    assert page.locator("#scroller").evaluate("one => one.scrollWidth <= one.clientWidth && one.clientWidth > 340")
    page.get_by_role("button", name="对话列表").click()
    page.get_by_role("button", name="English").click()
    expect(page.locator(".outcome")).to_contain_text("4 endpoints")


def test_conversations_are_resumed_exported_and_deleted(page, serve, bookshop):
    enter(page, serve(bookshop))
    ask(page, "list the endpoints")
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".turn")).to_have_count(0)
    page.get_by_role("link", name="list the endpoints").click()
    expect(page.locator(".outcome")).to_contain_text("4 endpoints")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert "/api/v1/createOrder" in download.value.path().read_text()
    page.get_by_role("button", name="Delete").click()
    page.locator("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".welcome")).to_be_visible()
    expect(page.locator(".resume")).to_have_count(0)


def test_the_diagram_comes_before_a_long_table(page, serve, bookshop):
    enter(page, serve(bookshop))
    ask(page, "show the domain model")
    drawing, table = (page.locator(f".outcome {part}").first.bounding_box() for part in (".drawing", "table"))
    assert drawing["y"] < table["y"]
