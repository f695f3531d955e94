import pytest


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog or a request to another host."""
    page = browser.new_page(viewport={"width": 1100, "height": 2400})
    page.set_default_timeout(15_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    page.on(
        "response", lambda response: "elsewhere.test" in response.url and errors.append(response)
    )
    yield page
    page.close()
    assert errors == []
