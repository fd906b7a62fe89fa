"""Makes a site of pages that are written to be read in the repository too."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[2]
# The pages outside docs/, and their names in the site.
TOP_PAGES = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
    "CHANGELOG.md": "CHANGELOG.md",
}
RELATIVE_LINK = re.compile(r"\[([^][]+)\]\(([\w./-]+)(#[\w.-]+)?\)")
CODE_IN_A_LINE = re.compile(r"`[^`]+`")
TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)


def on_files(files, config):
    for name, site_name in TOP_PAGES.items():
        text = (ROOT / name).read_text(encoding="utf-8")
        files.append(File.generated(config, site_name, content=text))
    return files


def _site_link(link, folder):
    """A link to source code becomes its path. A broken link stays, for MkDocs to report."""
    text, target, anchor = link.groups("")
    path = posixpath.normpath(posixpath.join(folder, target))
    if path in TOP_PAGES or path.startswith("docs/"):
        return f"[{text}]({TOP_PAGES.get(path, path.removeprefix('docs/'))}{anchor})"
    if not (ROOT / path).exists():
        return link[0]
    return f"`{path}`" if path.endswith(text.strip("`")) else f"{text} (`{path}`)"


def _unescape_bars(row):
    """GitHub needs a backslash before a bar in a table's code, which MkDocs would show."""
    return CODE_IN_A_LINE.sub(lambda code: code[0].replace(r"\|", "|"), row[0])


def on_page_markdown(markdown, page, **_):
    folder = "" if page.file.src_uri in TOP_PAGES.values() else "docs"
    markdown = RELATIVE_LINK.sub(lambda link: _site_link(link, folder), markdown)
    return TABLE_ROW.sub(_unescape_bars, markdown)
