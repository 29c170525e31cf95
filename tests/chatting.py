"""What a user does in the web chat."""

import re

from playwright.sync_api import expect


def enter(page, server):
    page.goto(server.link)
    page.locator(".folders button").first.click()
    expect(page.locator(".folders [aria-pressed=true]")).to_be_visible()


def propose(page, request):
    expect(page.get_by_role("button", name=re.compile("^(Send|发送)$"))).to_be_visible()
    page.locator("#composer textarea").fill(request)
    page.keyboard.press("Enter")
    expect(page.locator(".turn:last-child .card")).to_be_visible()


def run(page, status="done"):
    page.locator(".card [type=submit]").click()
    expect(page.locator(".turn").last).to_have_attribute("data-status", status)
    if status != "running":
        expect(page.locator(".drafts > *, .partial > *")).to_have_count(0)


def ask(page, request, status="done"):
    propose(page, request)
    run(page, status)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, download.value.path().read_text(encoding="utf-8")


def exported(page):
    page.locator(".resume").first.hover()
    return downloaded(page, page.get_by_role("link", name="Export").first)[1]
