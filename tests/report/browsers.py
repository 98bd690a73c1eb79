"""Running a script in a real browser, on pages that the test serves on the loopback address."""

import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

from tests.programs import program

BROWSERS = ["chromium", "firefox-esr"]
_CHROMIUM = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}
_PAGE = """<!doctype html><meta charset="utf-8"><body><script>
{script}
main({arguments})
  .then((value) => ({{value}}), (error) => ({{error: `${{error}} ${{error.stack}}`}}))
  .then((answer) => fetch("/", {{method: "POST", body: JSON.stringify(answer)}}));
</script>"""


def command(browser, profile):
    """How to start it with no window, and so that it can look up no host."""
    if browser == "chromium":
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        return [program(browser), *_CHROMIUM, *as_root, f"--user-data-dir={profile}"]
    settings = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _FIREFOX.items())
    (profile / "user.js").write_text("".join(settings))
    return [program(browser), "--headless", "--no-remote", "--profile", str(profile)]


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/":
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(self.server.page.encode())

    def do_POST(self):
        self.server.answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def _serving(folder, page):
    with _Server(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.page, server.answers = page, Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def evaluate(browser, profile, folder, script, arguments):
    """What the script's `async function main(arguments)` returns, on a page beside the folder's."""
    start = command(browser, profile)
    with _serving(folder, _PAGE.format(script=script, arguments=json.dumps(arguments))) as server:
        process = subprocess.Popen(
            [*start, f"http://127.0.0.1:{server.server_port}/"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"HOME": str(profile)},
            start_new_session=True,
        )
        try:
            answer = server.answers.get(timeout=400)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    assert "error" not in answer, answer["error"]
    return answer["value"]
