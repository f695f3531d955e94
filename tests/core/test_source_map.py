import re
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from deckproof.core.source_map import SourceMappedText

SUBSTITUTIONS = [("ab", "x"), ("c", ""), ("x", "yyy"), ("yd", "z"), (" +", " ")]


@given(st.lists(st.text("abcd ", max_size=5)), st.lists(st.sampled_from(SUBSTITUTIONS), max_size=4))
def test_unedited_text_maps_to_its_source_range(fillers, substitutions):
    source = "".join(f"{filler}<{number}>" for number, filler in enumerate(fillers))
    mapped = SourceMappedText(source)
    for pattern, replacement in substitutions:
        mapped = mapped.replace_matches(
            re.compile(pattern), lambda _, replacement=replacement: replacement
        )
    for match in re.finditer(r"<\d+>", mapped.text):
        assert source[slice(*mapped.get_source_range(*match.span()))] == match[0]


def test_replacement_maps_to_the_whole_replaced_range():
    mapped = SourceMappedText("a &times; b", 10).replace_matches(
        re.compile("&times;"), lambda _: "×"
    )
    assert (mapped.text, mapped.get_source_range(2, 3)) == ("a × b", (12, 19))
    assert mapped.slice_range(2, 5).get_source_range(0, 3) == (12, 21)


@given(st.text("ae\u0301\u0323\u1100\u1161\u11a8\u212b ", max_size=12))
def test_normalize_unicode_returns_nfc(text):
    assert SourceMappedText(text).normalize_unicode().text == unicodedata.normalize("NFC", text)
