"""What the tests of the review page and the server share."""

import io
import os
import shutil
import threading
import time
from contextlib import contextmanager

import pytest
from PIL import Image

from ugmmt.errors import UgmmtError
from ugmmt.records import Translation, Word

_GREY = (128, 128, 128)
PATIENCE_MS = 60_000
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- <b>&amp; $head"


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright's event loop would be in the way of `asyncio.run`."""
    playwright = pytest.importorskip("playwright.sync_api")
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not found:
        pytest.skip("needs chromium on PATH, or its path in $CHROMIUM")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found, args=["--disable-gpu"])


@contextmanager
def watched_page(browser, **device):
    """Yield a page, and fail if it broke its policy, threw, or asked another host for anything."""
    with browser.new_context(**device) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: requests.append(request))
        yield page
        urls = [each.url for each in requests if not each.is_navigation_request()]
        first = requests[0].url
        own = first if first.startswith("file:") else "/".join(first.split("/")[:3]) + "/"
        assert [url for url in urls if not url.startswith((own, "data:", "blob:"))] == []
        assert faults == []


def png(colour, size=(8, 8), mode="RGB"):
    content = io.BytesIO()
    Image.new(mode, size, colour).save(content, "PNG")
    return content.getvalue()


class FakeTranslator:
    """Writes a text backwards, word by word, with the colour of its picture for `<mask>`."""

    source, target = "en", "de"

    def __init__(self):
        self.batches = []
        self.threads = set()
        self.records = {}
        """Texts whose record is given."""
        self.gate = threading.Event()
        self.gate.set()

    def translate(self, texts, images=None, **options):
        return self.score(texts, [" ".join(text.split()[::-1]) for text in texts], images)

    def score(self, texts, translations, images=None, *, software=False):
        self.batches.append(list(texts))
        self.threads.add(threading.get_ident())
        assert self.gate.wait(120)
        if "crash" in texts:
            raise RuntimeError("an internal detail")
        if "refuse" in texts:
            raise UgmmtError("This text is refused.")
        return [self._record(*row) for row in zip(texts, translations, images, strict=True)]

    def _record(self, text, translation, image):
        assert image is None or type(image) is bytes
        if text in self.records:
            return self.records[text]
        try:
            pixel = None if image is None else Image.open(io.BytesIO(image)).getpixel((0, 0))
        except OSError:
            return Translation(text, None, translation, error="The picture is broken.", review=True)
        colour = {(255, 0, 0): "rot", (0, 0, 255): "blau", _GREY: "grau", None: "bunt"}[pixel]
        word_gain = {None: None, _GREY: 0.1}.get(pixel, 2.0)
        words = [
            Word(colour, 0.5, 0.9 if pixel else 0.2, word_gain)
            if word == "<mask>"
            else Word(word, 0.5, 0.9)
            for word in translation.split()
        ]
        written = " ".join(word.text for word in words)
        gain = 0.5 if pixel else None
        return Translation(text, None, written, image_gain=gain, confidence=0.75, words=words)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def serving(translator, **settings):
    """Yield the address of a real server on a free loopback port."""
    from ugmmt.app.server.api import create_app
    from ugmmt.app.server.listening import address, http_server, listen

    server = http_server(create_app(translator, **settings))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield address(listener)
        finally:
            server.should_exit = True
            thread.join(30)
