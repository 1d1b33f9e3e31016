import pytest

from tests.support import shop
from tests.support.job import Job


@pytest.fixture
def learn(project, web):
    """Gives the named or the default store its baseline. Then the shop is redesigned."""

    def run(store=None):
        project.store, web.pages = store, shop.pages()
        assert Job(project).result().exit_code == 0
        web.pages = shop.pages(shop.NEW)

    return run


@pytest.fixture
def on_request(web):
    """Has `action` done, once, before the site answers for `path`."""

    def arrange(path, action):
        page = web.pages[path]

        def serve():
            web.pages[path] = page
            action()
            return page

        web.pages[path] = serve

    return arrange
