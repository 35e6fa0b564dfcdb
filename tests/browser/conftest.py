import os
import shutil

import pytest

from tests.browser.driver import Visitor, chromium, serve


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def url(browser):
    with serve() as (address, _):
        yield address


@pytest.fixture
def visit(browser, url):
    """Each call is a new visitor. None of them may see a script error or cause an outside request."""
    visitors = []

    def arrive(address=url, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.page.context.close()
        assert not visitor.errors
        assert all(
            request.removeprefix("blob:").startswith("http://127.0.0.1:") for request in visitor.requests
        )
