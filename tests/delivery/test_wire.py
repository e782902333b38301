import json
import subprocess

import pytest


@pytest.mark.system
def test_bytes_round_trips_and_gas_stay_within_their_targets(root):
    result = json.loads(subprocess.check_output([root / "bench/run", "wire", "--json"]))
    rows = {row["name"]: row for row in result["rows"]}
    ours = {name: row["ours"] for name, row in rows.items()}
    assert ours["save_temperature_request"] < 457
    assert ours["save_temperature_round_trips"] == ours["single_round_trips"] == 1
    assert ours["batch_request_per_row"] + ours["batch_reply_per_row"] < 25
    assert ours["batch_gas_per_row"] < 1000
    assert [ours[f"stage_{n}_requests"] for n in (1, 2, 3)] == [4, 3, 1]
    # With RAM lost, the session is resumed and the nonce known: the first request is the send.
    assert rows["first_wake_round_trips"]["details"] == {"resumed": False, "requests": 2}
    assert rows["cold_wake_round_trips"]["details"] == {"resumed": True, "requests": 1}
