"""Stock Firefox, which Playwright cannot drive, through its own WebDriver BiDi socket on loopback."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from websockets.sync.client import ClientConnection, connect

from tests.support.servers import until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_QUIET = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


class Firefox:
    """One tab. ``errors`` collects what its console reports."""

    def __init__(self, socket: ClientConnection, downloads: Path) -> None:
        self._socket, self._number, self.downloads = socket, 0, downloads
        self.errors: list[str] = []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self._tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("browsingContext.setViewport", context=self._tab, viewport={"width": 1280, "height": 800})

    def call(self, method: str, **parameters: Any) -> Any:
        self._number += 1
        self._socket.send(json.dumps({"id": self._number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(timeout=300))).get("id") != self._number:
            if message["method"] == "log.entryAdded" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        if message["type"] == "error":
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    def open(self, url: str) -> None:
        self.call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def value(self, expression: str) -> Any:
        return json.loads(self._evaluate(f"JSON.stringify(({expression}) ?? null)")["value"])

    def wait_for(self, expression: str) -> Any:
        return until(lambda: self.value(expression))

    def click(self, element: str) -> None:
        """``element`` is an expression, as in the other methods."""
        origin = {"type": "element", "element": self._reference(element)}
        moves = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", moves)

    def press(self, element: str, key: str) -> None:
        self.value(f"{element}.focus()")
        self._perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def choose_file(self, element: str, path: Path) -> None:
        self.call("input.setFiles", context=self._tab, element=self._reference(element), files=[str(path)])

    def screenshot(self) -> str:
        """A PNG in base64."""
        return self.call("browsingContext.captureScreenshot", context=self._tab)["data"]

    def _perform(self, device: str, actions: list[dict[str, Any]]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self._tab, actions=[source])

    def _reference(self, element: str) -> dict[str, str]:
        self.wait_for(f"Boolean({element})")
        return {"sharedId": self._evaluate(element)["sharedId"]}

    def _evaluate(self, expression: str) -> Any:
        answer = self.call(
            "script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True
        )
        if answer["type"] == "exception":
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']['text']}")
        return answer["result"]


@contextmanager
def firefox(profile: Path) -> Iterator[Firefox]:
    """With an empty folder as its profile, and no way to look up another host."""
    downloads, address = profile / "downloads", profile / "WebDriverBiDiServer.json"
    downloads.mkdir()
    preferences = _QUIET | {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [str(FIREFOX), "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = json.loads(until(lambda: address.exists() and address.read_text(), 300))["ws_port"]
            url = f"ws://127.0.0.1:{port}/session"
            with connect(url, proxy=None, max_size=None, open_timeout=300, ping_interval=None) as socket:
                yield Firefox(socket, downloads)
        finally:
            process.terminate()
