import runpy


def test_the_generated_files_are_current(root):
    generated = runpy.run_path(str(root / "scripts/tile_registers.py"))["generated"]()
    stale = [path.name for path, text in generated.items() if path.read_text() != text]
    assert len(generated) == 6 and not stale, "run `python scripts/tile_registers.py`"
