"""Debian's Chromium, with no network."""

import shutil
from contextlib import contextmanager

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or pytest.fail("chromium is not installed")
    with sync_playwright() as driver:
        flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        with driver.chromium.launch(executable_path=program, args=flags) as started:
            yield started


@contextmanager
def visit(browser, path, width=1000):
    """Fails if the page reports an error, opens a dialog or asks for any other resource."""
    with browser.new_context(viewport={"width": width, "height": 900}, offline=True) as context:
        page, events = context.new_page(), []
        page.on("pageerror", events.append)
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda said: said.type == "error" and events.append(said.text))
        page.on("request", lambda asked: asked.url == path.as_uri() or events.append(asked.url))
        page.goto(path.as_uri())
        yield page
        assert not events


def verdict(page):
    """Of a proof's page, once it has one."""
    page.wait_for_selector("#verdict.passed, #verdict.failed, #verdict.doubt")
    return page.inner_text("#verdict")


def drop(page, data):
    """Onto the empty checker."""
    page.evaluate("document.getElementById('verdict').className = ''")
    page.set_input_files("#file", {"name": "p", "mimeType": "application/gzip", "buffer": data})
    return verdict(page)
