"""Mechanical checks of the naming rule. Select files with `-k`, as in `-k deckproof/core/`."""

import ast
import re
from pathlib import Path

import pytest

import deckproof

REPOSITORY = Path(__file__).parent.parent
SOURCE_FILES = sorted(
    path.relative_to(REPOSITORY).as_posix()
    for directory in ("deckproof", "scripts")
    for path in (REPOSITORY / directory).rglob("*.py")
)

VERBS = frozenset(
    """
    accelerate accept add adjust adopt advance align allocate allow annotate append apply
    approximate ask assemble assert assign attach begin bind build cache calculate call cancel
    capture cast check choose clamp classify clean clear clip close coerce collapse collect combine
    compare compile complete compose compress compute configure confirm connect consume convert copy
    count create decide decode decompose decompress dedent deduplicate define delete derive describe
    deserialize detect diff differentiate discard discover dispatch distribute divide draw drop dump
    edit embed emit encode end enforce ensure enter enumerate escape estimate evaluate exclude
    execute exit expand expect explain extrapolate export extend extract fetch fill filter finalize
    find finish fit fix flatten flush fold format gather generate get group guard guess handle hash
    hide highlight ignore import include indent index infer inherit init initialize inject insert
    install integrate interpolate interpret invert iter iterate join launch limit link list load
    locate lock log look lookup make map mark mask match measure merge migrate move multiply mutate
    negate normalize notify open order override pack pad pair parse partition patch peek perturb
    pick plan plot poll pop prefix preload prepare prepend probe print process prompt propagate
    protect prune publish push quote raise rank read rebuild record recover reduce reevaluate
    refresh register reject reload remap remove rename render reorder repair repeat replace report
    require reserve reset resolve restore restrict retire retry reveal reverse rewrite rotate round
    run sample sanitize save scale scan schedule score search seed select send serialize serve set
    shift shorten show shuffle simplify simulate skip slice solve sort spawn split stack stage start
    stop store strip style submit substitute subtract suggest sum summarize suppress swap tag take
    time toggle tokenize trace track transform translate transpose trim truncate try undo unescape
    unindent unmask unpack unquote unwrap update upgrade use validate vary verify visit wait walk
    warn watch wrap write
    """.split()
)
PREDICATE_VERBS = frozenset(
    """
    accepts allows are begins belongs can closes contains continues counts covers defines depends
    differs ends equals exceeds fits follows has introduces is looks matches may mentions must needs
    omits opens overlaps precedes references requires satisfies should shows starts supports uses
    """.split()
)
CONVERTER_PREFIXES = frozenset(("as", "from", "to", "with"))
EXEMPT_NAMES = frozenset(
    (
        *deckproof.__all__,
        "main",
        # Documented in the manual.
        "calculate",
        "coverage",
    )
)
EXEMPT_DECORATORS = frozenset(("property", "cached_property", "setter", "override"))

METAPHORS = re.compile(
    r"\b(?:mend(?:s|ed|ing)?|slips?|spots?|complaints?|refusals?|excused?|gallery|likeness|lineage"
    r"|surroundings|nudges?|patience|wanted|touch up|(?:hold|holds|held|holding) back|set aside"
    r"|pass(?:ed|es) over|worth it)\b"
)
# Ordinary English in a sentence, but not the technical term in a name.
VAGUE_IDENTIFIER_WORDS = re.compile(r"\b(?:folders?|faults?|doubts?|slack)\b|^(?:most|places?)\b")
# Parameters of the documented API, which keep their names.
DOCUMENTED_IDENTIFIERS = frozenset(("folder",))


def split_identifier(identifier):
    """Return the lowercase words of a snake_case or CamelCase `identifier`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])", identifier)]


def is_valid_function_name(name, *, is_method):
    """Return whether `name` is a verb and a noun. A method's noun may be its own object."""
    if name in EXEMPT_NAMES or re.fullmatch(r"__\w+__", name):
        return True
    first, *rest = split_identifier(name) or [""]
    if first in CONVERTER_PREFIXES or "to" in rest[:-1]:
        return bool(rest)
    return first in VERBS | PREDICATE_VERBS and (bool(rest) or is_method)


def find_misnamed_functions(tree):
    """Yield the line and name of each function in `tree` that breaks the naming rule."""
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                continue
            decorators = {ast.unparse(item).rpartition(".")[2] for item in node.decorator_list}
            is_valid = is_valid_function_name(node.name, is_method=isinstance(parent, ast.ClassDef))
            if not is_valid and decorators.isdisjoint(EXEMPT_DECORATORS):
                yield f"{node.lineno}: {node.name}"


def iter_defined_identifiers(tree):
    """Yield the line and name of each function, class, parameter, variable and attribute."""
    for node in ast.walk(tree):
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.arg(arg=name)
                | ast.Name(id=name, ctx=ast.Store())
                | ast.Attribute(attr=name, ctx=ast.Store())
            ):
                yield node.lineno, name


def find_banned_words(tree):
    """Yield the line and text of each banned word in the identifiers and docstrings of `tree`."""
    documented_lines = {
        line
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and node.name in deckproof.__all__
        for line in range(node.lineno, node.body[0].lineno)
    }
    for line, name in iter_defined_identifiers(tree):
        words = " ".join(split_identifier(name))
        is_documented = name in DOCUMENTED_IDENTIFIERS and line in documented_lines
        if not is_documented and (METAPHORS.search(words) or VAGUE_IDENTIFIER_WORDS.search(words)):
            yield f"{line}: {name}"
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            prose = re.sub(r"`[^`]*`", "", ast.get_docstring(node) or "")
            for word in METAPHORS.findall(" ".join(prose.lower().split())):
                yield f"{node.body[0].lineno}: {word}"


def parse_source_file(name):
    return ast.parse((REPOSITORY / name).read_text("utf-8"))


@pytest.mark.parametrize("source_file", SOURCE_FILES)
def test_function_names_have_a_verb_and_a_noun(source_file):
    misnamed = list(find_misnamed_functions(parse_source_file(source_file)))
    assert not misnamed, f"rename, or add the verb to VERBS: {', '.join(misnamed)}"


@pytest.mark.parametrize("source_file", SOURCE_FILES)
def test_identifiers_and_docstrings_use_no_banned_words(source_file):
    banned = list(find_banned_words(parse_source_file(source_file)))
    assert not banned, f"use the technical term for: {', '.join(banned)}"


@pytest.mark.parametrize(
    ("source", "is_valid"),
    [
        ("def get_status(): ...", True),
        ("def _is_blank(): ...", True),
        ("def markdown_to_html(): ...", True),
        ("class Cache:\n def save(self): ...", True),
        ("class Cache:\n @property\n def size(self): ...", True),
        ("def status(): ...", False),
        ("def _parse(): ...", False),
        ("def row_count(): ...", False),
        ("class Cache:\n def size(self): ...", False),
    ],
)
def test_function_name_rule(source, is_valid):
    assert any(find_misnamed_functions(ast.parse(source))) != is_valid


@pytest.mark.parametrize(
    ("source", "is_valid"),
    [
        ("amended = decimal_places = 1", True),
        ('"""Fills `unmended` and `mend`."""', True),
        ("_MOST_LINKS = 1", False),
        ("class FieldSpot: ...", False),
        ("def read_deck(output_folder): ...", False),
        ('"""The error is held back."""', False),
    ],
)
def test_banned_word_rule(source, is_valid):
    assert any(find_banned_words(ast.parse(source))) != is_valid
