"""The Python package's rules."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

# From the bottom up. A part imports only those on earlier lines.
ORDER = """
    errors _sdk _calls unixfs_pb2
    _core
    rows pages passwords rlp aes cbor ecdsa protobuf hashes transport contracts sp800_22
    notes sealed hpke keystore abi ipfs
    blocks chains moments
    coding summaries
    batch
    merkle readings
    outbox ledgers
    archive
    ethereum sawtooth devices
    fabric payloads relay
    settings hw
    platform audit
    delivery
    proof
    session
    collect soc
    __init__
    cli
    __main__
"""

# Each wraps a piece of the SDK. No other module calls it, names its constants or holds C data.
CFFI = """
    _core.native _core.forms
    aes ecdsa hashes hashes.host hpke sealed
    abi.native ethereum.native protobuf
    transport.native ipfs ledgers.link devices.enrolment relay.wire
    fabric.client fabric.verify.native fabric.verify.judge fabric.verify.checker
    fabric.verify.channel fabric.verify.handover fabric.verify.world
    sawtooth.batches sawtooth.client
    batch coding merkle outbox delivery.client delivery.past delivery.prints audit.loops
    delivery.wiping
    readings.cells readings.clock readings.columns readings.cursor readings.dates readings.delimited
    readings.keyed readings.numbers readings.scanner readings.single readings.table
"""

STRUCT = re.compile(r"(/\*(?:(?!\*/).)*\*/\n)?^(?:typedef )?struct \w* ?\{(.*?)^\}", re.S | re.M)


@pytest.fixture(scope="module")
def modules(root):
    """Every node of each module, by the module's name within the package."""
    package = root / "src/sigmote"
    return {
        ".".join(file.relative_to(package).with_suffix("").parts).removesuffix(".__init__"): list(
            ast.walk(ast.parse(file.read_text()))
        )
        for file in package.rglob("*.py")
    }


def imports(nodes):
    """In full: `from a import b` gives "a.b"."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{each.name}" for each in node.names)


def own(nodes):
    return {name.partition(".")[2] for name in imports(nodes) if name.startswith("sigmote.")}


def part(name):
    return name.partition(".")[0]


def test_every_form_of_import_is_seen():
    code = "import sigmote.a.b as c, os\nfrom sigmote import d\ndef f(): from sigmote.e import g"
    assert own(ast.walk(ast.parse(code))) == {"a.b", "d", "e.g"}


def test_a_part_imports_only_those_below_it(modules):
    rank = {name: at for at, line in enumerate(ORDER.splitlines()) for name in line.split()}
    assert set(map(part, modules)) - rank.keys() == set()
    upwards = [
        (name, used)
        for name, nodes in modules.items()
        for used in own(nodes)
        if part(used) != part(name) and rank.get(part(used), rank["__init__"]) >= rank[part(name)]
    ]
    assert upwards == []


def test_the_ledgers_modules_import_in_no_circle(modules):
    uses = {
        name: {used if used in modules else used.rpartition(".")[0] for used in own(nodes)} - {name}
        for name, nodes in modules.items()
        if part(name) in ("ledgers", "ethereum", "fabric", "sawtooth")
    }
    assert "ledgers.link" in uses["ledgers.base"]  # For an annotation only, which counts too.
    TopologicalSorter(uses).prepare()  # Raises on a cycle, and names it.


def prints(node):
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "print":
        files = [ast.unparse(each.value) for each in node.keywords if each.arg == "file"]
        return not files or files[0].startswith("sys.")
    return isinstance(node, ast.Attribute) and bool(
        re.fullmatch(
            r"sys\.std(out|err)\.(write|writelines|buffer)|.*\.print_exc", ast.unparse(node)
        )
    )


def test_only_the_command_line_prints(modules):
    found = {
        part(name)
        for name, nodes in modules.items()
        if any(map(prints, nodes)) or {"typer", "rich"} & set(map(part, imports(nodes)))
    }
    assert found == {"cli"}


def test_only_the_named_modules_touch_cffi(modules):
    touching = {
        name
        for name, nodes in modules.items()
        if any(re.search(r"^cffi\b|\._sdk\b|\.(ffi|lib|CData)$", each) for each in imports(nodes))
        or any(isinstance(node, ast.Attribute) and node.attr in ("ffi", "lib") for node in nodes)
    }
    assert "_core.native" in touching
    assert touching - set(CFFI.split()) == set()


def private_fields(root):
    """The names that some struct of the headers keeps private, and none makes public."""
    names = defaultdict(set)
    for header in (*root.glob("sdk/include/**/*.h"), *root.glob("verify/include/**/*.h")):
        for comment, body in STRUCT.findall(header.read_text()):
            private = "private" in comment.lower()
            for line in body.splitlines():
                private |= "/* Private" in line
                names[private] |= set(re.findall(r"(\w+)(?:\[.*?\])*[;,]", line.partition("/*")[0]))
    return names[True] - names[False]


def test_no_module_reads_a_private_field(modules, root):
    private = private_fields(root)
    assert len(private) > 20
    everything = [node for nodes in modules.values() for node in nodes]
    # Python's own objects use some of those names, but never one that is called `native`.
    ours = {getattr(node, "name", None) or getattr(node, "id", None) for node in everything}
    ours |= {
        n.attr
        for n in everything
        if isinstance(n, ast.Attribute)
        and isinstance(n.ctx, ast.Store)
        and ast.unparse(n.value) == "self"
    }
    ours |= set(dir(int))
    read = [
        (name, ast.unparse(node))
        for name, nodes in modules.items()
        if any(each.startswith("_core.native") for each in own(nodes))
        for node in nodes
        if isinstance(node, ast.Attribute)
        and node.attr in private
        and (node.attr not in ours or ast.unparse(node.value).endswith(("native", "pointer")))
    ]
    assert read == []
