from datetime import UTC, datetime

import sigmote

rows = [{"time": datetime.now(UTC), "celsius": 21.5}]
with sigmote.connect(demo=True) as session:  # A chain, a registry and a key that are thrown away.
    session.send(rows)
    for row in session.read():
        print(row.time, row.values["celsius"])
    print(session.audit(rows))
