"""Assembles an HTML page that can show cards, with its styles and scripts inlined."""

import base64
import hashlib
import html
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deckproof.markup import mathjax
from deckproof.markup.plain_text import TEX_SYMBOLS
from deckproof.web.media import to_data_url

_SHARED_ASSETS = ("page.css", "page.js", "cards/renderer.js", "cards/search.js")
# What a user can type to find a symbol.
_SYMBOL_NAMES = {
    symbol: name
    for name, symbol in TEX_SYMBOLS.items()
    if symbol.islower() and not name.startswith("var")
} | {"√": "sqrt", "∑": "sum", "∫": "int", "∞": "infty"}


def render_page(
    title: str,
    body: str,
    asset_names: Sequence[str],
    data_json: str,
    font_urls: Mapping[str, str] | None = None,
) -> str:
    """Return a page with the HTML `body`, and with the styles and scripts `asset_names`.

    The scripts see `data_json` as `PAGE_DATA`. Without `font_urls`, MathJax and its fonts are
    embedded; with them, the scripts must load MathJax.
    """
    libraries = []
    if font_urls is None:
        font_urls = {name: to_data_url(name, data) for name, data in read_math_fonts().items()}
        libraries.append(read_mathjax_script().replace("<!--", "\\x3C!--"))
    constants = {
        "FONT_URLS": font_urls,
        "SYMBOL_NAMES": _SYMBOL_NAMES,
        "REVIEWER_CSS": read_asset("cards/reviewer.css"),
    }
    declarations = [f"const {name} = {dump_json(value)};" for name, value in constants.items()]
    names = (*_SHARED_ASSETS, *asset_names)
    css = "".join(read_asset(name) for name in names if name.endswith(".css"))
    script = "\n".join(read_asset(name) for name in names if name.endswith(".js"))
    data = 'const PAGE_DATA = JSON.parse(document.getElementById("dp-data").textContent);'
    scripts = ["\n".join([*declarations, data]), script, *libraries]
    return f"""\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_build_policy(scripts)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{html.escape(title)}</title>
<style>{css}</style>
<body class="dp-page">
{body}
<script type="application/json" id="dp-data">{data_json}</script>
{"".join(f"<script>{script}</script>\n" for script in scripts)}"""


def dump_json(value: Any) -> str:
    """Return `value` as JSON that cannot end or extend a `<script>` element that contains it."""
    text = json.dumps(value, separators=(",", ":"))
    return text.replace("</", "<\\/").replace("<!", "<\\u0021")


def read_asset(name: str) -> str:
    """Return the text of the file `name`, which is relative to this package."""
    return (Path(__file__).parent / name).read_text("utf-8")


def read_mathjax_script() -> str:
    """Return the MathJax bundle that Anki uses."""
    return (mathjax.get_script_directory() / "tex-chtml-full.js").read_text("utf-8")


def read_math_fonts() -> dict[str, bytes]:
    """Return the content of each of MathJax's fonts, by file name."""
    paths = mathjax.get_script_directory().glob("output/chtml/fonts/woff-v2/*.woff")
    return {path.name: path.read_bytes() for path in sorted(paths)}


def _build_policy(scripts: Sequence[str]) -> str:
    """Return a policy that runs only `scripts` and those that they load, and no other origin."""
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()) for script in scripts)
    hashes = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return (
        "default-src 'self' data:; style-src 'unsafe-inline'; frame-src 'none'; object-src 'none';"
        f" base-uri 'none'; form-action 'none'; script-src 'strict-dynamic' {hashes}"
    )
