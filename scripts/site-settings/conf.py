"""Sphinx's settings. The site has the pages of the README's tables, in their order."""

import re
import sys
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import texwarp

project, release = "texwarp", texwarp.__version__
root_doc = "README"
include_patterns = ["*.md", "docs/**.md"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4
default_role = "code"
highlight_language = "none"
autodoc_default_options = {"members": True, "undoc-members": True, "special-members": "__call__"}
autodoc_member_order = "bysource"
# Spelt out, the names of all kernels would bury each signature.
autodoc_typehints = "none"
napoleon_use_ivar = True
html_theme = "furo"
html_show_copyright = html_copy_source = False

# Only signatures and docstrings are read, so PyTorch need not be installed.
sys.modules["torch"] = MagicMock(Tensor=type("Tensor", (), {}))
sys.modules["texwarp.torch._operators"] = MagicMock()

ROOT = Path(__file__).resolve().parents[2]
MODULES = ["", ".io", ".torch", ".ndimage", ".cv", ".sitk", ".dask"]


def directive(name: str, *lines: str) -> str:
    return "\n".join(["", f"```{{{name}}}", *lines, "```", ""])


def add_what_is_generated(app: Any, page: str, source: list[str]) -> None:
    if page == "README":
        listed = re.findall(r"\]\(([\w/-]+)\.md\)", source[0].partition("## Documentation")[2])
        formats = sorted(f"docs/formats/{path.stem}" for path in ROOT.glob("docs/formats/*.md"))
        source[0] += directive("toctree", ":hidden:", "", *listed, *formats)
    elif page == "docs/reference":
        source[0] += (
            '\n## C++ and C\n\n<a href="../cpp/namespacetexwarp.html">C++</a> and '
            '<a href="../cpp/texwarp_8h.html">C</a> have pages of their own.\n'
        )
        for name in MODULES:
            source[0] += f"\n## texwarp{name}\n"
            source[0] += directive("eval-rst", f".. automodule:: texwarp{name}")


def setup(app: Any) -> None:
    app.connect("source-read", add_what_is_generated)
