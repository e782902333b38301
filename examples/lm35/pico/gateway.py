"""Carry a Pico's frames between its serial port and a relay, and tell it the time.

Usage: python3 gateway.py HOST PORT <>/dev/ttyUSB0 >&0

The board's other lines go to standard error.
"""

import contextlib
import os
import socket
import sys
import threading
import time


def say(line: str) -> None:
    with contextlib.suppress(OSError):  # The board has gone, which ends its input too.
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def carry_down(udp: socket.socket) -> None:
    while True:
        with contextlib.suppress(OSError):  # The relay is away; the board will ask again.
            say(f"frame {udp.recv(2048).hex()}")


def main(host: str, port: int) -> None:
    family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
    udp = socket.socket(family, kind)
    udp.connect(address)
    threading.Thread(target=carry_down, args=[udp], daemon=True).start()
    for raw in sys.stdin.buffer:
        line = raw.decode("ascii", "replace").strip()
        if line == "time":
            say(f"time {time.time_ns() // 10**6}")
        elif line.startswith("frame "):
            with contextlib.suppress(ValueError, OSError):  # Frames may be lost.
                udp.send(bytes.fromhex(line.removeprefix("frame ")))
        else:
            print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2].isdecimal():
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]))
