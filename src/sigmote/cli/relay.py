"""`sigmote relay`: submit, and pay for, the batches that devices sign."""

import ipaddress
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from sigmote import chains, keystore
from sigmote._core import mqtt as brokers
from sigmote._core import running
from sigmote.cli import connection, output
from sigmote.errors import InputError
from sigmote.ledgers import Settings, local
from sigmote.relay import service
from sigmote.relay.frames.broker import Subscription
from sigmote.relay.limits import Limits, Network
from sigmote.relay.submitter import Terms

app = typer.Typer()


def _flag(text: str, metavar: str, **settings: Any) -> Any:
    return typer.Option(help=text, metavar=metavar, **settings)


def _seconds(text: str) -> Any:
    return _flag(text, "SECONDS", min=0, max=86400)


def _network(text: str) -> Network:
    try:
        return ipaddress.ip_network(text.strip(), strict=False)
    except ValueError:
        raise InputError(
            f"{text[:80]!r} is no address or network; write --metrics-from like 10.0.0.0/24"
        ) from None


@app.command()
@connection.options(without=("key", "admin_key"))
def relay(
    settings: Settings,
    payer_key: Annotated[Path | None, _flag("A funded key of the relay's own.", "FILE")] = None,
    database: Annotated[Path, _flag("The file for batches and Merkle rows.", "FILE")] = Path(
        "relay.db"
    ),
    host: Annotated[str, _flag("The address to listen on.", "ADDRESS")] = service.HOST,
    port: Annotated[
        int, _flag("The port to listen on; 0 takes a free one.", "N", min=0, max=65535)
    ] = service.PORT,
    coap_port: Annotated[
        int | None,
        _flag(
            "The UDP port for frames. By default it is 5683, or --port if that is given.",
            "N",
            min=0,
            max=65535,
        ),
    ] = None,
    relay_key: Annotated[
        Path | None,
        _flag("The key file for acknowledging frames; DATABASE.key by default.", "FILE"),
    ] = None,
    serve_cert: Annotated[
        Path | None, _flag("Serve https with these certificates.", "FILE")
    ] = None,
    serve_key: Annotated[Path | None, _flag("The certificate's key.", "FILE")] = None,
    confirmations: Annotated[
        int | None,
        _flag(
            "Take a batch for final this many blocks after its own, not when the chain says so.",
            "N",
            min=0,
        ),
    ] = None,
    fee_cap: Annotated[float, _flag("The most to offer for gas.", "GWEI", min=0, max=1e10)] = 200,
    patience: Annotated[
        float, _seconds("Raise the fee of a transaction that has waited this long.")
    ] = Terms.patience_s,
    interval: Annotated[float, _seconds("The least time between transactions.")] = 0,
    max_queued: Annotated[
        int, _flag("The most uncommitted batches of one device.", "N", min=1)
    ] = Limits.queued,
    max_store: Annotated[
        int, _flag("Take no more batches once the database is this large.", "MIB", min=1)
    ] = 1024,
    max_rate: Annotated[
        float, _flag("The most batches a second of one device.", "N", min=0.001, max=1e9)
    ] = Limits.rate,
    max_gas: Annotated[
        float, _flag("The most gas a day for one device.", "MILLIONS", min=0.001, max=1e12)
    ] = Limits.gas / 1e6,
    deadline: Annotated[
        float,
        _flag(
            "Tell a request that has waited this long to come again.", "SECONDS", min=0.1, max=86400
        ),
    ] = Limits.deadline_s,
    metrics_from: Annotated[
        list[str] | None,
        _flag("Who may read /metrics. May be repeated. By default this machine.", "NETWORK"),
    ] = None,
    mqtt: Annotated[
        str | None, _flag("Also take frames from this broker: mqtts://USER@HOST.", "URL")
    ] = None,
    mqtt_topic: Annotated[
        list[str] | None,
        _flag(
            "A topic in place of ours, ChirpStack's and The Things Stack's. May be repeated.",
            "FILTER",
        ),
    ] = None,
    mqtt_password_file: Annotated[
        Path | None, _flag("A file with the password for the broker.", "FILE")
    ] = None,
    mqtt_ca: Annotated[
        Path | None, _flag("Trust these certificates for the broker.", "FILE")
    ] = None,
    mqtt_cert: Annotated[
        Path | None, _flag("A client certificate to show the broker.", "FILE")
    ] = None,
    mqtt_key: Annotated[Path | None, _flag("That certificate's key.", "FILE")] = None,
    mqtt_client_id: Annotated[
        str | None,
        _flag("The session's name at the broker. By default it comes from the payer's key.", "ID"),
    ] = None,
    downlinks: Annotated[
        int, _flag("The most answers a day to one device on LoRaWAN.", "N", min=1, max=10**6)
    ] = Subscription.downlinks,
    as_json: output.Json = False,
) -> None:
    """Take signed batches from devices and commit them, until it is stopped. Devices need no funds.

    Example: sigmote relay --payer-key payer.json
    """
    if serve_key and not serve_cert:
        raise InputError("--serve-key has no certificate; give --serve-cert too")
    if not (payer_key or local.is_local(settings)):
        raise InputError("a relay pays for its transactions; give --payer-key FILE")
    watchers, subscription = [_network(each) for each in metrics_from or ()], None
    if mqtt:
        password = brokers.password(mqtt_password_file)
        broker = brokers.Broker(mqtt, password, mqtt_ca, mqtt_cert, mqtt_key)
        subscription = Subscription(broker, mqtt_topic or (), mqtt_client_id, downlinks)
    elif mqtt_topic:
        raise InputError("--mqtt-topic has no broker; give --mqtt URL too")
    payer = keystore.load(payer_key) if payer_key else chains.DEVELOPMENT_KEY
    from sigmote.relay import server

    options = service.Options(
        database,
        host,
        port,
        server.tls_context(serve_cert, serve_key) if serve_cert else None,
        confirmations,
        Terms(round(fee_cap * 10**9), patience, interval),
        Limits(max_queued, max_store << 20, max_rate, max_gas * 1e6, deadline),
        (service.COAP_PORT if port == service.PORT else port) if coap_port is None else coap_port,
        keystore.load(relay_key) if relay_key else None,
        coap_port is not None,
        subscription,
        watchers,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # While it starts.
    log = running.timed(output.note)
    with ExitStack() as last:
        with service.start(settings, payer, options, log) as started:
            last.enter_context(running.stop_on_signal(started.stop))
            log(f"Listening at {started.url}")
            _announce(started, payer, as_json)
            started.run()
        log("Stopped")


def _announce(started: service.Relay, payer: keystore.Key, as_json: bool) -> None:
    facts = {
        "url": started.url,
        "coap": started.coap_url,
        "relay_key": started.public_key.hex(),
        "chain_id": started.chain.id,
        "contract": started.chain.contract,
        "payer": payer.address,
        "database": str(started.store.path),
        "queued": sum(not each.committed for each in started.store.queued()),
    }
    if as_json:
        output.print_json(facts)
    else:
        output.say("The relay is ready.", "bold")
        for name, value in facts.items():
            output.say(f"  {name.replace('_', ' '):<10}{value}")
        output.say(f"\nNext, in another shell: sigmote send FILE --relay {started.url}")
    sys.stdout.flush()
