import pytest
from playwright.sync_api import expect

import dibs
from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.browser import card, follow
from tests.support.rfds import start_site
from tests.support.vaults import note

TITLE = '</script><script>window.ran=1</script><img src=x onerror="window.ran=1">{{ 7*7 }}'
TAG = "<svg/onload=window.ran=1>"
NAME = "\"'><img src=x onerror=window.ran=1>"
BODY = f"""{TITLE}

- [ ] {NAME}

[a](javascript:window.ran=1) [b](data:text/html,x) ![c](x "{TAG}") [[{NAME}|{TAG}]]
"""


@pytest.mark.parametrize("static", [False, True])
def test_script_and_html_stay_text_everywhere(api, work, open_page, static):
    start_site(work, TITLE)
    workspace = dibs.open(work)
    ticket = workspace.add(TITLE, body=BODY, tags=[TAG], fields={"Team": TITLE}, author=TAG)
    workspace.edit(ticket.id, due="today")
    workspace.comment(ticket.id, BODY, author=TITLE)
    work.write(f"notes/{NAME}/{NAME}.md", note(f"status: '{TAG}'", "priority: <b>", body=BODY))
    Stores(work).vault.project(NAME).save_attachment(NAME, f"{NAME}.html", TITLE.encode())
    build_site(Stores(work), "_site")
    # With the policy off, it is the escaping alone that is tested.
    start = (work.path / "_site/index.html").as_uri() if static else api.url
    page = open_page(f"{start}?group=Team", bypass_csp=True)

    def is_inert():
        strays = 'main :is(img, svg, script:not([type]), a[href^="javascript"], a[href^="data"])'
        return page.locator(strays).count() == 0 and page.evaluate("window.ran") is None

    expect(card(page, TITLE)).to_contain_text(TAG)
    expect(page.locator(".lane summary").first).to_contain_text(TITLE)
    page.keyboard.press("f")
    expect(page.get_by_role("checkbox", name=TAG).first).to_be_visible()
    page.keyboard.press("Escape")
    assert is_inert()
    follow(card(page, TITLE))
    expect(page.locator("h1")).to_have_text(TITLE)
    expect(page.locator(".prose > p:first-child")).to_have_text([TITLE, TITLE])
    assert is_inert()
    follow(page.locator("#text").get_by_role("link", name=TAG))
    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.get_by_role("link", name=f"{NAME}.html")).to_be_visible()
    assert is_inert()
    follow(page.locator("#back"))
    expect(page.locator(".column h2").last).to_have_text(TAG)
    if not static:
        expect(page.locator("#problems")).to_contain_text("'<b>'")
    assert is_inert()
    for place in ("Agenda", "All projects", *([] if static else ["Overview"])):
        follow(page.get_by_role("link", name=place))
        expect(page.locator("main")).to_contain_text(TITLE)
        assert is_inert()
    follow(page.get_by_role("link", name="RFDs"))
    follow(page.get_by_role("link", name=TITLE))
    expect(page.locator("h1")).to_have_text(TITLE)
    assert is_inert()
