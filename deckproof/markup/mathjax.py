"""Validate formulas with the parser of Anki's MathJax version, in an embedded V8."""

import atexit
import json
import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import Any
lazy import resource
lazy import subprocess

lazy from py_mini_racer import MiniRacer

from deckproof.core.diagnostics import InputError, find_closest_match

SCRIPTS = ("startup.js", "core.js", "input/tex-full.js")
_PRELUDE = """
globalThis.global = globalThis;
globalThis.console = {log() {}, warn() {}, error() {}};
globalThis.MathJax = {loader: {load: [], require() {}}, startup: {ready() {}}};
"""
_ENGINE_PROBE = """
import resource, py_mini_racer
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
py_mini_racer.MiniRacer().close()
"""
_BATCH_SIZE = 500
_WHOLE_FORMULA = re.compile(r"\S(?:.*\S)?", re.S)
_UNDEFINED_MACRO = re.compile(r"Undefined control sequence (\\.*)", re.S)
# Replacements for macros from LaTeX packages that Anki lacks.
_REPLACEMENTS = {
    r"\bm": r"\boldsymbol",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\R": r"\mathbb{R}",
    r"\argmax": r"\operatorname*{arg\,max}",
    r"\argmin": r"\operatorname*{arg\,min}",
    r"\pounds": "£",
    r"\euro": r"\text{€}",
}


def get_script_directory() -> Path:
    """Return the `es5` directory of the installed MathJax."""
    package = find_spec("mathjax")
    assert package and package.submodule_search_locations
    return Path(package.submodule_search_locations[0], "static", "mathjax", "es5")


def validate_tex(formulas: Sequence[str]) -> list[tuple[str, str] | None]:
    """Return MathJax's error id and message for each of `formulas`, or None if it is valid."""
    return [
        error and tuple(error)
        for batch in batched(formulas, _BATCH_SIZE, strict=False)
        for error in _evaluate_script(f"{json.dumps(batch)}.map(validateFormula)")
    ]


def explain_error(
    tex: str, mathjax_error: tuple[str, str], macros: Sequence[str]
) -> tuple[re.Pattern[str], InputError]:
    """Return a pattern for the invalid part of `tex`, and `mathjax_error` as an `InputError`.

    The deck's `macros` are included in spelling suggestions.
    """
    error_id, message = mathjax_error
    if undefined := _UNDEFINED_MACRO.fullmatch(message):
        name = undefined[1]
        known_names = [f"\\{known}" for known in (*_get_macro_names(), *macros)]
        closest = _REPLACEMENTS.get(name) or find_closest_match(name, known_names)
        hint = f"did you mean {closest}?" if closest else "define it under `macros` in deck.yaml"
        pattern = re.compile(re.escape(name) + ("(?![A-Za-z])" if name[1:].isalpha() else ""))
        return pattern, InputError("unknown-macro", f"Anki's MathJax has no macro {name}", hint)
    symbol = re.search(r"[^\x00-\x7fα-ωΑ-Ω]", tex)
    if not error_id and symbol and validate_tex([symbol[0]])[0]:
        message = f"Anki's MathJax cannot parse {symbol[0]} in a formula"
        hint = f"write \\text{{{symbol[0]}}}"
        return re.compile(re.escape(symbol[0])), InputError("bad-tex", message, hint)
    if re.search("Brace|ExtraClose|ExtraOpen", error_id):
        hint = "pair each { with a }, and each \\left with a \\right"
    elif error_id.startswith("Double"):
        hint = "group it with braces, as in x^{a^b} or {x^a}^b"
    else:
        hint = "correct the TeX, or Anki will show it as raw text"
    return _WHOLE_FORMULA, InputError("bad-tex", f"MathJax rejects this formula: {message}", hint)


@cache
def _get_macro_names() -> list[str]:
    return [name for name in _evaluate_script("getMacroNames()") if name.isalpha()]


def _evaluate_script(expression: str) -> Any:
    return json.loads(str(_get_engine().eval(f"JSON.stringify({expression})")))


def _require_address_space() -> None:
    """Raise `InputError` if V8 would abort the process under the virtual memory limit."""
    if sys.platform == "win32":
        return
    limit_bytes, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit_bytes == resource.RLIM_INFINITY:
        return
    # The size of V8's reservation depends on its build, and an abort cannot be caught.
    command = [sys.executable, "-P", "-c", _ENGINE_PROBE]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        message = (
            "cannot check formulas: V8, which runs MathJax, does not start under the virtual"
            f" memory limit (`ulimit -v`) of {limit_bytes // 2**20:,} MiB"
        )
        hint = "run with `ulimit -v unlimited`; V8 reserves far more address space than it uses"
        raise InputError("limit", message, hint)


@cache
def _get_engine() -> MiniRacer:
    _require_address_space()
    engine = MiniRacer()
    atexit.register(engine.close)
    paths = [get_script_directory() / name for name in SCRIPTS]
    scripts = [path.read_text("utf-8") for path in (*paths, Path(__file__).with_suffix(".js"))]
    engine.eval(";\n".join([_PRELUDE, *scripts, "null"]))
    return engine
