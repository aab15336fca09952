"""Drive a chart's page in the Chromium on PATH, offline."""

import importlib.util
import shutil
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
# Vega has drawn by the time that a whole frame has passed since the event.
_NEXT_FRAME = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
_SET_INPUT = """(input, value) => {
    if (input.type === "checkbox") input.checked = value;
    else input.value = value;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, {bubbles: true}));
}"""
_TEXTS = """texts => texts
    .filter(text => text.getAttribute("opacity") !== "0")
    .flatMap(text => text.children.length ? [...text.children] : [text])
    .map(line => line.textContent)
    .filter(Boolean)"""


def _chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def missing():
    """Why no browser can run here, or None."""
    if not importlib.util.find_spec("playwright"):
        return "playwright is not installed"
    return None if _chromium() else "chromium is not on PATH"


def _is_local(url):
    parts = urlsplit(url)
    return parts.scheme in ("file", "data", "blob") or parts.hostname in _LOOPBACK


class Browser:
    def __enter__(self):
        # Imported late, so that tests can skip where it is absent.
        from playwright.sync_api import sync_playwright

        with ExitStack() as stack:
            playwright = stack.enter_context(sync_playwright())
            self._browser = playwright.chromium.launch(executable_path=_chromium(), args=_FLAGS)
            stack.callback(self._browser.close)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def open(self, path_or_loopback_url, *, routes=None, timeout=30):
        """Open a page and wait up to `timeout` seconds for its chart.

        `routes` maps a URL glob or compiled pattern to the local file that answers it.
        """
        from playwright.sync_api import TimeoutError as PlaywrightTimeout

        url = str(path_or_loopback_url)
        if "://" not in url:
            url = Path(url).resolve().as_uri()
        if not _is_local(url):
            raise ValueError(f"{url} is neither a file nor on loopback")
        page = Page(self._browser.new_page(service_workers="block"), routes or {})
        page.raw.goto(url)
        try:
            page.raw.wait_for_selector("svg.marks", timeout=timeout * 1000)
        except PlaywrightTimeout:
            raise AssertionError(f"no Vega SVG appeared; problems: {page.problems}") from None
        page.raw.evaluate(_NEXT_FRAME)
        return page


class Page:
    def __init__(self, raw, routes):
        self.raw = raw
        self.blocked = []  # The URLs of aborted requests.
        self.problems = []  # Those requests, console warnings and errors, and uncaught errors.
        raw.on("console", self._on_console)
        raw.on("pageerror", lambda error: self.problems.append(f"page error: {error}"))
        # Playwright tries the newest route first, so the catch-all goes in before the others.
        raw.context.route(lambda url: not _is_local(url), self._block)
        for pattern, path in routes.items():
            raw.context.route(pattern, _answer_with(path))

    def _on_console(self, message):
        # The browser asks every server for an icon, which is no fault of the page.
        is_icon = message.location.get("url", "").endswith("/favicon.ico")
        if message.type in ("warning", "error") and not is_icon:
            self.problems.append(f"console {message.type}: {message.text}")

    def _block(self, route):
        self.blocked.append(route.request.url)
        self.problems.append(f"blocked request: {route.request.url}")
        route.abort()

    def texts(self):
        """Every visible line of SVG text, in document order."""
        return self.raw.eval_on_selector_all("svg text", _TEXTS)

    def set(self, name, value):
        """Set the control bound to a param, a select by its visible label, and await the redraw."""
        control = self.raw.locator(f'input[name="{name}"], select[name="{name}"]')
        if not control.count():
            raise LookupError(f"the page has no control named {name!r}")
        kind = control.first.evaluate("control => control.type")
        if kind == "select-one":
            labels = control.evaluate("select => [...select.options].map(option => option.label)")
            if str(value) not in labels:
                raise LookupError(f"{name} offers {labels}, not {value!r}")
            control.select_option(index=labels.index(str(value)))
        elif kind == "radio":
            control.and_(self.raw.get_by_label(str(value), exact=True)).check()
        else:
            control.evaluate(_SET_INPUT, value)
        self.raw.evaluate(_NEXT_FRAME)

    def screenshot(self, path):
        self.raw.screenshot(path=path, full_page=True)


def _answer_with(path):
    return lambda route: route.fulfill(path=path, headers={"Access-Control-Allow-Origin": "*"})
