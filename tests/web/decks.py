"""Decks and page helpers that the browser tests share."""

import json

from deckproof.commands.preview import write_preview

VARIED_SUM = {
    "vary": {"a": [11, 22, 33, 44]},
    "front": r"What is \val{a} plus one?",
    "back": r"$\val{a}+1=\val{a+1}$",
}
CARDS_BY_STATUS = {
    "proved": {"front": "Find the sum of 5 and 7.", "back": "12", "checks": {"12": "5+7"}},
    "consistent": {"front": "What do 3 pens cost at 4 each?", "back": r"$3\times 4=12$"},
    "unproved": {"front": "How many legs do 3 dogs have?", "back": "12"},
}
# Each of these would set `window.hacked`, leave the page or restyle it, if it took effect.
ACTIVE_HTML = (
    '<script>hacked = 1</script><img src="https://elsewhere.test/x" onerror="hacked = 2">'
    '<meta http-equiv="refresh" content="0;url=https://elsewhere.test">'
    '<iframe srcdoc="<script>parent.hacked = 3</script>"></iframe>'
    '<a href="javascript:hacked = 4">link</a><form><input name="remove"></form>'
    '<img name="querySelectorAll"><i id="dp-search"></i>'
    "<style>} header, :root > body { display: none }</style>"
)


def generate_cards(count):
    return [(f"Question {number}?", f"${number}+1={number + 1}$") for number in range(count)]


def write_note_type(project, front, back="{{FrontSide}}<hr>{{Meaning}}", css="", **options):
    """Define the note type `Word`, whose fields are raw HTML as in an adopted deck."""
    definition = {"fields": ["Word", "Meaning"], "html": True} | options
    project.write_file("source/_types/Word/type.yaml", json.dumps(definition))
    for name, text in (("front.html", front), ("back.html", back), ("style.css", css)):
        project.write_file(f"source/_types/Word/{name}", text)


def create_word(word, meaning):
    return {"type": "Word", "fields": {"Word": word, "Meaning": meaning}}


def create_svg(width):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="9"></svg>'


def open_preview(project, page, *cards):
    """Write `cards`, if any are given, and open the deck's preview in `page`."""
    if cards:
        project.write_cards(*cards)
    page.goto(write_preview(project.root).written[0].as_uri())
    page.wait_for_selector(".dp-row")
    return page
