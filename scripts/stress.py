"""Check inputs just over each limit, and worst cases within them, with memory and time capped.

    python scripts/stress.py [TEXT ...]    # only the cases whose label contains a TEXT

Each case must produce a report rather than a traceback. Requires Linux or macOS.
"""

import io
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from compression import zstd
from pathlib import Path

from openpyxl import Workbook

from deckproof.core import limits
from deckproof.expr.values import MAX_CELL_COUNT

MEMORY_LIMIT_BYTES = 2048 * limits.MB
# The limit is on CPU time, which other processes do not affect. The timeout catches a deadlock.
CPU_LIMIT_SECONDS, TIMEOUT_SECONDS = 20, 120
# Each fragment is repeated to fill a field, to expose superlinear parsing.
FRAGMENTS = (
    *"$ $$ \\( \\[ ` * _ [ ![ < <b> <!-- {{c1:: | & 1 1, 1+ 1= ( x= 0.5%".split(),
    *(
        "*a ",
        "**a* ",
        "$1=2$ ",
        "$x=1$ ",
        "1+1=2 (0.5) ",
        "> ",
        "- ",
        "\n -",
        "```a\n",
        " ",
        "[a](",
    ),
    *("\\begin{a}", "${{{{{{{{$", "eigenvalues 1, ", "1 a + ", "1 000 ", "$1/2=0.5$ 0.51 "),
)
# The content of each file, by name: text, bytes, or the size of a sparse file.
# The first file is the one that is checked.
type Files = dict[str, str | bytes | int]


def _make_deck(back: str, **keys: object) -> Files:
    return {"d.json": json.dumps([{"front": "Q", "back": back} | keys])}


def _make_oversized_package(member_name: str, compress: Callable[[bytes], bytes]) -> Files:
    """Return a package whose member `member_name` unpacks to more than the limit."""
    buffer, chunk = io.BytesIO(), compress(bytes(limits.MB))
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open(member_name, "w") as member,
    ):
        for _ in range(limits.MAX_UNPACKED_BYTES // limits.MB + 1):
            member.write(chunk)
    return {"d.apkg": buffer.getvalue()}


def _make_workbook(rows_xml: str) -> Files:
    Workbook().save(template := io.BytesIO())
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{namespace}"><sheetData>{rows_xml}</sheetData></worksheet>'
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(template) as old,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, sheet if "sheet1" in name else old.read(name))
    return {"d.xlsx": buffer.getvalue()}


def _fill_field(template: str) -> str:
    """Return `template` repeated up to the limit of a field, with a new number for each `#`."""
    text = "".join(template.replace("#", str(number)) for number in range(2, 20_000))
    return text[: limits.MAX_FIELD_CHARS - 1_000].rpartition(template[-1])[0]


def _generate_feature_cases() -> Iterator[tuple[str, Files]]:
    """Yield cards that use one feature as heavily as the limits allow."""
    regression = {"notation": ["regression"]}
    givens, results = _fill_field("Model # has RSS = # and TSS = #9.\n"), "$R^2 = 0.#$\n"
    yield "notation cases", _make_deck("$R^2 = 0.5$", front=givens + " Find $R^2$.", **regression)
    front = "A regression has RSS = 20 and TSS = 80. Find $R^2$."
    yield "notation results", _make_deck(_fill_field(results), front=front, **regression)
    table = "Find the MSE.\n\n| x | y |\n|---|---|\n" + _fill_field("| # | #.5 |\n")
    yield "notation table", _make_deck("$MSE = 2$", front=table, **regression)
    yield "table totals", _make_deck(table + "\n| Total | 5 |")
    tests = _fill_field("$t = #/8$. Since $# > 1.96$, reject $H_0$.\n")
    yield "conclusions", _make_deck(tests, front="Is the null hypothesis rejected?")
    scores = _fill_field("Model # has the lowest AIC, #.\n")
    yield "choices", _make_deck(scores, front="Which model is best?")
    vary = {"a": {"from": 1, "to": 9_000}}
    sums = " ".join(rf"$\val{{a}}+{number}=\val{{a+{number}}}$" for number in range(200))
    yield "variants", _make_deck(sums, vary=vary, variants=limits.MAX_VARIANT_COUNT)
    yield "rejected samples", _make_deck(r"\val{a}", vary=vary, where=["sum(repeat(a, 999)) < 0"])
    series = [number * number % 97 for number in range(5_000)]
    matrix = [series[row : row + 30] for row in range(200)]
    for figure in (
        {"kind": "acf", "values": series, "lags": 100, "partial": True},
        {"kind": "dendrogram", "data": matrix, "linkage": "ward"},
        {"kind": "heatmap", "values": matrix[:30]},
        {"kind": "histogram", "values": series, "bins": 100, "normal": True},
        {"kind": "residuals", "x": list(range(5_000)), "y": series},
    ):
        yield f"figure {figure['kind']}", _make_deck("A", figure=figure)


def generate_cases() -> Iterator[tuple[str, Files]]:
    """Yield the label and the input files of each case."""
    card_count = limits.MAX_CARD_COUNT + 1
    yield "file size", {"d.json": limits.MAX_SOURCE_BYTES + 1}
    yield "lines", {"d.md": "\n" * (limits.MAX_SOURCE_LINES + 1)}
    yield "cards: CSV", {"d.csv": "x,y\n" * card_count}
    yield "cards: JSON", {"d.json": json.dumps([{"front": "x", "back": "y"}] * card_count)}
    yield "cards: YAML", {"d.yaml": "- {front: x, back: y}\n" * card_count}
    yield "cards: Markdown", {"d.md": "Q: x\nA: y\n" * card_count}
    cell = "<c><v>1</v></c>"
    yield "workbook size", _make_workbook(" " * (limits.MAX_WORKBOOK_BYTES + 1))
    yield "workbook cells", _make_workbook(f"<row>{cell * 100}</row>" * 5_001)
    yield "workbook columns", _make_workbook('<row><c r="XFD1"><v>1</v></c></row>')
    yield "workbook rows", _make_workbook(f'<row r="999999999">{cell}</row>')
    yield "workbook: one long row", _make_workbook(f"<row>{cell * 2_000_000}</row>")
    yield "columns", {"d.csv": "x," * 10**6 + "y"}
    yield "field length", _make_deck("a" * (limits.MAX_FIELD_CHARS + 1))
    yield "formula length", _make_deck(f"${'x' * (limits.MAX_FORMULA_CHARS + 1)}$")
    yield "nesting: JSON", {"d.json": "[" * 10**6}
    yield "nesting: YAML", {"d.yaml": "- " * 10**5}
    aliases = (f"a{depth + 1}: &a{depth + 1} [{f'*a{depth}, ' * 9}]\n" for depth in range(30))
    yield "YAML aliases", {"d.yaml": "a0: &a0 x\n" + "".join(aliases)}
    yield "unpacked size: legacy format", _make_oversized_package("collection.anki2", bytes)
    yield "unpacked size: zstd format", _make_oversized_package("collection.anki21b", zstd.compress)
    yield "media size", _make_deck("![](p.png)") | {"p.png": limits.MAX_MEDIA_BYTES + 1}
    data_deck = _make_deck("A", given={"X": {"csv": "x.csv"}})
    yield "data cells", data_deck | {"x.csv": "1,2\n" * MAX_CELL_COUNT}
    yield "power tower", _make_deck("$9^{9^{9^{9^9}}}=1$")
    yield "large sum", _make_deck(r"$\sum_{i=1}^{9000}\sum_{j=1}^{9000}ij=1$ " * 2000)
    yield "large matrix", _make_deck("2", checks={"2": "det(diag(repeat(1, 10^6)))"})
    for label, files in _generate_feature_cases():
        yield f"feature: {label}", files
    for fragment in FRAGMENTS:
        field = "a " + fragment * (99_000 // len(fragment)) + "=1"
        yield f"a field of {fragment!r}", _make_deck(field, front="{{c1::x}} " + field)


def _write_files(directory: Path, files: Files) -> None:
    for name, content in files.items():
        with (directory / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)


def _limit_resources() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))
    # Not RLIMIT_AS: V8 reserves far more address space than it uses.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))


def run_check(path: Path) -> str:
    """Check the deck at `path`; return its diagnostic codes, "ok", or "FAILED" and the reason.

    A JSON deck is built too, which draws its figures.
    """
    subcommand = "build" if path.suffix == ".json" else "check"
    command = [sys.executable, "-m", "deckproof", subcommand, str(path), "--format", "json"]
    env = os.environ | {"DECKPROOF_CACHE": "off"}
    try:
        result = subprocess.run(
            command,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            preexec_fn=_limit_resources,
            env=env,
        )
    except subprocess.TimeoutExpired:
        return f"FAILED: timed out after {TIMEOUT_SECONDS} s"
    if result.returncode == -signal.SIGKILL:
        return f"FAILED: killed; the limit is {CPU_LIMIT_SECONDS} s of CPU time"
    if result.stderr or result.returncode not in (0, 1):
        return f"FAILED: exit status {result.returncode}, stderr {result.stderr[-200:]!r}"
    codes = {diagnostic["code"] for diagnostic in json.loads(result.stdout)["diagnostics"]}
    return " ".join(sorted(codes)) or "ok"


def _get_child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main(filters: list[str]) -> int:
    """Run the cases that match `filters`, or all, and print each outcome; return 1 on a failure."""
    has_failure = False
    for label, files in generate_cases():
        if filters and not any(text in label for text in filters):
            continue
        with tempfile.TemporaryDirectory() as directory:
            _write_files(Path(directory), files)
            start_seconds = _get_child_cpu_seconds()
            outcome = run_check(Path(directory, next(iter(files))))
        print(f"{label:36}{_get_child_cpu_seconds() - start_seconds:6.1f} s  {outcome}", flush=True)
        has_failure |= outcome.startswith("FAILED")
    return int(has_failure)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
