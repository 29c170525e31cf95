"""Playwright drives only its own build of Firefox, so these walks use Selenium."""

import os
import shutil

import pytest
from explored import SHOP
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

pytestmark = pytest.mark.firefox


@pytest.fixture(scope="module")
def firefox():
    browser, driver = shutil.which("firefox") or shutil.which("firefox-esr"), shutil.which("geckodriver")
    assert browser and driver, "Put firefox and geckodriver on PATH."
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(browser)
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as session:
        session.implicitly_wait(60)
        yield session


def shown(firefox, selector):
    return firefox.find_element("css selector", selector)


def press(firefox, selector):
    firefox.execute_script("arguments[0].focus()", shown(firefox, selector))
    ActionChains(firefox).send_keys(Keys.ENTER).perform()


def walk_to_a_line(firefox):
    for name in ("logic", "checkout.py"):
        shown(firefox, f'.x-box[aria-label^="{name},"] .name').click()
    press(firefox, '.x-arrow[aria-label^="place → reserve"]')
    assert shown(firefox, ".x-panel pre").text == "reserve(item)"
    press(firefox, ".x-panel .x-place")
    assert shown(firefox, ".x-source mark").text.strip() == "reserve(item)"
    press(firefox, ".x-source button")


def test_the_chat_draws_and_opens_the_explorer(firefox, serve, make_repo):
    firefox.get(serve(make_repo(SHOP)).link)
    shown(firefox, ".folders button").click()
    shown(firefox, ".folders [aria-pressed=true]")
    shown(firefox, "#composer textarea").send_keys("show the domain model")
    shown(firefox, "#composer button[aria-label=Send]:enabled").click()
    shown(firefox, ".card button.primary").click()
    press(firefox, '.drawing [data-node$="#Order"]')
    assert "customer_id" in shown(firefox, ".x-box.centre").get_attribute("aria-label")
    shown(firefox, ".x-search input").send_keys("orders", Keys.ENTER)
    walk_to_a_line(firefox)


def test_a_saved_report_opens(firefox, cli, make_repo, tmp_path):
    cli("report", make_repo(SHOP), "--source", "-o", tmp_path / "report.html")
    firefox.get(f"{(tmp_path / 'report.html').as_uri()}#view=services")
    shown(firefox, '.x-box[aria-label^="orders,"] .name').click()
    walk_to_a_line(firefox)
    firefox.back()
    assert shown(firefox, ".x-source mark").is_displayed()
