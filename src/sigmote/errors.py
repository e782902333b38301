"""The errors that sigmote raises. Each message names the cause and the remedy."""


class SigmoteError(Exception):
    """A check or a delivery failed."""

    exit_status = 1


class InputError(SigmoteError, ValueError):
    """A file, flag or argument is wrong."""

    exit_status = 2


class InputTypeError(InputError, TypeError):
    """An argument has the wrong type or the wrong fields."""
