"""Rendering and validation of a single field."""

import pytest

from deckproof.core.model import Settings
from tests.project import compile_test_card, get_codes, get_fields

EXPECTED_HTML = {
    r"$\hat{a}_{1} + \hat{b}_{2}$": r"\(\hat{a}_{1} + \hat{b}_{2}\)",
    r"$a*b*c$ and $[g](y)$ and $\{n\} \# 9\%$": r"\(a*b*c\) and \([g](y)\) and \(\{n\} \# 9\%\)",
    r"$\begin{matrix}a & b\\c & d\end{matrix}$": r"\(\begin{matrix}a &amp; b\\c &amp; d\end{matrix}\)",
    "$a<b$ or $c>d$": r"\(a&lt;b\) or \(c&gt;d\)",
    r"\(n^3\) \[n^3\] [$]n^3[/$]": r"\(n^3\) \[n^3\] \(n^3\)",
    "$$\na\n\n- b\n$$": "\\[\na\n\n- b\n\\]",
    "See\n$$a$$\nthere": r"See\[a\]there",
    r"\begin{align}a&=b\end{align}": r"\[\begin{align}a&amp;=b\end{align}\]",
    "Soup is $7 and bread $2.": "Soup is $7 and bread $2.",
    r"Owe \$9.": "Owe $9.",
    "$2 + $3 = $5": "$2 + $3 = $5",
    "From $5-$10, or 5$ to 6$": "From $5-$10, or 5$ to 6$",
    "It is $5 if $x$ holds": r"It is $5 if \(x\) holds",
    "Set $HOME and $PATH": "Set $HOME and $PATH",
    r"$c = \$4$": r"\(c = \$4\)",
    r"$3$–$4$ $=y$ $70$–$75\%$": r"\(3\)–\(4\) \(=y\) \(70\)–\(75\%\)",
    "$μ = [4, 1]$ , $ a + b $": r"\(μ = [4, 1]\) , \( a + b \)",
    "($x$).": r'<span class="tie">(\(x\)).</span>',
    "$0.2 = 20%$": r"\(0.2 = 20\%\)",
    r"$\text{20\% a\_b, 5%}$": r"\(\text{20% a_b, 5%}\)",
    "`cp $X $Y`": "<code>cp $X $Y</code>",
    "```\ncp $X $Y\n```": "<pre><code>cp $X $Y</code></pre>",
    "up\ndown": "up<br>down",
    "Do:\n- cut\n- fold\nThen post.": "<p>Do:</p><ul><li>cut</li><li>fold</li></ul><p>Then post.</p>",
    "- tree\n  - oak\n- bush": "<ul><li>tree<ul><li>oak</li></ul></li><li>bush</li></ul>",
    "5. e\n6. f": '<ol start="5"><li>e</li><li>f</li></ol>',
    "1. run\n   ```\n   a\n     b\n   ```\n2. go": "<ol><li>run<pre><code>a\n  b</code></pre></li>"
    "<li>go</li></ol>",
    "#2 seed, 5 * 6 * 7, 5*6*7, my_long_name": "#2 seed, 5 * 6 * 7, 5*6*7, my_long_name",
    "**bold $x$** and *slanted* and _this_": r"<strong>bold \(x\)</strong> and <em>slanted</em>"
    " and <em>this</em>",
    "~~old~~ ~5, $HOME/$USER": "<del>old</del> ~5, $HOME/$USER",
    ">5 is many": "&gt;5 is many",
    "Thus:\n|a|b|\n|-|-|\n|$|s|$|1|2|": "<p>Thus:</p><table><thead><tr><th>a</th><th>b</th><th></th>"
    r"</tr></thead><tbody><tr><td>\(|s|\)</td><td>1</td><td>2</td></tr></tbody></table>",
    "A Set<Key> or Vec<b>, a<b and c>d": "A Set&lt;Key&gt; or Vec&lt;b&gt;, a&lt;b and c&gt;d",
    "<script>go()</script>": "&lt;script&gt;go()&lt;/script&gt;",
    "<img src=a onerror=go()>": "&lt;img src=a onerror=go()&gt;",
    '<a href="javascript:go()">x</a>': "<a>x</a>",
    "CO<sub>2</sub> <ruby>川<rt>かわ</rt></ruby> a<br>b": "CO<sub>2</sub> <ruby>川<rt>かわ</rt></ruby>"
    " a<br>b",
    "[docs](https://example.org/a_b) E[X](1+i)": '<a href="https://example.org/a_b">docs</a> E[X](1+i)',
    "`[anki:tts] [[type:Front]] [latex] [sound:a.mp3]`": "<code>&#91;anki:tts] &#91;[type:Front]]"
    " &#91;latex] &#91;sound:a.mp3]</code>",
    r"1\) Planning, then 2\) x = 1, b\) done": "1) Planning, then 2) x = 1, b) done",
    r"As printed \[sic] and \(roughly)": "As printed [sic] and (roughly)",
    r"Item [2\]": "Item [2]",
    r"\\(a\_1 \le b\\) and \\( \\alpha \\)": r"\(a _1 \le b\) and \(  \alpha \)",
    r"\\[\begin{matrix} a \\[2pt] b \end{matrix}\\]": r"\[\begin{matrix} a \\[2pt] b \end{matrix}\]",
    r"\\[\\begin{matrix} a \\\\ b \\end{matrix}\\]": r"\[ \begin{matrix} a   \\ b  \end{matrix}\]",
    r"C:\\(old)": r"C:<span>\</span>(old)",
    "> [!note] Oceans\n> Five": "<blockquote><p><strong>Oceans</strong><br>Five</p></blockquote>",
    "> [!TIP]-\n> `[!x]`": "<blockquote><p><strong>Tip</strong><br><code>[!x]</code></p></blockquote>",
    "2**n**2": "2**n**2",
    "R&D &times; 2 &lt; 3": "R&amp;D × 2 &lt; 3",
}


@pytest.mark.parametrize(("text", "html"), EXPECTED_HTML.items())
def test_field_renders_to_expected_html(text, html):
    card = compile_test_card(text)
    assert (get_fields(card)["Back"], get_codes(card)) == (html, [])


def test_code_is_highlighted():
    card = compile_test_card("```python\ndef f(): 0\n```")
    assert '<span class="k">def</span>' in get_fields(card)["Back"]


@pytest.mark.parametrize(
    ("text", "code", "error_text", "hint"),
    [
        (r"Take $\frac{3}{4} of them", "unclosed-math", "$", "end the formula"),
        (r"Take $\frac{3}{4} of $x$", "unclosed-math", "$", "end the formula"),
        (r"Take \(x of them", "unclosed-math", "\\(", "end the formula"),
        (r"Take \(f(x) of them", "unclosed-math", "\\(", "end the formula"),
        (r"Take x^2\) of them", "unclosed-math", "\\)", "start the formula"),
        (r"So \\(1+\frca{3}{4}\\)", "unknown-macro", r"\frca", r"did you mean \frac?"),
        (r"So $1+\frca{3}{4}$", "unknown-macro", r"\frca", r"did you mean \frac?"),
        (r"$\bm{x}$", "unknown-macro", r"\bm", r"\boldsymbol"),
        ("So $y^2^3$", "bad-tex", "y", "braces"),
        (r"So $\frac{3}{4$", "bad-tex", r"\frac", "pair each"),
        ("$5 €$", "bad-tex", "€", r"\text{€}"),
        (r"$\text{a \textbf{b}}$", "tex-in-text", r"\textbf", "close the"),
        (r"$\newcommand{\a}{b}$", "tex-state", r"\new", "deck.yaml"),
        ("On the back: {{c1::x}}", "inert-marker", "{{", "on the front"),
        (r"$x \label{a}$", "tex-state", r"\label", r"\tag"),
        (r"$\href{javascript:go()}{x}$", "tex-html", r"\href", "Markdown link"),
        ("```\nnever closed", "unclosed-code", "`", "end it"),
        pytest.param("$" + "x" * 10_001 + "$", "limit", "x", "split", id="long"),
    ],
)
def test_invalid_field_reports_code_offset_and_hint(text, code, error_text, hint):
    (diagnostic,) = compile_test_card(text).findings
    assert (diagnostic.code, diagnostic.span.start) == (code, text.index(error_text))
    assert hint in diagnostic.hint


MACRO_SETTINGS = Settings(
    macros={"R": r"\mathbb{R}", "half": r"\frac{#1}{2}", "loop": r"\loop\loop"}
)


def test_macros_are_expanded_for_anki_and_for_claims():
    card = compile_test_card(r"$\R$ $\half{\half 8}=3$", settings=MACRO_SETTINGS)
    assert get_fields(card)["Back"] == r"\(\mathbb{R}\) \(\frac{\frac{8}{2}}{2}=3\)"
    assert [(item.code, item.span.start) for item in card.findings] == [("wrong-number", 21)]


def test_recursive_macro_and_missing_argument_are_errors():
    card = compile_test_card(r"$\loop$ $\half$", settings=MACRO_SETTINGS)
    assert get_codes(card) == ["macro-loop", "bad-tex"]


def test_html_field_keeps_safe_styles_and_drops_scripts():
    text = '<div style="color: red; position: fixed" onclick="go()">*a* \\(x&lt;1<br>\\) $b$</div>'
    html = get_fields(compile_test_card(text, html=True))["Back"]
    assert html == r'<div style="color:red">*a* \(x&lt;1 \) $b$</div>'


@pytest.mark.parametrize("text", [r"\\(3/2 = 1.6\\)", "\\\\[\n3/2 = 1.6\n\\\\]"])
def test_formula_with_doubled_delimiters_is_checked(text):
    (diagnostic,) = compile_test_card(text).findings
    assert (diagnostic.code, diagnostic.span.start) == ("wrong-number", text.index("1.6"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"v = \frac{s}{t} = \sqrt{2}", ["inert-marker"]),
        (r"\sum_i x", ["inert-marker"]),
        (r"$\frac{s}{t}$ is `\frac{s}{t}`", []),
        (r"C:\Users\my_name", []),
    ],
)
def test_tex_outside_math_gets_a_warning(project, text, expected):
    assert get_codes(project.write_cards(("Q", text)).check()) == expected
