"""JSON-RPC's values and errors, with geth's codes and wording."""

import re

INVALID_REQUEST = -32600
NO_METHOD = -32601
INVALID_PARAMS = -32602
INTERNAL = -32603
NOT_JSON = -32700


class Refusal(Exception):
    def __init__(self, message: str, code: int = -32000, data: bytes | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data

    def to_json(self) -> dict[str, object]:
        data = {} if self.data is None else {"data": to_hex(self.data)}
        return {"code": self.code, "message": str(self), **data}


def invalid(why: str) -> Refusal:
    return Refusal(f"invalid argument: {why}", INVALID_PARAMS)


def to_hex(data: bytes) -> str:
    return "0x" + data.hex()


def quantity(value: object) -> int:
    if not isinstance(value, str) or not re.fullmatch(r"0x(0|[1-9a-f][0-9a-f]{0,63})", value, re.I):
        raise invalid("want a hex number with 0x prefix and no leading zero digits")
    return int(value, 16)


def data(value: object, size: int | None = None) -> bytes:
    if (
        not isinstance(value, str)
        or len(value) % 2
        or not re.fullmatch(r"0[xX][0-9a-fA-F]*", value)
    ):
        raise invalid("want a hex string of even length with 0x prefix")
    if size not in (None, len(value) // 2 - 1):
        raise invalid(f"hex string has length {len(value) - 2}, want {size} bytes")
    return bytes.fromhex(value[2:])
