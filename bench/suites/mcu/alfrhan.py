"""Each hash of 8 bytes on 32-bit Arm Linux, beside the figure that Alfrhan 2021 gives for it."""

from harness import Row
from sigmote.hashes import facts, survey

BYTES = facts.PAPER_SIZES[0]
UNLIKE = "ours are counted instructions, and the paper's are cycles timed on a board"


def rows() -> list[Row]:
    ours = survey.take("arm-linux", [BYTES], lambda _: None)
    peer = "Alfrhan 2021, cycles (quoted)"
    return [
        Row(
            f"arm_linux_{name}",
            "instructions",
            ours.cycles(name, BYTES),
            theirs,
            peer,
            "simulated",
            unlike=UNLIKE,
        )
        for name, (theirs, _) in facts.PAPER_CYCLES.items()
    ]
