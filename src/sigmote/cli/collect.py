"""`sigmote collect`: sign for sensors that cannot."""

import sys
from pathlib import Path
from typing import Any

import typer

from sigmote._core import mqtt, running
from sigmote.cli import connection, output, readings, send
from sigmote.cli.settings import Flag, flag, gathered
from sigmote.cli.wording import spoken
from sigmote.settings import Stored, known, ledger

app = typer.Typer()


def _broker(kind: Any, text: str, metavar: str = "FILE") -> Flag:
    return flag(kind, text, metavar=metavar, rich_help_panel="MQTT")


_FLAGS = {
    "keys": flag(
        Path, "The folder with NAME.json for each device.", metavar="FOLDER", default=Path("keys")
    ),
    "state": flag(
        Path, "The folder for waiting rows and outboxes.", metavar="FOLDER", default=Path("collect")
    ),
    "stamp": flag(bool, "Give each row that has no time the time of its arrival.", "--stamp"),
    "monitor_host": flag(
        str,
        "The address that serves /healthz and /metrics.",
        metavar="ADDRESS",
        default="127.0.0.1",
    ),
    "monitor_port": flag(
        int,
        "The port to listen on; 0 takes a free one.",
        metavar="N",
        min=0,
        max=65535,
        default=8752,
    ),
    "mqtt": _broker(str, "The broker: mqtts://USER@HOST:PORT.", "URL"),
    "mqtt_ca": _broker(Path, "Trust these certificates, not the system's."),
    "mqtt_cert": _broker(Path, "A client certificate."),
    "mqtt_key": _broker(Path, "The client certificate's key."),
    "mqtt_client_id": _broker(
        str, "The session's name at the broker. By default a random one is kept.", "ID"
    ),
    "gather_seconds": send.seconds("Let a device's messages gather for this long.", 1),
    "timeout": send.seconds("The longest wait for one exchange with a node.", 10),
}
_AS_SEND = ("encrypt_to", "in_clear", "rows_per_tx", "confirmations", "second_opinion", "fee_cap")
_FLAGS |= {name: send.FLAGS[name] for name in (*_AS_SEND, "window", "patience")}
_FLAGS |= {name: each for name, each in readings.FLAGS.items() if name != "skip_bad_rows"}


@app.command()
@gathered(_FLAGS | connection.flags("key", "admin_key"))
def collect(context: typer.Context, flags: dict[str, Any], as_json: output.Json = False) -> None:
    """Take rows from MQTT topics and folders, and sign for each device, until stopped.

    Its routes stand in sigmote.toml. The gateway, not the sensor, is then what is trusted.

    Example: sigmote collect --mqtt mqtt://127.0.0.1 --keys keys
    """
    from sigmote.collect import routes, service
    from sigmote.session.sending import policy_of

    tables = known.routes(Stored.load().in_file("collect").get("route", []))
    certificates = flags["mqtt_ca"], flags["mqtt_cert"], flags["mqtt_key"]
    options = service.Options(
        routes.parse(tables, flags),
        flags["keys"],
        flags["state"],
        # An alarm is text, so none is ever left out.
        policy_of(flags | {"gather_rows": None, "wait": None, "text": True}),
        mqtt.Broker(flags["mqtt"], mqtt.password(), *certificates) if flags["mqtt"] else None,
        flags["mqtt_client_id"],
        spoken,
    )
    settings = ledger.settings(flags, stored_options=not connection.given(context, "option"))
    log = running.without_repeats(running.timed(output.note))
    running.allow_files()
    with (
        service.start(settings, options, log) as collector,
        collector.monitor.serve(flags["monitor_host"], flags["monitor_port"]) as url,
        running.stop_on_signal(collector.stop.set),
    ):
        devices = len(collector.keys.names())
        if as_json:
            output.print_json({"monitor": url, "devices": devices, "state": str(options.state)})
            sys.stdout.flush()
        log(f"Collecting for {devices:,} devices. See {url}/healthz and {url}/metrics.")
        collector.run()
        log(f"Stopped. {collector.backlog():,} rows are stored, and go at the next start.")
