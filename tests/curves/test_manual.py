"""The manual's examples compile and run."""

import subprocess

import pytest

from support.manual import example

# What the examples take as given.
GIVEN = """
#include <sigmote/ecdsa.h>
extern sigmote_entropy entropy;
extern sigmote_signature signature;
extern uint8_t digest[32], public_key[64];
extern struct element { int bus; } chip;
bool element_is_idle(struct element *), element_has_finished(struct element *);
void element_start_signing(struct element *, const uint8_t *);
size_t element_take_reply(struct element *, uint8_t *, size_t);
"""


@pytest.mark.parametrize("heading", ["Signing in C", "A secure element"])
def test_c(root, heading):
    definitions, statements = example("device/signing.md", heading, "c").rsplit("\n\n", 1)
    source = f"{GIVEN}{definitions}\nvoid example(void) {{\n{statements}}}"
    folders = [f"-I{root}/sdk/include", f"-I{root}/sdk/providers/callback/include"]
    command = ["cc", "-Wall", "-Werror", "-fsyntax-only", *folders, "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)


def test_python():
    names = {}
    exec(example("device/signing.md", "Signing in Python", "python"), names)
    assert len(names["signature"]) == 64
