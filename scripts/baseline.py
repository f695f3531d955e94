"""The benchmark baseline: build a package with genanki and Python-Markdown, without checks.

python scripts/baseline.py DECK.json OUT.apkg
"""

import html
import json
import re
import sys
from pathlib import Path

import genanki
import markdown

MATH = re.compile(r"\$\$(.+?)\$\$|\$(.+?)\$", re.S)
converter = markdown.Markdown(extensions=["nl2br", "tables"])


def render_field(text: str) -> str:
    """Return the HTML for the Markdown `text`, with its formulas in MathJax delimiters."""
    formulas = []

    def replace_formula(match: re.Match[str]) -> str:
        formulas.append(rf"\[{match[1]}\]" if match[1] else rf"\({match[2]}\)")
        return f"MATH{len(formulas) - 1}X"

    markup = converter.reset().convert(MATH.sub(replace_formula, text))
    return re.sub(r"MATH(\d+)X", lambda match: html.escape(formulas[int(match[1])]), markup)


def main(deck_path: str, package_path: str) -> None:
    """Write the cards of the JSON deck at `deck_path` as a package at `package_path`."""
    data = json.loads(Path(deck_path).read_text("utf-8"))
    deck = genanki.Deck(1, data["deckName"])
    for card in data["cards"]:
        fields = [render_field(card["front"]), render_field(card["back"])]
        tags = [card["tag"].replace(" ", "_")]
        deck.add_note(genanki.Note(genanki.BASIC_MODEL, fields, tags=tags))
    genanki.Package(deck).write_to_file(package_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
