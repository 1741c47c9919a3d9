"""One Chromium and one server for all the browser's tests."""

import os
import shutil
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from freaks_experiments.play.web import create_app
from freaks_experiments.tournament import TournamentConfig, run_tournament
from tests.browser.tab import Tab

NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
SIDEWAYS = {"width": 844, "height": 340}


@pytest.fixture(scope="package")
def browser():
    named = os.environ.get("CHROMIUM")
    path = shutil.which(named or "chromium")
    if named and not path:
        pytest.fail(f"CHROMIUM names {named}, which is not installed")
    if not path:
        pytest.skip("the browser page was not tested: install chromium, or name a Chromium or Chrome in CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=NO_BACKGROUND_TRAFFIC)
        yield chromium
        chromium.close()


@pytest.fixture(scope="package")
def tournament(tmp_path_factory):
    """The folder of a small tournament, which the server offers to watch."""
    folder = tmp_path_factory.mktemp("watched") / "cup"
    config = TournamentConfig(contests=[{"game": "diaper_bird"}], agents=["random", "heuristic"], games=4)
    run_tournament(config, folder)
    return folder


@pytest.fixture(scope="package")
def app(tournament, tmp_path_factory):
    return create_app(saves=tmp_path_factory.mktemp("saves"), agents=[], watch=[tournament])


@pytest.fixture(scope="package")
def site(browser, app):
    """The address of a server on loopback."""
    with serving(app) as address:
        yield address


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def new_tab(browser, site, phone=False, pace="instant"):
    """Painting is most of a test's cost, so this tab paints few pixels and no animation."""
    screen = PHONE if phone else DESKTOP
    context = browser.new_context(base_url=site, reduced_motion="reduce", device_scale_factor=0.5, **screen)
    return Tab(context.new_page(), pace, phone)


def check(tab, site):
    """Fails if a tab logged an error that its test did not expect, or asked another site for anything."""
    errors, requested = tab.errors, tab.requested
    tab.errors, tab.requested = [], []
    assert errors == []
    assert [url for url in requested if not url.startswith((site, "data:"))] == []


@pytest.fixture(scope="package")
def shared_tab(browser, site):
    return new_tab(browser, site)


@pytest.fixture
def tab(shared_tab, site):
    """A desktop's tab. Tests share it, because a new one costs more than most of them."""
    yield shared_tab
    shared_tab.page.emulate_media(reduced_motion="reduce")
    shared_tab.page.evaluate("location.host && localStorage.removeItem('freaks.setup.creepy_freaks')")
    check(shared_tab, site)


@pytest.fixture(scope="package")
def shared_phone(browser, site):
    return new_tab(browser, site, phone=True)


@pytest.fixture
def phone(shared_phone, site):
    """A phone's tab, which is shared likewise. It is upright."""
    yield shared_phone
    shared_phone.page.set_viewport_size(PHONE["viewport"])
    check(shared_phone, site)


@pytest.fixture
def open_tab(browser, site):
    """Opens a tab of the test's own."""
    tabs = []

    def open_one(**settings):
        tabs.append(new_tab(browser, site, **settings))
        return tabs[-1]

    yield open_one
    for tab in tabs:
        tab.page.context.close()
        check(tab, site)
