import pytest
from support.browser import chromium, pages_of
from support.chat_server import forget_settings


@pytest.fixture(autouse=True)
def _no_model_of_the_user(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


@pytest.fixture(scope="module")  # while Playwright runs, no other test could use asyncio
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    with pages_of(browser) as new_page:
        yield new_page
