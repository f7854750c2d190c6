import pytest
from support.browser import chromium, firefox, pages_of
from support.chat_server import forget_settings


@pytest.fixture(autouse=True)
def _no_model_of_the_user(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


@pytest.fixture(scope="module")  # while Playwright runs, no other test could use asyncio
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox_browser(browser):  # after Chromium, so that it is closed before Playwright stops
    with firefox() as browser:
        yield browser


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("new_page", ["chromium", "firefox"], indirect=True)


@pytest.fixture
def new_page(request, browser):
    if getattr(request, "param", None) == "firefox":
        browser = request.getfixturevalue("firefox_browser")
    with pages_of(browser) as new_page:
        yield new_page
