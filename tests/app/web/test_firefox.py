"""The main path in Firefox, over WebDriver BiDi: Playwright drives only its own build of it."""

import itertools
import json
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

pytestmark = pytest.mark.firefox
WAIT = """new Promise((resolve) => {{
    const check = () => (document.querySelector({0}) ? resolve(document.querySelector({0})) : setTimeout(check, 50));
    check();
}})"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def find(self, selector):
        expression, target = WAIT.format(json.dumps(selector)), {"context": self.context}
        return self.call("script.evaluate", expression=expression, target=target, awaitPromise=True)["result"]

    def click(self, selector):
        origin = {"type": "element", "element": {"sharedId": self.find(selector)["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._perform("pointer", [move, *({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))])

    def type(self, keys):
        self._perform("key", [{"type": f"key{way}", "value": key} for key in keys for way in ("Down", "Up")])

    def _perform(self, kind, actions):
        sources = [{"type": kind, "id": kind, "actions": actions}]
        self.call("input.performActions", context=self.context, actions=sources)


@pytest.fixture
def firefox(tmp_path):
    offline = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
    (tmp_path / "user.js").write_text(offline)
    command = [shutil.which("firefox-esr"), "--headless", "--profile", tmp_path, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_searching_filtering_opening_and_marking(firefox, address, demo):
    enter, escape, down = "\ue007", "\ue00c", "\ue015"
    demo.sets["cats"].keep([])
    firefox.call("browsingContext.navigate", context=firefox.context, url=address, wait="complete")
    firefox.find(".album")
    firefox.type(f"/jaguar{enter}")
    firefox.click("[data-key=shape]")
    firefox.find(".menu:popover-open")
    firefox.type(down + enter)
    firefox.find(".chip.on")
    firefox.click(".tile > a")
    shown = firefox.find("dialog.panel[open]:has(.reason)")["value"]["attributes"]["data-id"]
    firefox.type("k")
    firefox.find("dialog[data-marked=keep]")
    firefox.type(escape)
    firefox.find("body:not(:has(dialog))")
    firefox.click(".tabs a[href*='view=map']")
    firefox.find(".sign[style*=translate]")
    assert demo.sets["cats"].marks().kept == [shown]
    assert firefox.errors == []
