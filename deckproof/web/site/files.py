"""Assembles the files of the site."""

import hashlib
from collections.abc import Mapping, Sequence
from string import Template

from deckproof.compiler.compiled import CompiledCard
from deckproof.markup.mathjax import get_script_directory
from deckproof.release.build_plan import BuildPlan
from deckproof.web import page
from deckproof.web.cards.renderer import CardRenderer
from deckproof.web.escaping import render_html
from deckproof.web.site import data
from deckproof.web.site.home import Download, render_home

_ASSET_NAMES = ("page.css", "data.js", "browse.js", "practice.js", "app.js")
_MATHJAX_PATH = "mathjax/tex-chtml-full.js"


def build_site_files(
    plan: BuildPlan, notes: Sequence[CompiledCard], download: Download, media: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Return the site for the latest release of `plan`, by relative path, with index.html last.

    `notes` are its compiled cards, and `media` has their media files and figures by name.
    """
    name = plan.lock.header.name
    renderer = CardRenderer.from_deck(name, plan.deck)
    cards = data.collect_cards(plan, notes, renderer)
    site_media = data.SiteMedia(media, frozenset(plan.lock.figures))
    scripts = data.serialize_cards(cards, renderer.styles, site_media)
    # A browser's cache must not combine the cards of two releases.
    data_directory = f"data-{hashlib.sha256(b''.join(scripts.values())).hexdigest()[:12]}"
    fonts = page.read_math_fonts()
    font_paths = {font_name: f"mathjax/{font_name}" for font_name in fonts}
    title = name.replace("::", " › ")
    body = Template(page.read_asset("site/page.html")).substitute(
        title=render_html(t"{title}"), home=render_home(title, plan, cards, download)
    )
    config = {
        "dataDirectory": data_directory,
        "chunkSize": data.CHUNK_SIZE,
        "mathJaxUrl": _MATHJAX_PATH,
    }
    asset_names = [f"site/{asset_name}" for asset_name in _ASSET_NAMES]
    index = page.render_page(title, body, asset_names, page.dump_json(config), font_paths)
    return {
        **{f"{data_directory}/{file_name}": script for file_name, script in scripts.items()},
        **site_media.files,
        **{font_paths[font_name]: font for font_name, font in fonts.items()},
        _MATHJAX_PATH: page.read_mathjax_script().encode(),
        "mathjax/LICENSE": (get_script_directory().parent / "LICENSE").read_bytes(),
        download.file_name: download.content,
        "index.html": index.encode(),
    }
