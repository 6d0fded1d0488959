"""Signing in and out, channels, navigation, and a server that is down."""

from console import check_accessibility, run_tool, shoot, sign_in
from playwright.sync_api import expect

from outrider.testing import article
from support import serving


def token_for(server, channel, **fields):
    return server.post("/channels", json={"id": channel, "token": True} | fields).json()["token"]


def test_the_page_and_its_modules_need_no_token_and_allow_no_inline_script(server):
    anyone = {"Authorization": "", "Accept": "text/html"}
    rules = server.get("/", headers=anyone).headers["content-security-policy"]
    assert "require-trusted-types-for 'script'" in rules and "unsafe" not in rules
    module = server.get("/console/page/main.js", headers=anyone)
    assert module.headers["content-type"].startswith("text/javascript")
    again = server.get(module.url, headers={"If-None-Match": module.headers["etag"]})
    assert again.status_code == 304
    assert server.get("/console/page/index.html").status_code == 404


def test_a_wrong_token_gets_plain_words(open_page):
    page = open_page(token=None)
    for wrong in ("“admin”", "nimda"):
        page.get_by_label("Token").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.get_by_label("Token")).to_have_value("")
        expect(page.locator("#sign-in")).to_contain_text("That token is wrong")
    expect(page.locator("body")).not_to_contain_text("Authorization")
    expect(page.get_by_role("navigation")).to_be_hidden()
    check_accessibility(page)
    shoot(page, "sign-in")
    sign_in(page)


def test_the_next_to_sign_in_sees_no_history(page, server, web):
    url = web.add("/salaries", article("Salaries", "The salaries of the board are confidential."))
    token = token_for(server, "shared")
    page.reload()
    page.get_by_label("Channel").select_option("shared")
    expect(page.get_by_label("Channel")).to_have_value("shared")
    page.wait_for_function("() => sessionStorage.channel === 'shared'")
    expect(run_tool(page, "fetch", url)).to_contain_text("confidential")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0
    sign_in(page, token)
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("salaries")


def test_a_revoked_user_gets_the_sign_in_form(open_page, server):
    page = open_page(token_for(server, "leaver"))
    server.patch("/channels/leaver", json={"token": True})
    run_tool(page, "cache", "anything")
    expect(page.locator("#sign-in")).to_contain_text("no longer works")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_holder_sees_only_what_the_channel_may_use(open_page, server):
    page = open_page(token_for(server, "readers", tools=["kb"]))
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Run", "Cache"])
    expect(page.locator("#tool option")).to_have_text(["cache", "find_similar"])
    page.get_by_text("Tools", exact=True).click()
    expect(page.locator("#categories input").first).to_be_disabled()
    page.goto(f"{server.base_url}#admin")
    page.reload()
    expect(page.locator("#run-view")).to_be_visible()


def test_toggles_filter_the_tools_and_are_restored_on_reload(page, server):
    page.get_by_label("Input").fill("half typed")
    page.get_by_text("Tools", exact=True).press("Enter")
    page.get_by_role("checkbox", name="monitor").press("Space")
    expect(page.get_by_label("Tool", exact=True)).not_to_contain_text("diff")
    expect(page.get_by_role("link", name="Watches")).to_be_hidden()
    expect(page.get_by_label("Input")).to_have_value("half typed")
    assert server.get("/channels/console").json()["tools"] == ["web", "kb", "research"]
    page.reload()
    page.get_by_text("Tools", exact=True).click()
    expect(page.get_by_role("checkbox", name="monitor")).not_to_be_checked()
    shoot(page, "toggles")
    page.get_by_role("checkbox", name="monitor").check()
    expect(page.get_by_role("link", name="Watches")).to_be_visible()


def test_a_server_without_a_token_opens_at_once_and_says_when_it_is_down(open_page, env):
    with serving(env) as alone:
        page = open_page(token=None, at=alone)
        expect(page.get_by_label("Input")).to_be_focused()
        expect(page.get_by_role("button", name="Sign out")).to_be_hidden()
    expect(run_tool(page, "search", "weirs")).to_contain_text("server is not answering")
    page.get_by_role("link", name="Cache").click()
    expect(page.locator("#cache-view")).to_contain_text("server is not answering")
