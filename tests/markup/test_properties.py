"""Property tests of formula splitting and rendering, and the MathJax checksums."""

import hashlib
import html
import re

from hypothesis import given
from hypothesis import strategies as st

from deckproof.markup import mathjax, prose
from deckproof.markup.blocks import normalize_blocks
from deckproof.markup.fragments import split_formula
from tests.project import compile_test_card, get_fields


def generate_text(tokens, max_size=14):
    return st.lists(st.sampled_from(tokens), max_size=max_size).map("".join)


MARKDOWN_TOKENS = [
    *"a1.-+=#*_|<>&:( \t\r\xa0",
    *("1. ", "- ", "+ ", "# ", "> ", "---", "&amp;", "a|b\n-|-", *["\n", "\n\n", "word"] * 5),
]


@given(st.lists(generate_text(MARKDOWN_TOKENS, 8), min_size=30, max_size=30))
def test_plain_paragraphs_render_as_markdown_renders_them(texts):
    for text in map(normalize_blocks, texts):
        assert "".join(prose._convert_blocks(text)) == prose._get_converter().convert(text), text


TEX_TOKENS = [
    *"xy12+-=^_{}()[],'& ",
    *r"\frac \sqrt \left \right \left( \right) \text \sum".split(),
    *r"\alpha \cdot \{ \} \, \hat \boxed \% \lvert \operatorname {x} ^2 \mid \top".split(),
    *r"\\ \dots \implies \pmod \lfloor \equiv \angle \displaystyle * 1234 abcd".split(),
]
ENVIRONMENTS = st.builds(
    lambda name, before, cells, after: rf"{before}\begin{{{name}}}{cells}\end{{{name}}}{after}",
    st.sampled_from(["pmatrix", "aligned", "align*", "cases"]),
    generate_text(TEX_TOKENS, 2),
    generate_text([*TEX_TOKENS, *["&", r"\\", "x"] * 8], 6),
    generate_text(TEX_TOKENS, 2),
)


@given(st.lists(generate_text(TEX_TOKENS, 8) | ENVIRONMENTS, min_size=30, max_size=30))
def test_invalid_formula_has_invalid_fragment(formulas):
    for tex, error in zip(formulas, mathjax.validate_tex(formulas), strict=True):
        if error:
            assert any(mathjax.validate_tex(list(split_formula(tex)))), tex


def test_mathjax_matches_upstream_checksums():
    checksums = [
        hashlib.sha256((mathjax.get_script_directory() / name).read_bytes())
        for name in mathjax.SCRIPTS
    ]
    assert [checksum.hexdigest() for checksum in checksums] == [
        "84f4ec49041b12a6dadc5d1689babc80f417435cfcbd890ec712e374152bbb88",
        "44d9c29f77d89537e024d165e2c0d7e981a98d75ed53b6c236fac899ed631abb",
        "de76b151355304bde8217d8056264d9c2bec2f47acb7ffd4d142cbe14f5b0035",
    ]


MARKUP_TOKENS = [
    *"$*_`#>-|<&\\[](){}:!\n\t ",
    *("\n\n", "\n- ", "\n  - ", "\n1. ", "**", "\n|-|-|\n", "$$", "\n---\n", "\n===\n", "\n> "),
    *("<b>", "</b>", "<script>", "<p>", "</p>", "{{c1::", "}}"),
]


@given(generate_text([*MARKUP_TOKENS, *[" word "] * 8], 20), st.booleans())
def test_rendering_preserves_words_and_drops_scripts(text, is_html):
    card = compile_test_card(f"a {text} z", html=is_html)
    if not card.findings:
        back = get_fields(card)["Back"]
        assert "<script" not in back
        assert not re.search(r"[\x00-\x08\x0e-\x1f]", back)
        if not re.search("<[bp][ /]", text):
            assert html.unescape(re.sub("<[^>]*>", "", back)).count("word") == text.count("word")


@given(generate_text([*MARKUP_TOKENS, "word", "{{c2::", "::"]))
def test_valid_cloze_leaves_no_control_characters(text):
    card = compile_test_card("", f"{{{{c1::a}}}} {text}")
    assert card.findings or not re.search(r"[\x00-\x08\x0e-\x1e]", card.fields)
