"""The manual's examples compile and run."""

import subprocess

import pytest

from support.manual import example

# What the examples take as given.
GIVEN = """
#include <sigmote.h>
extern sigmote_entropy entropy;
extern sigmote_signature signature;
extern uint8_t digest[32], public_key[64];
extern uint8_t secret[32];
extern sigmote_software_key key;
extern sigmote_device device;
extern sigmote_endpoint node;
extern sigmote_device_config config;
void do_other_work_until(uint64_t), load_cache(sigmote_key_cache *), store_cache(const void *);
extern struct element { int bus; } chip;
bool element_is_idle(struct element *), element_has_finished(struct element *);
void element_start_signing(struct element *, const uint8_t *);
size_t element_take_reply(struct element *, uint8_t *, size_t);
"""
HEADINGS = ["Signing in C", "A secure element"]
HEADINGS += ["Short steps on a slow core", "Waking without deriving the public key"]


@pytest.mark.parametrize("heading", HEADINGS)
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
