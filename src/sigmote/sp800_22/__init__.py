"""The 15 statistical tests of NIST SP 800-22 rev. 1a.

docs/device/primitives.md explains the verdicts.

report = sp800_22.assess(sp800_22.split(data, bits=500_000, streams=32))
report.passed, report["rank"].verdict
"""

from sigmote.sp800_22.assessment import Report, Result, Verdict, assess
from sigmote.sp800_22.streams import Streams, load, split

__all__ = ["Report", "Result", "Streams", "Verdict", "assess", "load", "split"]
