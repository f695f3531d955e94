"""A diagnostic's range covers exactly the erroneous text, whatever precedes it in the file."""

import csv
import io
import json
import tempfile
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import deckproof
from deckproof.cli import terminal

# Lookalikes of the erroneous text, and text that the formats escape, fold or drop.
NOISE = [
    *["0.52", "'0.52'", '"0.52"', "é", "e\u0301\u0323", "한", "😀", "a, b; c: d", "# 0.52", "it's"],
    *["&amp;", r"\$", "`0.52`", r"$\alpha$", "<b>0.52</b>", "<!-- 0.52 -->", "a  b", "x" * 30],
    *["\n", "\n\n", "  \n"],
]
ERRORS = {
    "So $1/4=0.52$": "0.52",
    "So 1/4 = **0.52**": "0.52",
    "So 1 &divide; 4 = 0.5&#50;": "0.5&#50;",
    r"$2 + \frca{1}{2}$": r"\frca",
    "![a 0.52](gone.png)": "![a 0.52](gone.png)",
    r"$\text{a \textbf{b}}$": r"\textbf",
}
noisy_errors = st.tuples(
    st.lists(st.sampled_from(NOISE), max_size=8), st.sampled_from(sorted(ERRORS))
)


def make_table_renderer(separator, header):
    def render_source(back):
        text = io.StringIO(header)
        text.seek(len(header))
        csv.writer(text, delimiter=separator, lineterminator="\n").writerow(['Say "0.52"', back])
        return text.getvalue()

    return render_source


def make_yaml_renderer(style, properties=""):
    def render_source(back):
        dumped = yaml.dump(
            {"back": back}, default_style=style, width=25, allow_unicode=style != '"'
        )
        key, _, scalar = dumped.partition(": ")
        if scalar[0] in "|>":
            scalar = scalar.replace("\n", " # 0.52\n", 1)
        return f"front: Q  # 0.52\n{key}: {properties}{scalar}"

    return render_source


def insert_comments(text):
    return text.replace("\n\n", "\n<!-- 0.52 \\frca -->\n\n")


FORMATS = {
    "ascii.json": lambda back: json.dumps([{"front": "0.52", "back": back}], indent=1),
    "raw.jsonl": lambda back: json.dumps({"q": "0.52", "a": back}, ensure_ascii=False),
    "plain.yaml": make_yaml_renderer(None),
    "single.yaml": make_yaml_renderer("'", "&a052 # 0.52\n  "),
    "double.yaml": make_yaml_renderer('"'),
    "literal.yaml": make_yaml_renderer("|"),
    "folded.yaml": make_yaml_renderer(">"),
    "comma.csv": make_table_renderer(",", "front,back\n"),
    "semicolon.csv": make_table_renderer(";", "Title 0.52\nfront;back\n"),
    "export.txt": make_table_renderer("|", "#separator:pipe\n#html:false\n"),
    "further.txt": lambda back: make_table_renderer(
        "|", '#separator:pipe\n#html:false\nQ|A|"0.52"|'
    )(back),
    "blocks.md": lambda back: f"Q: 0.52\n<!-- id: '0.52' -->\nA: {insert_comments(back)}",
    "cloze.md": lambda back: f"C: [0.52] and [b] {insert_comments(back)}",
    "headings.md": lambda back: f"# T\n\n## 0.52\n{insert_comments(back)}",
    "sheet.md": lambda back: (
        "T\n\nExercise 1\nQ\n\n> [!solution]\n> [[Page 0.52|a]] " + back.replace("\n", "\n> ")
    ),
    "details.md": lambda back: (
        f"T\n\nExercise 1\nQ\n\n<details><summary>Solution</summary>\n0.52 </details> {back}"
    ),
}


def slice_location(text, location):
    lines = text.split("\n")[location.line - 1 : location.end_line]
    lines[-1] = lines[-1][: location.end_column - 1]
    return "\n".join(lines)[location.column - 1 :]


def decode_fragment(fragment, name, source):
    """Return `fragment` of `source` with the escapes and line folding of file `name` decoded."""
    if name.endswith(".yaml") and source.rstrip().endswith('"'):
        return yaml.safe_load(f'"{fragment}"')
    return json.loads(f'"{fragment}"') if ".json" in name else " ".join(fragment.split())


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=40)
@given(text=noisy_errors)
def test_the_range_covers_the_erroneous_text(name, text):
    noise, error = text
    # These exports are literal text, except for their formulas.
    assume("$" in error or name not in ("export.txt", "further.txt"))
    source = FORMATS[name](f"Start {' '.join(noise)} then. {error} end".replace("\n #", "\n a #"))
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, name).write_text(source, "utf-8", newline="\r\n")
        (diagnostic,) = deckproof.check(Path(directory, name)).diagnostics
    fragment = slice_location(source, diagnostic.location)
    assert decode_fragment(fragment, name, source) == ERRORS[error]
    # A range that matched the noise would start before the word "then".
    assert "then" in slice_location(source, replace(diagnostic.location, line=1, column=1))


@pytest.mark.parametrize(
    ("name", "text", "expected_texts"),
    [
        ("d.json", '[{"fornt": "a", "back": "b", "back": "c"}]', ['"fornt"', '"back"']),
        ("d.json", r'[{"front": "a", "back": "$\theta$ 1+1=3"}]', [r"\theta", "3"]),
        ("d.yaml", "- {front: a, back: It is 5, checks: {six: 6, '5': y + 1}}", ["six", "y + 1"]),
        ("d.csv", 'front,back,checks\na,It is 5,"{""5"": y + 1}"', ["y + 1"]),
        ("d.csv", "front,back,revrse\na,b,yes", ["revrse"]),
        ("d.tsv", 'front\tback\n"a" b\t"So" 1+1=3', ["3"]),
        ("d.md", "Lost\nwords\n\nQ: a\nA: $x\n+\\frac{1}$", ["Lost\nwords", "x\n+\\frac{1}"]),
        ("d.md", "Q: {{c1::a}} `{{c2::b`", ["{{c2::"]),
        ("d.md", unicodedata.normalize("NFD", "Q: é\nA: é 1+1=3 é"), ["3"]),
    ],
)
def test_ranges_of_keys_cells_and_syntax(project, name, text, expected_texts):
    diagnostics = deckproof.check(project.write_file(name, text)).diagnostics
    assert [
        slice_location(text, diagnostic.location) for diagnostic in diagnostics
    ] == expected_texts


def test_a_claim_location_covers_the_whole_claim(project):
    text = '[{"front": "Q", "back": "Then $\\\\frac{1}{4}$ = 0.25 (25%)"}]'
    claims = deckproof.check(project.write_file("d.json", text)).claims
    assert [slice_location(text, claim.location) for claim in claims] == [
        "\\\\frac{1}{4}$ = 0.25",
        "0.25 (25%",
    ]


def test_the_terminal_underlines_the_whole_range(project):
    (diagnostic,) = deckproof.check(
        project.write_file("d.md", "Q: a\nA: 漢 $$1+1=1\n  +2$$ b")
    ).diagnostics
    assert terminal.format_diagnostic(diagnostic).splitlines()[1:5] == [
        " 2 | A: 漢 $$1+1=1",
        "   |             ^",
        " 3 | +2$$ b",
        "   | ^^",
    ]
