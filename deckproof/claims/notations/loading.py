"""Loads and validates notation files."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from deckproof.claims.extract.chains import parse_equation
from deckproof.claims.notations.patterns import (
    compile_pattern,
    translate_names,
    translate_phrase,
    translate_stem,
)
from deckproof.claims.notations.schema import Notation
from deckproof.claims.notations.selection import load_keywords
from deckproof.claims.notations.solver import find_inputs, strip_suffix
from deckproof.core.diagnostics import InputError
from deckproof.expr.errors import EvaluationError
from deckproof.expr.scope import make_definition


@cache
def load_built_in_notation(name: str) -> Notation:
    """Return the built-in notation `name`, with the symbols that it includes."""
    text = Path(__file__).with_name(f"{name}.toml").read_text("utf-8")
    return _merge_includes(msgspec.convert(tomllib.loads(text), Notation))


@lru_cache(maxsize=16)
def parse_notation(content: bytes) -> Notation:
    """Return the notation in `content`, a deck's own file, or raise `InputError`."""
    try:
        notation = msgspec.toml.decode(content, type=Notation)
        if unknown := set(notation.includes) - load_keywords().keys():
            raise ValueError(f"`includes` names the unknown notation `{min(unknown)}`")
        notation = _merge_includes(notation)
        validate_notation(notation)
    except (ValueError, msgspec.DecodeError, re.PatternError, EvaluationError) as error:
        hint = "docs/notations.md describes the format"
        raise InputError("bad-value", f"invalid notation file: {error}", hint) from None
    return notation


def _merge_includes(notation: Notation) -> Notation:
    for included in map(load_built_in_notation, notation.includes):
        symbols, tables = included.symbols | notation.symbols, included.tables + notation.tables
        notation = replace(notation, symbols=symbols, tables=tables)
    return notation


def validate_notation(notation: Notation) -> None:
    """Compile each pattern and formula of `notation`, and raise if one is invalid."""
    patterns = [notation.unless]
    for name, symbol in notation.symbols.items():
        if find_inputs((name,)) != {name}:
            raise ValueError(f"a formula cannot use `{name}` as the name of a symbol")
        patterns.append(translate_names(symbol.names).regex.pattern)
        for phrase in symbol.phrases:
            if not translate_phrase(phrase).regex.groups:
                raise ValueError(f"the phrase `{phrase}` of `{name}` has no @")
        patterns += (translate_stem(stem).regex.pattern for stem in " ".join(symbol.cues).split())
        patterns.append(symbol.unless)
        for formula in symbol.formulas:
            patterns += formula.when, formula.unless
            inputs = {*map(strip_suffix, find_inputs(formula.all_forms))}
            if unknown := inputs - notation.symbols.keys():
                raise ValueError(f"`{name}` is defined with the unknown symbol `{min(unknown)}`")
    for layout in notation.tables:
        patterns += *layout.columns.values(), *layout.rows.values()
        find_inputs((*layout.equations.values(),))
    for equation in notation.equations:
        make_definition(*parse_equation(equation))
    for pattern in patterns:
        compile_pattern(pattern)
