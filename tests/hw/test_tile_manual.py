import re
import subprocess

GIVEN = """
extern void *registers, *ram;
extern size_t ram_size;
extern bool first_boot;
sigmote_status sleep_until_interrupt(void *context);
"""


def test_the_drivers_example_compiles(root):
    example = re.search("```c\n(.*?)```", (root / "docs/hardware/tile.md").read_text(), re.S)[1]
    definitions, statements = example.rsplit("\n\n", 1)
    source = f"{definitions}{GIVEN}void example(void) {{\n{statements}}}"
    folders = [f"-I{root}/sdk/include", f"-I{root}/sdk/providers/tile/include"]
    command = ["cc", "-Wall", "-Werror", "-fsyntax-only", *folders, "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)
