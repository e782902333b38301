"""Users' text is never reworded, even where it reads like one of the library's messages."""

import json
from functools import partial

import pytest

from sigmote import keystore
from sigmote.cli.wording import spoken

ODD = "a `rpc=URL` `Ledger.deploy()`"


def test_the_verdict_keeps_cells_lines_and_names(site, cli, tmp_path):
    run, file = partial(cli, env=site.env), tmp_path / "log.csv"
    keystore.save(key := tmp_path / "a.json", site.device("a").key, "")
    log = f"{ODD}\ntime,t,`late=1`\n2026-01-13 08:00,4.1,`key=A`\n2026-01-13 08:01,4.2,ok\n"
    file.write_text(log)
    assert "`key=A`" in run("readings", file).stdout
    assert (
        '"`late=1`"; the lines around the table. --ignore' in run("send", file, "--key", key).stderr
    )
    file.write_text(log.replace("=A", "=B").replace("URL", "X"))
    said = run("audit", file, "--html", tmp_path / "a.html", status=1).stdout
    result = json.loads(run("audit", file, "--json", status=1).stdout)
    for shown in said, (tmp_path / "a.html").read_text(), json.dumps(result["findings"]):
        assert all(each in shown for each in ("`key=A`", "`key=B`", "`late=1`", "`rpc=URL`"))
        assert "`Ledger.deploy()`" in shown
    assert ODD.replace("URL", "X") in result["unchecked"]


@pytest.mark.parametrize("quoted", ['"`rpc=URL`"', "'`rpc=URL`'", '"`Ledger.deploy()`"'])
def test_a_message_keeps_what_it_quotes(quoted):
    said = spoken(f"the file's {quoted} is bad; give `ignore=`, or the nodes' `rpc=`")
    assert said == f"the file's {quoted} is bad; give --ignore, or the nodes' --rpc"
