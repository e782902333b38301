"""A made-up day in an office, the same on every machine, for the demo and for tests."""

import random
from datetime import datetime, timedelta
from pathlib import Path

_START = datetime(2025, 3, 3, 6)
_MINUTES_APART = 5


def write(path: str | Path, rows: int = 120) -> Path:
    """Write `rows` synthetic readings as CSV, and return `path`."""
    path = Path(path)
    noise = random.Random(1).random  # The one method whose output Python keeps across versions.
    temperature, humidity, co2 = 19.5, 41.0, 430.0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("time,temperature,humidity,co2,occupied\n")
        for index in range(rows):
            moment = _START + timedelta(minutes=_MINUTES_APART * index)
            occupied = 8 <= moment.hour < 17
            temperature += ((22.5 if occupied else 19.5) - temperature) / 20 + (noise() - 0.5) / 10
            humidity += ((46 if occupied else 41) - humidity) / 25 + (noise() - 0.5) / 2
            co2 += ((950 if occupied else 430) - co2) / 12 + (noise() - 0.5) * 20
            values = f"{temperature:.2f},{humidity:.1f},{co2:.0f},{occupied:d}"
            file.write(f"{moment:%Y-%m-%dT%H:%M:%SZ},{values}\n")
    return path
