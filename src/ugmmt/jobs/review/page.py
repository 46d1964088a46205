"""Pages that carry their own styles and scripts, and may run nothing else."""

import base64
import hashlib
import html
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

ASSETS = Path(__file__).parent / "assets"


def build_page(
    template: Path,
    *,
    styles: Sequence[Path],
    scripts: Sequence[Path],
    values: Mapping[str, str],
    connect: str = "'none'",
) -> str:
    """Fill in a template's `$head` and `$name`s. The scripts are joined into one module."""
    style = "\n".join(path.read_text("utf-8") for path in (ASSETS / "base.css", *styles))
    script = "\n".join(path.read_text("utf-8") for path in (ASSETS / "dom.js", *scripts))
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        f"img-src data: blob:; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    head = (
        '<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
        f"<style>{style}</style>\n"
        f'<script type="module">{script}</script>'
    )
    escaped = {name: html.escape(value) for name, value in values.items()}
    return Template(template.read_text("utf-8")).substitute(escaped, head=head)


def _digest(inlined: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inlined.encode()).digest()).decode()}'"
