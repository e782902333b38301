import subprocess
import sys


def test_the_generated_classes_are_current(root, tmp_path):
    def texts(folder):
        return {path.relative_to(folder): path.read_text() for path in folder.rglob("*_pb2.py")}

    subprocess.run([sys.executable, root / "scripts/protos.py", tmp_path], check=True)
    assert texts(tmp_path)
    assert texts(tmp_path) == texts(root / "src"), "run `python scripts/protos.py`"
