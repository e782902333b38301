"""`sigmote doctor`: is everything ready for a device to send?"""

from dataclasses import asdict

import typer

from sigmote.cli import connection, output
from sigmote.devices import doctor
from sigmote.ledgers import Settings

app = typer.Typer()


@app.command("doctor")
@connection.options()
def doctor_(settings: Settings, as_json: output.Json = False) -> None:
    """Check node, chain, clock, funds, contract, history and key, and say how to fix each.

    Example: sigmote doctor --key device.json
    """
    checks = []
    for check in doctor.checks(settings):
        checks.append(check)
        if not as_json:
            label = "ok" if check.ok else "FAIL"
            output.say(f"{label:<5}{check.name:<13}{check.found}", "" if check.ok else "bold red")
            if check.remedy:
                output.say(f"{'':<18}{'' if check.ok else 'fix: '}{check.remedy}")
    passed = all(check.ok for check in checks)
    if as_json:
        output.print_json({"passed": passed, "checks": [asdict(check) for check in checks]})
    elif not settings.key:
        output.say("With --key FILE, a device's funds and registration are checked too.")
    raise typer.Exit(0 if passed else 1)
