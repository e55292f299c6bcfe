"""A web server on the loopback address that wants a token, and can be made to fail or to stall."""
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "sesame"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.set()
        self.server.answering.wait()
        name, _, query = self.path[1:].partition("?")
        file = self.server.folder / name
        if self.server.wants_token and query != f"token={SECRET}":
            return self.send_error(403)
        if not file.is_file():
            return self.send_error(404)
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        with open(file, "rb") as opened:
            opened.seek(first)
            part = opened.read(last + 1 - first)
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{file.stat().st_size}")
        self.send_header("Content-Length", len(part))
        self.end_headers()
        return self.wfile.write(part)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves the case's folder until the case ends. Requests wait while `answering` is cleared."""
    request_queue_size = 64

    def __init__(self, case):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.wants_token = case.folder, True
        self.asked, self.answering = threading.Event(), threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()
        for step in self.server_close, self.shutdown, self.answering.set:
            case.addCleanup(step)

    def url(self, name):
        return f"http://me:{SECRET}@127.0.0.1:{self.server_port}/{name}?token={SECRET}"

    def handle_error(self, *_):
        """A window that closes hangs up in the middle of its requests."""
