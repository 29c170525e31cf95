import re
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from explored import HOSTILE, HOSTILE_REPOSITORY, SHOP, crowded
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


@pytest.fixture
def explore(page, serve):
    def open(repo, root=None, **state):
        server = serve(root or repo)
        page.goto(server.link)
        page.goto(f"{server.link.partition('?')[0]}explore?{urlencode({'repo': repo})}#{urlencode(state)}")
        expect(page.locator(".x-canvas > *")).to_be_visible()

    return open


@pytest.fixture
def saved(page, cli, tmp_path):
    def open(repo, *options, **state):
        file = tmp_path / "report.html"
        assert cli("report", repo, "-o", file, "--force", *options).code == 0
        page.goto(f"{file.as_uri()}#{urlencode(state)}")

    return open


def box(page, name):
    return page.locator(".x-picture a.x-box").filter(has=page.locator(".name", has_text=re.compile(f"^{name}$")))


def press(link):
    link.focus()
    link.press("Enter")


def arrow(page, source, target):
    return page.locator(f'.x-picture .x-arrow[aria-label^="{source} → {target},"]')


def listed(page, title):
    section = page.locator(".x-panel section").filter(has=page.locator("h3", has_text=re.compile(f"^{title}")))
    return section.locator(".x-node")


def test_from_a_service_to_a_line_and_back(page, explore, make_repo):
    explore(make_repo(SHOP), view="services")
    expect(arrow(page, "orders", "stock")).to_contain_text("HTTP")
    for name in ("orders", "logic", "checkout.py"):
        box(page, name).click()
    expect(page.locator(".x-crumbs a")).to_have_text(["shop-orders", "orders", "logic", "checkout.py"])
    press(arrow(page, "place", "reserve"))
    expect(page.locator(".x-panel pre")).to_have_text("reserve(item)")
    page.locator(".x-panel .x-place").click()
    expect(page.locator("dialog mark")).to_contain_text("reserve(item)")

    page.reload()
    expect(page.locator("dialog mark")).to_contain_text("reserve(item)")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    page.get_by_role("button", name="Back").click()
    page.go_back()
    expect(page.locator(".x-crumbs [aria-current]")).to_have_text("logic")


def test_by_keyboard_alone(page, explore, make_repo):
    explore(make_repo(SHOP))
    page.keyboard.type("/post orders")
    page.keyboard.press("Enter")
    expect(listed(page, "Tables written")).to_have_text(["orders"])
    page.keyboard.press("Tab")
    expect(page.locator(".x-box:focus")).to_contain_text("POST /orders")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".x-crumbs [aria-current]")).to_have_text("create")
    expect(listed(page, "Uses")).to_have_text(["place"])
    page.keyboard.press("Backspace")
    expect(page.locator(".x-crumbs [aria-current]")).to_have_text("main.py")


def test_a_trace_and_an_impact_agree_with_their_commands(page, explore, make_repo, cli):
    repo = make_repo(SHOP)
    traced = cli("trace", "POST /orders", "--repo", repo, "--format", "json").json
    explore(repo, at=traced["targets"][0]["id"])
    written, read = ([table["name"] for table in traced["tables"] if table["writes"] == way] for way in (True, False))
    assert written and read
    expect(listed(page, "Tables written")).to_have_text(written)
    expect(listed(page, "Tables only read")).to_have_text(read)

    box(page, "reserve").click()
    page.get_by_role("link", name="Impact").click()
    impact = cli("impact", "reserve", "--repo", repo, "--format", "json").json
    expect(listed(page, "Endpoints")).to_have_text([item["name"] for item in impact["endpoints"]])
    expect(listed(page, "Tests")).to_have_text(["test_checkout.py"])


def test_entities_are_found_and_list_their_relations(page, explore, make_repo):
    explore(make_repo(SHOP), view="entities")
    page.get_by_role("combobox").fill("customer")
    page.keyboard.press("Enter")
    expect(page.locator(".x-box.centre")).to_contain_text("email")
    expect(listed(page, "Relations")).to_have_text(["Order", "Customer"])


@pytest.mark.parametrize("width", [1300, 390])
def test_a_crowd_is_readable_keeps_its_heaviest_arrow_and_opens(page, explore, make_repo, width):
    page.set_viewport_size({"width": width, "height": 800})
    explore(make_repo(crowded(40)))
    expect(arrow(page, "m39", "m00")).to_be_attached()
    assert page.locator(".x-picture").evaluate("picture => picture.getScreenCTM().a") * 13 >= 11
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator(".x-legend")).to_contain_text("number of imports")
    seen = set()
    while True:
        seen |= set(page.locator(".x-picture .is-package .name").all_text_contents())
        if not box(page, r"\d+ more").count():
            break
        press(box(page, r"\d+ more"))
    assert len(seen) == 40
    page.get_by_role("link", name="Matrix", exact=True).click()
    expect(page.locator(".x-matrix td a")).to_have_count(40 * 39 // 2)
    page.get_by_label("m39 → m00: 6").click()
    expect(page.locator(".x-panel .x-place")).to_have_count(6)


def test_overlays_show_findings_cycles_and_hotspots(page, explore, make_repo, commit):
    files = {"web/a.py": "import core.b\n", "web/c.py": "import core.b\n", "core/b.py": "import web.a\n"}
    rules = """foundation { layered { layer("web") { path("web/**") }; layer("core") { path("core/**") }
        dependency { "web" dependedOn "core" } } }"""
    repo = make_repo(files | {"archmate.rules": rules})
    for text in ("", "x = 1\n", "x = 2\n"):
        (repo / "core/hot.py").write_text(text)
        commit(repo)
    explore(repo, view="inside")
    for name, label in (("Findings", "× 1"), ("Cycles", "↻ 1")):
        page.get_by_role("link", name=name).click()
        expect(page.locator(".x-picture .x-arrow.wrong text")).to_have_text([label])
        expect(arrow(page, "core", "web")).to_have_class(re.compile("wrong"))
    page.get_by_role("link", name="Hotspots").click()
    expect(box(page, "core")).to_have_attribute("aria-label", re.compile(r"4\schanges"))
    expect(listed(page, "Changed most").first).to_have_text("core/hot.py")


def test_an_edit_shows_on_reload_and_a_stale_link_says_so(page, explore, make_repo):
    repo = make_repo({"a/x.py": "def old(): pass\n", "b/y.py": "import a.x\n"})
    explore(repo, at="function:a/x.py#old")
    (repo / "a/x.py").write_text("def renamed(): pass\n")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("has no function:a/x.py#old")


def test_the_source_of_a_cloned_url_opens(page, explore, make_repo, commit):
    repo = make_repo(
        {"go.mod": "module shop\n", "api/a.go": 'package api\nimport "shop/db"\n', "db/d.go": "package db\n"}
    )
    commit(repo)
    explore(repo.as_uri(), repo)
    press(arrow(page, "api", "db"))
    page.locator(".x-panel .x-place").click()
    expect(page.locator("dialog mark")).to_contain_text('import "shop/db"')


def test_a_box_in_the_chat_opens_the_explorer_and_then_the_full_screen(page, serve, bookshop):
    page.goto(serve(bookshop).link)
    page.locator(".folders button").first.click()
    page.get_by_role("button", name="Draw the layers").click()
    page.locator(".card button.primary").click()
    page.locator('.drawing [data-node="layer:domain"]').click()
    expect(page.locator(".x-crumbs [aria-current]")).to_have_text("domain")
    page.locator(".x-picture a.x-box").first.click()
    name = page.locator(".x-crumbs [aria-current]").text_content()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Full screen").click()
    expect(opened.value.locator(".x-crumbs [aria-current]")).to_have_text(name)
    page.locator(".explorer").get_by_role("button", name="Back").click()
    expect(page.locator(".x-crumbs [aria-current]")).to_have_text("domain")


def test_an_impact_in_the_chat_opens_as_a_picture(page, serve, make_repo):
    page.goto(serve(make_repo(SHOP)).link)
    page.locator(".folders button").first.click()
    expect(page.locator(".folders [aria-pressed=true]")).to_be_visible()
    page.locator("#composer textarea").fill("what breaks if I change checkout.py?")
    page.get_by_role("button", name="Send").click()
    page.locator(".card button.primary").click()
    page.get_by_role("button", name="See it as a picture").click()
    expect(listed(page, "Endpoints")).to_have_text(["POST /orders"])
    page.go_back()
    expect(page.locator(".explorer")).to_have_count(0)


def test_a_report_works_offline_and_has_source_only_on_request(page, saved, make_repo):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    state = {"at": "file:orders/logic/checkout.py"}
    saved(make_repo(SHOP), **state)
    press(arrow(page, "place", "reserve"))
    expect(page.locator(".x-panel code.x-place")).to_have_text("checkout.py:8")
    expect(page.locator(".x-panel pre")).to_have_count(0)
    page.get_by_role("link", name="Introduction").click()
    expect(page.locator("#introduction")).to_be_visible()
    expect(page.locator("#explorer")).to_be_hidden()
    page.go_back()
    assert page.locator(".x-picture").bounding_box()["width"] > 100
    expect(page.locator(".x-panel h2")).to_have_text("place → reserve")
    assert all(url.startswith("file:") for url in requests)

    page.goto("about:blank")
    saved(make_repo(SHOP), "--source", "--lang", "zh", **state)
    press(arrow(page, "place", "reserve"))
    expect(page.locator(".x-panel")).to_contain_text("背后的代码")
    expect(page.locator(".x-panel pre")).to_have_text("reserve(item)")


def test_hostile_names_stay_text_on_the_page_and_in_its_downloads(page, saved, make_repo):
    saved(make_repo(HOSTILE_REPOSITORY, "<b>shop"), "--source", view="inside")
    expect(page.locator("h1")).to_have_text("<b>shop")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == "b-shop-inside.svg"
    picture = ElementTree.parse(download.value.path())
    assert any(HOSTILE in title.text for title in picture.iterfind(".//{*}title"))
    assert {element.tag.rpartition("}")[2] for element in picture.iter()} <= {
        "svg",
        "g",
        "rect",
        "text",
        "path",
        "title",
    }
    page.get_by_role("link", name="Matrix").click()
    page.get_by_role("rowheader", name=HOSTILE).get_by_role("link").click()
    expect(page.locator(".x-crumbs [aria-current]")).to_have_text(HOSTILE)
    page.get_by_role("combobox").fill("get /")
    expect(page.get_by_role("option")).to_contain_text(HOSTILE)
    page.keyboard.press("Enter")
    page.locator(".x-panel .x-place").first.click()
    expect(page.locator("dialog mark")).to_contain_text("</script><img")
    expect(page.locator("img, b")).to_have_count(0)
