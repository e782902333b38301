"""Joins standard input to one port on loopback. QEMU runs this for each connection of the guest.

QEMU can forward to a port by itself, but over one connection only, which cannot be opened again.
"""

import select
import socket
import sys
from contextlib import suppress


def main(port: int) -> None:
    with socket.socket(fileno=0) as guest, socket.create_connection(("127.0.0.1", port)) as node:
        node.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            for source in select.select([guest, node], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                (node if source is guest else guest).sendall(data)


if __name__ == "__main__":
    with suppress(OSError):  # The guest sees its connection close, and tries again.
        main(int(sys.argv[1]))
