import pytest
from playwright.sync_api import expect

from tests.backend.api.support import ok
from tests.browser.support import serious_violations

PASSWORD = "a long enough phrase"


def invited(app, name, scheme="light", role="viewer"):
    page = app.page(scheme)
    page.goto(ok(app.real.client("admin").post("/api/users", json={"name": name, "role": role}))["link"])
    return page


def set_password(page, again=PASSWORD):
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same again").fill(again)
    page.keyboard.press("Enter")


def sign_in(page, password=PASSWORD):
    page.get_by_label("Password", exact=True).fill(password)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_link_sets_the_password_which_then_signs_in(app, scheme):
    page = invited(app, name := f"{scheme} shift", scheme)
    set_password(page, "a slip")
    expect(page.get_by_text("The two passwords differ.")).to_be_visible()
    assert serious_violations(page) == []
    set_password(page)
    page.get_by_role("button", name=f"Account: {name}").click()
    assert "#" not in page.url
    page.get_by_role("menuitem", name="Sign out").click()
    page.get_by_label("Name").fill(name)
    sign_in(page, "a wrong one")
    expect(page.get_by_role("alert")).to_contain_text("The name or the password is wrong.")
    assert serious_violations(page) == []
    sign_in(page)
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()


def test_the_reference_of_the_api_needs_no_outside_host(app):
    expect(app.open("/api/docs").get_by_text("/api/cleaning")).to_be_visible()
