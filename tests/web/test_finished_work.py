"""What a model has finished is kept, whatever happens next."""

import re

import pytest
from chatting import ask, downloaded, enter, exported, propose, run
from fake_model import Say, Status
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

FLOW = """caseflow("Library") { activity("Lend") { task("Scan") { stories = listOf("Scan a book") } }
story("Scan a book") { scene("New") { Given("a book"); When("it is scanned"); Then("it is lent") } } }
"""
DOMAIN = """domain { context_map("Library") { context("Loans") { aggregate("Loan") }
context("Books") { aggregate("Book") }
mapping { context("Loans") dependedOn context("Books") } } }"""
STANDARD = "Only the status codes 200 and 404 are allowed.\n" + "Paths hold no verbs.\n"


def stop(page):
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".ending")).to_contain_text("Stopped.")


@pytest.mark.parametrize("said", ["", "An **order** is placed by the service and then "])
def test_sources_come_at_once_and_stay_with_the_partial_answer(page, serve, bookshop, fake_model, said):
    fake_model.reply(Say(said, end="stall"))
    enter(page, serve(bookshop))
    propose(page, "How does placing an order work?")
    run(page, "running")
    expect(page.locator(".partial .place").first).to_be_visible()
    expect(page.locator(".drafts strong")).to_have_text(["order"] if said else [])
    assert fake_model.stalled.wait(60)
    stop(page)
    page.reload()
    outcome = page.locator(".outcome")
    expect(outcome).to_contain_text(
        re.compile(f"incomplete.*{'placed by the service' * bool(said)}.*Sources.*Sent to", re.S)
    )
    expect(outcome).not_to_contain_text("Set up a model")


def test_a_stopped_design_keeps_its_blocks(page, serve, bookshop, fake_model):
    fake_model.reply(Say(FLOW + DOMAIN[:40], end="stall"))
    enter(page, serve(bookshop))
    propose(page, "design a system for a lending library")
    run(page, "running")
    expect(page.locator(".drafts .dsl")).to_contain_text("Scan a book")
    stop(page)
    page.reload()
    expect(page.locator(".outcome code").first).to_have_text(FLOW)
    assert "Cancelled" in exported(page)


def test_a_paste_and_its_finished_sections_survive_failures(page, serve, bookshop, fake_model):
    fake_model.configure("retries = 0")
    fake_model.reply(Status(503), "rest_api { status_code(200, 404) }", Status(429), "rest_api { no_verbs() }")
    enter(page, serve(bookshop))
    propose(page, "turn this standard into rules")
    page.get_by_label("Document").fill(STANDARD)
    run(page, "failed")
    page.get_by_role("button", name="Ask again").click()
    expect(page.get_by_label("Document")).to_have_value(STANDARD)
    run(page, "failed")
    expect(page.locator(".outcome").last).to_contain_text(re.compile("1 not drafted yet.*status_code", re.S))
    page.get_by_role("button", name="Retry the rest").click()
    run(page)
    name, rules = downloaded(page, page.locator(".turn").last.get_by_role("button", name="Download"))
    assert name == "archmate.rules" and "status_code" in rules and "no_verbs" in rules and len(fake_model.requests) == 4


@pytest.mark.parametrize(("reply", "said"), [(Status(500, "down"), "down"), ("", "empty reply")])
def test_a_failed_or_empty_narration_says_so_and_can_be_retried(page, serve, bookshop, fake_model, reply, said):
    fake_model.configure("retries = 0")
    fake_model.reply(reply, "Four of them.")
    enter(page, serve(bookshop))
    ask(page, "list the endpoints")
    expect(page.locator(".outcome").last).to_contain_text(said)
    page.get_by_role("button", name="Ask again").click()
    run(page)
    expect(page.locator(".prose")).to_have_text("Four of them.")


def test_who_answered_is_still_said_after_a_reload(page, serve, bookshop, fake_model):
    fake_model.configure('fallback = ["spare"]\n[models.spare]\nmodel = "spare-1"\nbase_url = "{url}"')
    fake_model.reply(Status(500), "Four of them.")
    enter(page, serve(bookshop))
    ask(page, "list the endpoints")
    page.reload()
    expect(page.locator(".outcome").last).to_contain_text(re.compile(r"Trying spare instead\.\s*Answered by spare\."))


def test_citations_open_however_they_are_written(page, serve, bookshop, fake_model):
    fake_model.reply("See Purchase.java:L3, [the import](Purchase.java#L3) and [`Purchase.java:3`](a/Purchase.java).")
    enter(page, serve(bookshop))
    ask(page, "check the layering rules")
    expect(page.locator(".prose .place")).to_have_count(3)
    expect(page.locator(".prose")).not_to_contain_text("[")
    for place in page.locator(".prose .place").all():
        place.click()
        expect(page.locator("dialog mark")).to_contain_text("MailSender")
        page.keyboard.press("Escape")


def test_diagrams_drafts_and_documents_are_saved_under_their_names(page, serve, bookshop, fake_model):
    fake_model.reply(FLOW + DOMAIN)
    fake_model.default = "Words."
    enter(page, serve(bookshop))
    saved = {}
    for request in ("design a system for a lending library", "draw the layers", "generate a CRUD API for Book"):
        ask(page, request)
        buttons = page.locator(".turn").last.get_by_role("button", name="Download")
        expect(buttons.first).to_be_visible()
        saved |= dict(downloaded(page, button) for button in buttons.all())
    assert "Scan a book" in saved["library-design.rules"] and saved["book-api.openapi.yaml"].startswith("openapi: 3.1")
    drawings = {name: text for name, text in saved.items() if name.endswith(".svg")}
    assert {"library-design.svg", "bookshop-layers.svg"} <= drawings.keys()
    assert all(text.startswith("<svg") and "xmlns=" in text for text in drawings.values())
