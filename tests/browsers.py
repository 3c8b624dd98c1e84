"""Chromium through Playwright, and Firefox through WebDriver BiDi, since Playwright needs a Firefox of its own."""

import base64
import itertools
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from unittest import mock
from urllib.parse import urlsplit

import pytest

PATIENCE = 60
_CHROMIUM_FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    # So that a test may tap the sound of a page on disk.
    "--allow-file-access-from-files",
]
_FIREFOX_SETTINGS = {
    "security.fileuri.strict_origin_policy": False,
    "network.dns.disabled": True,
    "media.autoplay.default": 0,
    # On a machine with no speakers, sound would not play at all.
    "media.cubeb.force_mock_context": True,
    "dom.ipc.processPrelaunch.enabled": False,
}
_KEYS = {"Enter": "\ue007", "Space": " ", "ArrowRight": "\ue014", "ArrowDown": "\ue015", "Tab": "\ue004"}


def program(name):
    path = os.environ.get(f"DEMEANOR_{name.upper()}") or shutil.which(name) or shutil.which(f"{name}-esr")
    if not path and not os.environ.get("CI"):
        pytest.skip(f"needs {name} on PATH, or DEMEANOR_{name.upper()}")
    return path


@contextmanager
def chromium():
    path = program("chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_CHROMIUM_FLAGS)


def watched(tab):
    """Its `faults` are console messages, script errors and requests that leave this computer."""

    def check(request):
        address = urlsplit(request.url)
        if address.scheme not in ("file", "data", "blob") and address.hostname != "127.0.0.1":
            tab.faults.append(request.url)

    tab.faults = []
    tab.set_default_timeout(PATIENCE * 1000)
    tab.on("console", lambda message: tab.faults.append(message.text))
    tab.on("pageerror", lambda error: tab.faults.append(error.stack))
    tab.on("request", check)
    return tab


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tab, which fails its test if it has any faults."""
    tab = watched(browser.new_page())
    # Where playback stood when it was asked to start.
    tab.add_init_script(
        "addEventListener('play', (event) => (window.began = event.target.currentTime), true)"
    )
    yield tab
    tab.close()
    assert not tab.faults


@pytest.fixture(scope="session")
def firefox_tab(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def either_page(request):
    tab = request.getfixturevalue("page" if request.param == "chromium" else "firefox_tab")
    tab.faults.clear()
    yield tab
    assert not tab.faults


@contextmanager
def firefox(profile):
    connect = pytest.importorskip("websockets.sync.client").connect
    settings = [f"user_pref({json.dumps(name)}, {json.dumps(to)});" for name, to in _FIREFOX_SETTINGS.items()]
    (profile / "user.js").write_text("\n".join(settings))
    command = [
        program("firefox"),
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port=0",
    ]
    log = profile / "log"
    with ExitStack() as stack:
        output = stack.enter_context(log.open("w"))
        stack.callback(stack.enter_context(subprocess.Popen(command, stdout=output, stderr=output)).terminate)
        address = until(lambda: re.search(r"ws://127\.0\.0\.1:\d+", log.read_text()))[0]
        with loopback():
            socket = stack.enter_context(connect(f"{address}/session", proxy=None, max_size=None))
        yield FirefoxTab(socket)


def loopback():
    """Lets this process reach this computer, though the network is cut."""
    return mock.patch.dict(os.environ, TEST_LOOPBACK="1")


class FirefoxTab:
    """The few methods of Playwright's page that the tests in both browsers use."""

    def __init__(self, socket):
        self._socket, self._ids, self.faults, self.keyboard = socket, itertools.count(), [], self
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._send(
            "browsingContext.setViewport", context=self._context, viewport={"width": 1280, "height": 720}
        )

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        as_json = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        target = {"context": self._context}
        outcome = self._send("script.evaluate", expression=as_json, target=target, awaitPromise=True)
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return json.loads(outcome["result"]["value"])

    def wait_for_function(self, function):
        until(lambda: self.evaluate(f"!!({function})()"))

    def wait_for_selector(self, selector):
        self.wait_for_function(f"() => {_element(selector)}?.checkVisibility()")

    def inner_text(self, selector):
        self.wait_for_selector(selector)
        return self.evaluate(f"{_element(selector)}.innerText")

    def click(self, selector):
        self.wait_for_selector(selector)
        self.evaluate(f"{_element(selector)}.scrollIntoView({{block: 'center'}})")
        box = self.evaluate(f"{_element(selector)}.getBoundingClientRect()")
        middle = {"x": round(box["x"] + box["width"] / 2), "y": round(box["y"] + box["height"] / 2)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", **middle}, *presses])

    def type(self, text):
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def press(self, key):
        self.type(_KEYS.get(key, key))

    def screenshot(self, path):
        path.write_bytes(
            base64.b64decode(self._send("browsingContext.captureScreenshot", context=self._context)["data"])
        )

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def _send(self, method, **parameters):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(PATIENCE)))["type"] == "event":
            self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


def _element(selector):
    return f"document.querySelector({json.dumps(selector)})"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return outcome
