import re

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


def test_the_readme_lists_every_page(root):
    listed = {link.partition("#")[0] for link in LINK.findall(prose(root / "README.md"))}
    assert not {f"docs/{page.name}" for page in root.glob("docs/*.md")} - listed
