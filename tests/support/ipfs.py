"""An IPFS node whose answers a test chooses."""

from http.server import BaseHTTPRequestHandler


class Scripted(BaseHTTPRequestHandler):
    """Answers with `server.answer(path)`, a code and a body."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        code, body = self.server.answer(self.path)
        self.send_response(code)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
