"""The Python package's rules."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter


def test_python_imports_run_one_way_and_end_at_the_command_line(root):
    package, uses = root / "src/sigmote", defaultdict(set)
    for file in package.rglob("*.py"):
        part = file.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = (f"{prefix}{each.name}".removeprefix("sigmote.") for each in node.names)
                own = prefix.startswith("sigmote.")
                heads = {name.partition(".")[0] for name in names}
                uses[part] |= (heads if own else heads & {"typer", "rich"}) - {part}
    TopologicalSorter(uses).prepare()  # Raises on a cycle, and names it.
    assert {part for part in uses if uses[part] & {"cli", "typer", "rich"}} == {"cli", "__main__"}
