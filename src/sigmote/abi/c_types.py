"""The C type for each ABI type, with the code that encodes and decodes it."""

from dataclasses import dataclass
from textwrap import dedent

from sigmote.abi.c_names import Names
from sigmote.abi.interface import Parameter
from sigmote.abi.native import Kind


@dataclass(frozen=True)
class CType:
    """`value` and `read` are templates over {x}, a variable of the type, and {at}, an item."""

    name: str
    value: str
    read: str
    extent: str = ""
    scalar: bool = False
    element: "CType | None" = None

    def declare(self, variable: str) -> str:
        return f"{self.name} {variable}{self.extent}"


def fixed_bytes(size: int) -> CType:
    read = f"sigmote_abi_get_bytes({{x}}, {size}, {{at}});"
    return CType("uint8_t", f"sigmote_abi_bytes({{x}}, {size})", read, f"[{size}]")


_BOOL = CType("bool", "sigmote_abi_bool({x})", "{x} = sigmote_abi_get_u64({at}) != 0;", scalar=True)
_WORD = CType(
    "sigmote_u256", "sigmote_abi_u256(&{x})", "sigmote_abi_get_bytes({x}.bytes, 32, {at});"
)
BYTES = CType(
    "sigmote_abi_span", "sigmote_abi_bytes({x}.data, {x}.size)", "{x} = sigmote_abi_get_span({at});"
)
TEXT = CType(
    "sigmote_abi_text",
    "sigmote_abi_bytes((const uint8_t *){x}.data, {x}.size)",
    "{x} = sigmote_abi_get_text({at});",
)


def _number(signed: bool, size: int) -> CType:
    if size > 8:
        return _WORD
    kind = "int" if signed else "uint"
    name = f"{kind}{8 << (size - 1).bit_length()}_t"
    read = f"{{x}} = ({name})sigmote_abi_get_{kind[0]}64({{at}});"
    return CType(name, f"sigmote_abi_{kind}({{x}})", read, scalar=True)


class Types:
    """Collects the definitions that a header's types need, each once and before its first use."""

    def __init__(self, prefix: str, names: Names) -> None:
        self.definitions: list[str] = []
        self._prefix = prefix
        self._names = names
        self._known: dict[object, CType] = {}

    def of(self, parameter: Parameter) -> CType:
        parsed = parameter.type
        if parsed.kind in (Kind.UINT, Kind.INT):
            return _number(parsed.kind == Kind.INT, parsed.size)
        if parsed.kind in (Kind.ADDRESS, Kind.FIXED_BYTES):
            return fixed_bytes(parsed.size)
        if not parameter.members:
            return {Kind.BOOL: _BOOL, Kind.BYTES: BYTES}.get(parsed.kind, TEXT)
        is_array = parsed.kind == Kind.ARRAY
        members = [self.of(member) for member in parameter.members]
        fields = [] if is_array else Names().of(parameter.members)
        key = (parsed.text, parameter.struct, *members, *fields)
        if key not in self._known:
            name = self._names.claim(
                f"{self._prefix}_{_label(parameter)}", "_item_", "_read_", "_at", "_value_"
            )
            if not is_array:
                self._known[key] = self._struct(name, fields, members)
            elif parsed.text.endswith("[]"):
                self._known[key] = self._list(name, members[0])
            else:
                self._known[key] = self._array(name, members[0], parsed.size)
        return self._known[key]

    def _struct(self, name: str, fields: list[str], members: list[CType]) -> CType:
        cases = "".join(
            f"    case {index}:\n        return {member.value.format(x=f'self->{field}')};\n"
            for index, (field, member) in enumerate(zip(fields, members, strict=True))
        )
        item = (
            f"    const {name} *self = (const {name} *)context;\n    switch (index) {{\n"
            + cases.replace(f"case {len(members) - 1}:", "default:")
            + "    }\n"
        )
        self._define(name, declarations(fields, members), item, reads(fields, members, "&list"))
        return _composite(name, f"sigmote_abi_computed({name}_item_, &{{x}}, {len(members)})")

    def _array(self, name: str, element: CType, count: int) -> CType:
        read = element.read.format(x="out->items[i]", at="&list, i")
        self._define(
            name,
            f"    {element.declare(f'items[{count}]')};\n",
            _element(element),
            f"    for (size_t i = 0; i < {count}; i++) {{\n        {read}\n    }}\n",
        )
        return _composite(name, f"sigmote_abi_computed({name}_item_, {{x}}.items, {count})")

    def _list(self, name: str, element: CType) -> CType:
        self._define(
            name,
            f"    const {element.name} *items; /* To encode. Read a decoded list with _at. */\n"
            "    size_t count;\n    sigmote_abi_item decoded;\n",
            _element(element),
            "    out->items = NULL;\n    out->count = list.size;\n    out->decoded = list;\n",
        )
        out = element.declare("out") if element.extent else f"{element.name} *out"
        read = element.read.format(x="out" if element.extent else "(*out)", at="&list->decoded, i")
        self.definitions.append(
            dedent(f"""\
            static inline sigmote_abi_value {name}_value_(const void *items, size_t count) {{
                if (items == NULL && count > 0) {{
                    return sigmote_abi_bool(false); /* The encoder refuses it, as no list. */
                }}
                return sigmote_abi_computed({name}_item_, items, count);
            }}

            static inline sigmote_status {name}_at({out}, const {name} *list, size_t i) {{
                {read}
                return i < list->decoded.size ? SIGMOTE_OK : SIGMOTE_ERR_NOT_FOUND;
            }}
            """)
        )
        return _composite(name, f"{name}_value_({{x}}.items, {{x}}.count)", element)

    def _define(self, name: str, fields: str, item: str, read: str) -> None:
        self.definitions.append(
            f"typedef struct {name} {{\n{fields}}} {name};\n\n"
            f"static inline sigmote_abi_value {name}_item_(const void *context, size_t index) {{\n"
            f"{item}}}\n\n"
            f"static inline void {name}_read_({name} *out, sigmote_abi_item list) {{\n{read}}}\n"
        )


def declarations(fields: list[str], members: list[CType]) -> str:
    return "".join(
        f"    {each.declare(field)};\n" for field, each in zip(fields, members, strict=True)
    )


def reads(fields: list[str], members: list[CType], source: str) -> str:
    return "".join(
        f"    {member.read.format(x=f'out->{field}', at=f'{source}, {index}')}\n"
        for index, (field, member) in enumerate(zip(fields, members, strict=True))
    )


def _element(element: CType) -> str:
    """Addresses and bytesN lie end to end: before C23 a pointer to a const array is awkward."""
    items = f"((const {element.name} *)context)"
    at = f"{items} + {element.extent[1:-1]} * index" if element.extent else f"{items}[index]"
    return f"    return {element.value.format(x=at)};\n"


def _composite(name: str, value: str, element: CType | None = None) -> CType:
    return CType(name, value, f"{name}_read_(&{{x}}, sigmote_abi_get({{at}}));", element=element)


def _label(parameter: Parameter) -> str:
    parsed = parameter.type
    if parsed.kind == Kind.ARRAY:
        shape = "list" if parsed.text.endswith("[]") else f"x{parsed.size}"
        return f"{_label(parameter.members[0])}_{shape}"
    return (parameter.struct or "tuple") if parameter.members else parsed.text
