"""The `sigmote` command. It imports nothing slow before Ctrl-C is taken care of."""

import gc
import os
import signal


def main() -> None:
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        # Until a command runs there is nothing to clean up.
        signal.signal(signal.SIGINT, lambda number, frame: os._exit(130))
    starting = signal.getsignal(signal.SIGINT)
    gc.set_threshold(200_000)  # Importing makes nearly so many objects, and no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads, all idle.
    from sigmote import cli

    try:
        cli.main(started=lambda: signal.signal(signal.SIGINT, usual))
    finally:
        signal.signal(signal.SIGINT, starting)
        gc.freeze()  # Spares the exit a last walk through all of them.


if __name__ == "__main__":
    main()
