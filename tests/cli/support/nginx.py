"""A real web server on the loopback address, which needs no privileges."""
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections import namedtuple
from pathlib import Path

from .case import PATIENCE_S

Request = namedtuple("Request", "path status size")
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    log_format brief '$uri $status $body_bytes_sent';
    access_log access.log brief;
    server { listen 127.0.0.1:%(port)d; root %(root)s; location = /ping { return 204; } %(locations)s }
}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """Serves the case's folder until the case ends. In `locations`, ROOT stands for that folder."""

    def __init__(self, case, locations=""):
        self.home = Path(case.enterContext(tempfile.TemporaryDirectory(prefix="stippel-nginx-")))
        self.port = free_port()
        (self.home / "nginx.conf").write_text(CONFIGURATION % {
            "port": self.port, "root": case.folder, "locations": locations.replace("ROOT", str(case.folder))})
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        process = subprocess.Popen([program, "-p", self.home, "-c", "nginx.conf", "-e", "stderr"])
        case.addCleanup(process.wait)
        case.addCleanup(process.kill)
        case.environment["no_proxy"] = "127.0.0.1"
        deadline = time.monotonic() + PATIENCE_S
        while not self._answers():
            case.assertTrue(process.poll() is None and time.monotonic() < deadline, "nginx did not start")
            time.sleep(0.01)

    def url(self, path, login=""):
        return f"http://{login}127.0.0.1:{self.port}/{path}"

    def _answers(self):
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.url("ping")):
                return True
        except OSError:
            return False

    def take_requests(self):
        """Those since the last call."""
        self._answers()  # it has one thread, so what came before is in the log by now
        log = self.home / "access.log"
        lines = [line.split() for line in log.read_text().splitlines()]
        log.write_text("")
        return [Request(path, int(status), int(size)) for path, status, size in lines if path != "/ping"]
