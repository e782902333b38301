"""Loopback servers from Python's standard library, and certificates for them."""

import contextlib
import datetime
import ipaddress
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Echo(BaseHTTPRequestHandler):
    """Answers a POST with its body, and logs each request in `server.seen`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        self.answer()

    do_GET = do_POST

    def answer(self):
        self.reply(self.body)

    def reply(self, body, code=200, **headers):
        self.send_response(code)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(handler=Echo, tls=None, host="127.0.0.1"):
    """A running server with `.url`; `tls` is its ssl context."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def finish_request(self, request, address):
            # Clients here hang up, and refuse certificates, on purpose.
            with contextlib.suppress(OSError):
                if tls is None:
                    super().finish_request(request, address)
                    return
                secured = tls.wrap_socket(request, True, do_handshake_on_connect=False)
                with secured:
                    _shake_hands(secured)
                    super().finish_request(secured, address)
                    secured.unwrap()

    with Server((host, 0), handler) as server:
        server.seen = []
        name = f"[{host}]" if ":" in host else host
        server.url = f"{'https' if tls else 'http'}://{name}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _shake_hands(secured):
    try:
        secured.do_handshake()
    except ssl.SSLError:
        # Closing with bytes unread would reset the connection, and might lose the alert.
        while socket.socket.recv(secured, 4096):
            pass
        raise


class Certificate:
    """Written to `folder` as `.path` and `.key_path`. Without an issuer it signs itself."""

    def __init__(self, folder, name, issuer=None, days=(-1, 30), hosts=None, key=None):
        self.key = key or ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        issuer = issuer or self
        now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
        self.start, self.end = (now + datetime.timedelta(days=day) for day in days)
        builder = x509.CertificateBuilder(
            issuer.name, self.name, self.key.public_key(), 1000, self.start, self.end
        ).add_extension(x509.BasicConstraints(ca=hosts is None, path_length=None), critical=True)
        if hosts:
            names = x509.SubjectAlternativeName(map(_general_name, hosts))
            builder = builder.add_extension(names, critical=False)
        pem = serialization.Encoding.PEM
        self.path, self.key_path = folder / f"{name}.pem", folder / f"{name}.key"
        self.path.write_bytes(builder.sign(issuer.key, hashes.SHA256()).public_bytes(pem))
        self.key_path.write_bytes(
            self.key.private_bytes(
                pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            )
        )

    def server_context(self, version=ssl.TLSVersion.TLSv1_3, clients=None):
        """`clients` is the authority of the certificates that the server demands."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = context.maximum_version = version
        context.load_cert_chain(self.path, self.key_path)
        if clients:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(clients.path)
        return context


def _general_name(host):
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
