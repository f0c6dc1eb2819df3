import pytest

from benchmarks import driver


@pytest.fixture(scope="module")
def browser():
    if driver.CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with driver.chromium() as started:
        yield started


@pytest.fixture(scope="module")
def server():
    with driver.serving() as started:
        yield started


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor. No visitor may ask any other host for anything."""
    visitors = []

    def open_page(path="/", at=server):
        visitors.append(driver.Visitor(browser, at))
        visitors[-1].open(path)
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
        assert [
            url for url in visitor.requests if not url.startswith((visitor.address, "data:", "blob:"))
        ] == []
