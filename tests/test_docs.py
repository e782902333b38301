import re
import subprocess
import sys

import pytest

import publish

LINK = re.compile(r"\]\(([^)\s]+)\)")


def prose(page):
    return re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)


def anchors(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    headings = re.findall(r"^#+ (.*)", text, flags=re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere(root):
    broken = []
    for page in [root / "README.md", *root.glob("docs/**/*.md")]:
        for link in LINK.findall(prose(page)):
            if "://" in link:
                continue
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken


def test_the_index_lists_every_page_and_the_readme_leads_to_it(root):
    docs = root / "docs"
    listed = {link.partition("#")[0] for link in LINK.findall(prose(docs / "index.md"))}
    assert {str(page.relative_to(docs)) for page in docs.rglob("*.md")} - listed == {"index.md"}
    assert "docs/index.md" in LINK.findall(prose(root / "README.md"))


@pytest.mark.parametrize("name", ["first_reading.py", "first_reading/first_reading.c"])
def test_the_readme_shows_the_first_reading_that_the_tests_run(root, name):
    assert (root / "examples" / name).read_text() in (root / "README.md").read_text()


def test_every_page_that_the_source_names_exists(root):
    """In comments, messages and help, where no link would show that a page has moved."""
    frozen = ":!tests/released"  # Copies of an earlier version's programs, with its paths.
    command = ["git", "grep", "-IoE", r"docs/[A-Za-z0-9_/-]+\.md", "--", frozen]
    if not (root / ".git").exists():
        command[2:2] = ["--no-index", "--exclude-standard"]
    found = subprocess.check_output(command, cwd=root, text=True).splitlines()
    assert not [each for each in found if not (root / each.rpartition(":")[2]).exists()]


def test_tables_of_figures_stand_among_the_results(root):
    pages = [page for page in root.glob("docs/**/*.md") if publish.figures(page.read_text())]
    assert {page.parent.name for page in pages} == {"results"}


def test_the_references_are_those_of_the_source(root, tmp_path):
    subprocess.run([sys.executable, root / "scripts/reference.py", tmp_path], check=True)
    for name in ("c.md", "python.md"):
        kept = (root / "docs/reference" / name).read_text()
        assert kept == (tmp_path / name).read_text(), "run scripts/reference.py"


def test_every_table_of_figures_is_filled_and_fits_its_marker(root):
    for page in [root / "README.md", *root.glob("docs/**/*.md")]:
        text = page.read_text()
        assert "| ? |" not in text, page.name
        assert publish.rewrite(text, [])[0] == text, page.name


def test_results_reach_their_cells_and_no_others():
    page = (
        "| `a` | 1 |\n\n<!-- figures: {}.ours {}.speedup - {}.peer.flash s.machine -->\n"
        "| Row | | | | | |\n|---|---|---|---|---|---|\n"
        "| `a`, so called | 1 | 1 | 1 | 1 | 1 |\n| `gone` | 2 | not measured | 2 | 2 | 2 |\n"
    )
    row = {
        "name": "a",
        "ours": 12345.6,
        "peer": 3,
        "speedup": 2.0,
        "details": {"peer": {"flash": 7}},
    }
    facts = {"cpu": "C|PU", "family": 25, "model": 1, "cores": 2, "compiler": "gcc 12"}
    after, missing = publish.rewrite(page, [{"suite": "s", "machine": facts, "rows": [row]}])
    machine = "C/PU (family 25, model 1), 2 cores, gcc 12"
    assert after.splitlines()[:5] == page.splitlines()[:5]
    assert after.splitlines()[5:] == [
        f"| `a`, so called | 12,346 | 2.00 | 1 | 7 | {machine} |",
        f"| `gone` | 2 | not measured | 2 | 2 | {machine} |",
    ]
    assert missing == ["gone.ours", "gone.peer.flash"]
