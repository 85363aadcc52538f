"""Chromium, driven by Playwright. As a script, it retakes the README's picture: python tests/browsers.py"""

import os
import shutil
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from clincoref.review.report import page_name
from support import REPOSITORY, command

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))

needs_chromium = pytest.mark.skipif(
    not (CHROMIUM and find_spec("playwright")),
    reason="needs chromium on PATH or in $CHROMIUM, and clincoref's extra `browser`",
)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


def take_picture():
    with TemporaryDirectory() as folder, chromium() as browser:
        command("run", REPOSITORY / "examples/patients", "xmi", cwd=folder).check_returncode()
        command("report", "xmi", "report", cwd=folder).check_returncode()
        page = browser.new_page(viewport={"width": 1200, "height": 720})
        page.goto(Path(folder, "report", page_name("note", "okoro/2024-03-12-oncology.txt.xmi")).as_uri())
        page.locator("#text .mark", has_text="the tumor").first.press("Enter")
        page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
        page.screenshot(path=REPOSITORY / "docs/report.png")


if __name__ == "__main__":
    take_picture()
