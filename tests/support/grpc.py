"""gRPC servers that owe nothing to sigmote: grpcio, and h2 for what grpcio will not do."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import h2.config
import h2.connection
import h2.events


@contextmanager
def serve_grpc(methods, credentials=None):
    """Yields the port. Each of `methods` is `f(request, context)` and yields replies, as bytes."""

    class Handlers(grpc.GenericRpcHandler):
        def service(self, details):
            method = methods.get(details.method)
            return method and grpc.unary_stream_rpc_method_handler(method)

    server = grpc.server(ThreadPoolExecutor(4), [Handlers()])
    if credentials:
        port = server.add_secure_port("127.0.0.1:0", credentials)
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield port
    finally:
        server.stop(0).wait()


class Peer:
    """The server's end of one HTTP/2 connection. h2 raises at whatever breaks the protocol."""

    def __init__(self, connection):
        self.socket = connection
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        self.h2.initiate_connection()
        self.events = []
        self.flush()

    def flush(self):
        self.socket.sendall(self.h2.data_to_send())

    def until(self, kind):
        """The next event of that kind. Data is acknowledged on the way."""
        while not (found := [event for event in self.events if isinstance(event, kind)]):
            self.flush()
            data = self.socket.recv(65536)
            assert data, "the client hung up"
            for event in self.h2.receive_data(data):
                self.events.append(event)
                if isinstance(event, h2.events.DataReceived):
                    self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
        self.events.remove(found[0])
        return found[0]

    def request(self):
        return self.until(h2.events.StreamEnded).stream_id

    def answer(self, stream, message=b"pong", trailers=(("grpc-status", "0"),), **data_options):
        self.h2.send_headers(stream, [(":status", "200"), ("content-type", "application/grpc")])
        self.h2.send_data(stream, b"\0" + len(message).to_bytes(4) + message, **data_options)
        self.h2.send_headers(stream, list(trailers), end_stream=True)
        self.flush()


@contextmanager
def serve_h2(*scripts):
    """Yields the port. Each script is `f(Peer)` and has one connection; its failure is raised."""
    done = threading.Event()

    def run(listener):
        for script in scripts:
            with listener.accept()[0] as connection:
                connection.settimeout(60)
                script(Peer(connection))
                if script is scripts[-1]:
                    done.wait()

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(60)
        outcome = pool.submit(run, listener)
        try:
            yield listener.getsockname()[1]
        finally:
            done.set()
            outcome.result()
