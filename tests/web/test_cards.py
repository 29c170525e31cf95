import re

import pytest
from chatting import ask, enter, propose, run
from fake_model import Calls
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_with_no_repository_it_asks_for_one_and_then_reads_the_names(page, serve, bookshop):
    page.goto(serve(bookshop.parent).link)
    propose(page, "what uses MailSender?")
    expect(page.locator(".card h2")).to_have_text("Which repository is this about?")
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_have_count(0)
    page.locator(".card").get_by_role("button", name="bookshop").click()
    expect(page.get_by_label("Target")).to_have_value(re.compile("MailSender"))
    expect(page.get_by_label("Which", exact=True)).to_have_value("uses")
    run(page)
    expect(page.locator(".turn")).to_have_count(1)
    page.locator(".outcome .place", has_text="Purchase.java").first.click()
    expect(page.locator("dialog .lines")).to_contain_text("MailSender")


def test_steps_are_dropped_and_added_and_edits_stay_with_their_step(page, serve, bookshop):
    enter(page, serve(bookshop))
    propose(page, "draw the layers, then list the endpoints")
    page.locator(".card summary").last.click()
    page.get_by_label("Method").select_option("POST")
    page.get_by_role("button", name="Drop step 1").click()
    expect(page.locator(".card h2")).to_have_text(["List the HTTP endpoints"])
    page.get_by_role("button", name="Add a step").click()
    page.keyboard.type("show the domain model\n")
    expect(page.locator(".card h2")).to_have_text(["List the HTTP endpoints", "Show entities and their relations"])
    run(page)
    expect(page.locator(".outcome")).to_have_count(2)
    expect(page.locator(".outcome").first).to_contain_text("POST")
    expect(page.locator(".outcome").first).not_to_contain_text("GET")


def test_edits_survive_another_action_and_the_menu_can_be_read_by_keys(page, serve, bookshop):
    enter(page, serve(bookshop.parent))
    propose(page, "draw the layers")
    page.get_by_label("Repository", exact=True).fill("bookshop")
    menu = page.get_by_label("Another action")
    menu.press("ArrowDown")
    first = menu.input_value()
    menu.press("ArrowDown")
    second = menu.input_value()
    assert first and second != first
    expect(page.locator(".card header code")).to_have_text("layered_style")
    menu.press("Enter")
    expect(page.locator(".card header code")).to_have_text(second)
    expect(page.get_by_label("Repository", exact=True)).to_have_value("bookshop")


def test_a_double_click_on_send_leaves_a_card_to_read(page, serve, bookshop):
    enter(page, serve(bookshop))
    page.locator("#composer textarea").fill("list the endpoints")
    send = page.locator("#composer button")
    send.hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".card")).to_be_visible()
    posted = []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    expect(page.locator(".card")).to_be_visible()
    assert not posted


def test_the_default_model_stands_beside_the_experts_and_the_choice_holds(page, serve, bookshop, fake_model):
    fake_model.configure('[experts.Python]\ndescription = "Python questions"')
    fake_model.default = "Plain words."
    enter(page, serve(bookshop))
    propose(page, "list the endpoints")
    expect(page.get_by_label("Another action")).to_contain_text("Ask the expert PythonAsk the default model")
    page.get_by_label("Another action").select_option("default")
    expect(page.locator(".card h2")).to_have_text("Ask the default model")
    run(page)
    expect(page.locator(".prose")).to_have_text("Plain words.")
    propose(page, "List the  endpoints.")
    expect(page.locator(".card h2")).to_have_text("Ask the default model")


def test_a_correction_belongs_to_the_request_that_was_corrected(page, serve, bookshop):
    enter(page, serve(bookshop))
    ask(page, "list the endpoints")
    propose(page, "do it again")
    page.get_by_label("Another action").select_option("domain_model")
    expect(page.locator(".card")).to_contain_text("chosen by you")
    run(page)
    for request, route in (("list the endpoints", "list_endpoints"), ("do it again", "domain_model")):
        propose(page, request)
        expect(page.locator(".turn:last-child .card header code")).to_have_text(route)


def test_a_corrected_question_keeps_the_name_that_it_asked_about(page, serve, bookshop):
    enter(page, serve(bookshop))
    propose(page, "what uses MailSender?")
    page.get_by_label("Another action").select_option("impact")
    expect(page.locator(".card header code")).to_have_text("impact")
    expect(page.get_by_label("Target")).to_have_value("MailSender")


def test_every_form_is_in_chinese(page, serve, bookshop):
    server = serve(bookshop)
    enter(page, server)
    propose(page, "列出所有接口")
    expect(page.get_by_role("button", name="执行")).to_be_visible()
    routes = [route["name"] for route in server.call("GET", "/setup")["routes"]]
    assert {"find", "depends", "impact", "split", "trace", "services"} < set(routes)
    for route in routes:
        page.get_by_label("其他操作").select_option(route)
        expect(page.locator(".card header code")).to_have_text(route)
        words = page.locator(".card").locator("h2, label, small, .field option").all_text_contents()
        assert not [text for text in words if (text.isascii() and not text.isupper()) or "--" in text], route


def test_each_call_of_an_inquiry_is_shown_and_opens(page, serve, bookshop, fake_model):
    fake_model.reply(Calls("find", {"kind": "type", "name": "MailSender"}), Calls("impact", {"target": "Nothing"}))
    fake_model.reply("It is `MailSender`, and not Purchase.java:900.")
    enter(page, serve(bookshop))
    ask(page, "would it be wise to keep MailSender when we go international?")
    for _ in range(2):
        expect(page.locator(".lookup > summary")).to_contain_text(
            ["find(kind=type, name=MailSender)", "is named Nothing"]
        )
        expect(page.locator(".outcome")).to_contain_text("Purchase.java (line 900, unverified)")
        page.reload()
    page.locator(".lookup > summary").first.click()
    page.locator(".lookup .place").first.click()
    expect(page.locator("dialog .lines")).to_contain_text("class MailSender")


@pytest.mark.parametrize(
    ("question", "route", "answer"),
    [
        ("what uses MailSender?", "find", "using MailSender"),
        ("does Purchase depend on MailSender?", "depends", "Yes"),
        ("what is the impact of changing Purchase?", "impact", "A change to Purchase"),
        ("what would it take to split out domain?", "split", "domain"),
        ("trace POST /api/v1/createOrder", "trace", "createOrder"),
        ("draw the service map", "services", "1 service"),
        ("what are the biggest risks?", "review", "Review of bookshop"),
    ],
)
def test_a_question_gets_its_card_then_its_answer_and_places_that_open(page, serve, bookshop, question, route, answer):
    (bookshop / "Dockerfile").write_text("FROM eclipse-temurin\nCMD java -jar shop.jar\n")
    enter(page, serve(bookshop))
    propose(page, question)
    expect(page.locator(".card header code")).to_have_text(route)
    run(page)
    expect(page.locator(".outcome .report > :first-child")).to_contain_text(answer)
    page.locator(".outcome .place:visible").last.click()
    expect(page.locator("dialog .lines")).to_be_visible()
