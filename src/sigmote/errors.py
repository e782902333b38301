"""The errors that sigmote raises. Each names its cause and, where there is one, the remedy.

A message names a setting as a keyword, `chain_id=` or `rpc=URL`, and an operation as a call,
`Ledger.deploy()`. The command line turns these into its own flags and commands.
"""

QUOTING = ("note", "column", "conflict", "corrected")
"""The kinds of finding whose reasons quote what was signed, and so are never reworded."""


class SigmoteError(Exception):
    """A check or a delivery failed."""

    exit_status = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        """The two may also come as one text, "cause; remedy", which is how the error prints."""
        if not remedy and "; " in cause:
            cause, _, remedy = cause.rpartition("; ")
        super().__init__(f"{cause}; {remedy}" if remedy else cause)
        self.cause = cause
        self.remedy = remedy


class InputError(SigmoteError, ValueError):
    """A file, setting or argument is wrong."""

    exit_status = 2


class InputTypeError(InputError, TypeError):
    """An argument has the wrong type or the wrong fields."""
