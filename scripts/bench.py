"""Benchmark deckproof against a baseline script that checks nothing, and print Markdown tables.

    make bench [DECKS="my-deck other.csv"] [ONLY="builds commands features formats scale watch"]

Times are wall-clock seconds for the whole process. Memory is the peak of the summed resident set
sizes of a process and its workers, which requires Linux. `SCALE=10` multiplies the sizes of the
generated decks.
"""

import compileall
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

lazy from playwright.sync_api import sync_playwright

import deckproof
from deckproof.readers import read_deck
from scripts import sample_decks
from scripts.sample_decks import Card, generate_cards
from scripts.timing import REPOSITORY, Command, Measurement, Project, Setup

DECKPROOF = str(Path(sys.executable).with_name("deckproof"))
BUILD = [DECKPROOF, "build"]
BASELINE = [
    *(sys.executable, "-W", "ignore", str(REPOSITORY / "scripts/baseline.py")),
    *("source/cards.json", "baseline.apkg"),
]
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SCALE = int(os.environ.get("SCALE", "1"))
# A run on real cards is repeated three times, or until it has taken this long in total.
REPEAT_BUDGET_SECONDS = 6
_version_numbers = count()


class Operation(NamedTuple):
    """One operation through each interface; "" where an interface does not have it.

    `{version}` stands for a version that no earlier run has used.
    """

    cli_arguments: str
    make_arguments: str = ""
    api_call: str = ""


BUILD_OPERATION = Operation("build", "dist/deck.apkg", "build().ok")
RELEASE_OPERATION = Operation(
    "release {version}", "release VERSION={version}", "build(version='{version}').ok"
)
# A label, and the measurements through the command line, `make` and the Python API.
type Row = tuple[str, list[Measurement | None]]
# Yields the rows for an input of the given size, using projects in the given directory.
type RowGenerator = Callable[[Path, int], Iterator[Row]]


def _print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _print_header(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    _print_row(*columns)
    print("|---" * len(columns) + "|")


def _create_real_project(directory: Path, deck_path: str) -> Project:
    """Return a project with the fronts and backs at `deck_path`, except those that have errors."""
    contents = (card.content for card in read_deck(Path(deck_path))[0].cards)
    cards: list[Card] = [
        {"id": str(index), "tag": "Bench", "front": content.front, "back": content.back}
        for index, content in enumerate(contents)
    ]
    diagnostics = deckproof.check(Project(directory, cards).directory).diagnostics
    invalid_ids = {diagnostic.card for diagnostic in diagnostics if diagnostic.severity == "error"}
    return Project(directory, [card for card in cards if card["id"] not in invalid_ids])


def _measure_median(project: Project, command: Command, setup: Setup = None) -> Measurement:
    runs: list[Measurement] = []
    while len(runs) < 3 and sum(run.seconds for run in runs) < REPEAT_BUDGET_SECONDS:
        runs.append(project.measure_command(command, setup))
    return Measurement(*map(statistics.median, zip(*runs, strict=True)))


def measure_builds(directory: Path) -> None:
    """Print the build times of each deck in `DECKS`, using projects in `directory`."""
    columns = "Baseline", "Cold", "Cold, CPU", "One edit", "One edit with new TeX", "No change"
    _print_header("Builds of real cards", "Deck", "Cards", *columns)
    for deck_path in shlex.split(os.environ.get("DECKS") or "source"):
        project = _create_real_project(directory, deck_path)
        baseline = _measure_median(project, BASELINE)
        add_new_tex = partial(project.edit_card, add_new_tex=True)
        setups = project.remove_outputs, project.edit_card, add_new_tex, None
        runs = [_measure_median(project, BUILD, setup) for setup in setups]
        pairs = [(run.seconds, baseline.seconds) for run in runs]
        pairs.insert(1, (runs[0].cpu_seconds, baseline.cpu_seconds))
        cells = (f"{seconds:.2f} ({seconds / reference:.2f}×)" for seconds, reference in pairs)
        _print_row(
            Path(deck_path).name, f"{len(project.cards):,}", f"{baseline.seconds:.2f}", *cells
        )


def _measure_operation(
    label: str, project: Project, operation: Operation, setup: Setup = None
) -> Row:
    """Return the row for `operation` in `project`, with `setup` called before each run."""
    cli, make, api = (text.format(version=f"1.{next(_version_numbers)}") for text in operation)
    commands = (
        cli and [DECKPROOF, *cli.split()],
        make and ["make", f"DECKPROOF={DECKPROOF}", *make.split()],
        api and [sys.executable, "-c", f"import deckproof; assert deckproof.{api}"],
    )
    return label, [project.measure_command(run, setup) if run else None for run in commands]


def _print_table(
    title: str, directory: Path, generators: Iterable[tuple[RowGenerator, int]]
) -> None:
    """Print the rows of each of `generators` for its size, beside those for ten times that size."""
    _print_header(title, "", "Size", "CLI", "`make`", "API", "Peak MB", "Growth: time; memory")
    for generate_rows, size in generators:
        sizes = size * SCALE, 10 * size * SCALE
        small_rows, large_rows = (generate_rows(directory, size) for size in sizes)
        for (label, small_runs), (_, large_runs) in zip(small_rows, large_rows, strict=True):
            times = (
                f"{small.seconds:.2f}; {large.seconds:.2f}" if small and large else "–"
                for small, large in zip(small_runs, large_runs, strict=True)
            )
            small, large = small_runs[0], large_runs[0]
            assert small and large
            memory = f"{small.peak_megabytes:.0f}; {large.peak_megabytes:.0f}"
            memory_growth = large.peak_megabytes / max(small.peak_megabytes, 1)
            growth = f"{large.seconds / small.seconds:.1f}×; {memory_growth:.1f}×"
            _print_row(label, f"{sizes[0]:,}; {sizes[1]:,}", *times, memory, growth)


def _generate_command_rows(directory: Path, card_count: int) -> Iterator[Row]:
    project = Project(directory, generate_cards(card_count))
    project.run_command([DECKPROOF, "release", "0"])
    for label, operation in {
        "`build`": BUILD_OPERATION,
        "`check`": Operation("check", "check", "check().ok"),
        "`check --format json`": Operation("check --format json", "", "check().as_json()['ok']"),
        "`diff`": Operation("diff", "", "diff().ok"),
        "`preview`": Operation("preview"),
        "`worksheet`": Operation("worksheet", "", "worksheet().ok"),
        "`release`": RELEASE_OPERATION,
    }.items():
        yield _measure_operation(f"{label}, one edit", project, operation, project.edit_card)
    yield _measure_operation("`publish`", project, Operation("publish", "", "publish().ok"))
    project.run_command([*BUILD, "-o", "dist/deck.apkg"])
    yield _measure_operation("`build`, no change", project, BUILD_OPERATION)


def _generate_package_rows(directory: Path, card_count: int) -> Iterator[Row]:
    project = Project(directory, generate_cards(card_count))
    project.run_command([*BUILD, "-o", "deck.apkg"])
    remove_adopted = partial(shutil.rmtree, project.directory / "deck", ignore_errors=True)
    remove_lock = (project.directory / "source/deck.lock").unlink
    project.environment["DECKPROOF_CACHE"] = "off"
    for name, setup in (("adopt", remove_adopted), ("relock", remove_lock)):
        operation = Operation(f"{name} deck.apkg", "", f"{name}('deck.apkg').ok")
        yield _measure_operation(f"`{name}`, cold", project, operation, setup)


def _generate_error_rows(directory: Path, card_count: int) -> Iterator[Row]:
    project = Project(directory, sample_decks.generate_cards_with_errors(card_count))
    project.environment["DECKPROOF_CACHE"] = "off"
    for arguments, call in (("fix --yes", "fix().ok"), ("accept", "accept().ok")):
        label = f"`{arguments}`, cold, an error on one card in ten"
        yield _measure_operation(label, project, Operation(arguments, "", call), project.save_cards)


def _generate_history_rows(directory: Path, release_count: int) -> Iterator[Row]:
    project = Project(directory, generate_cards(100))
    project.run_command([*GIT, "init", "--quiet"])
    for number in range(release_count):
        project.edit_card()
        # In this process, because starting one for each release would take most of the time.
        assert deckproof.build(project.directory, version=f"0.{number}").ok
        project.run_command([*GIT, "add", "source"])
        project.run_command([*GIT, "commit", "--message", f"Release {number}"])
    label = "`release` of 100 cards, by the number of releases in git"
    yield _measure_operation(label, project, RELEASE_OPERATION, project.edit_card)


def measure_commands(directory: Path) -> None:
    """Print the cost of each command, using projects in `directory`."""
    generators = (
        (_generate_command_rows, 100),
        (_generate_package_rows, 20),
        (_generate_error_rows, 20),
        (_generate_history_rows, 5),
    )
    _print_table("Commands", directory, generators)


def _generate_cold_build_rows(
    label: str, generator: Callable[[int], list[Card]], directory: Path, card_count: int
) -> Iterator[Row]:
    project = Project(directory, generator(card_count))
    yield _measure_operation(label, project, BUILD_OPERATION, project.remove_outputs)


def measure_features(directory: Path) -> None:
    """Print the cost of a cold build of each kind of card, using projects in `directory`."""
    generators = (
        (partial(_generate_cold_build_rows, label, generator), card_count)
        for label, generator, card_count in (
            ("Arithmetic and prose", generate_cards, 20),
            ("Calculus", sample_decks.generate_calculus_cards, 20),
            ("Ten variants", sample_decks.generate_variant_cards, 5),
            ("Notations", sample_decks.generate_notation_cards, 20),
            ("Conclusions", sample_decks.generate_conclusion_cards, 20),
            ("Figures", sample_decks.generate_figure_cards, 2),
        )
    )
    _print_table("Cold builds, by kind of card", directory, generators)


def _generate_format_rows(directory: Path, card_count: int) -> Iterator[Row]:
    project = Project(directory, generate_cards(card_count))
    for file_name in sample_decks.SERIALIZERS:
        project.set_format(file_name)
        project.run_command([DECKPROOF, "check"])
        operation = Operation("check", "check", "check().ok")
        yield _measure_operation(f"`{file_name}`", project, operation)


def measure_formats(directory: Path) -> None:
    """Print the cost of reading each source format, using projects in `directory`."""
    _print_table("`check` with no change, by format", directory, [(_generate_format_rows, 30)])


def _generate_scaling_rows(directory: Path, card_count: int) -> Iterator[Row]:
    project, operation = Project(directory, generate_cards(card_count)), Operation("build")
    yield _measure_operation("Cold", project, operation)
    yield _measure_operation("One edit", project, BUILD_OPERATION, project.edit_card)
    for index, card in enumerate(project.cards):
        card["deck"] = f"Part {index // 2}"
    yield _measure_operation("Two cards per subdeck", project, operation, project.save_cards)


def _generate_matching_rows(directory: Path, card_count: int) -> Iterator[Row]:
    project = Project(directory, generate_cards(card_count))
    project.run_command(BUILD)
    for card in project.cards:
        card.update(front=card["front"].replace("?", " ?"), back=card["back"] + "!")
    label = "No ids, and every card edited"
    yield _measure_operation(label, project, Operation("build"), project.save_cards)


def measure_scaling(directory: Path) -> None:
    """Print how a build's cost grows with the deck's size, using projects in `directory`."""
    generators = (_generate_scaling_rows, 300), (_generate_matching_rows, 100)
    _print_table("Large builds", directory, generators)


def measure_watch_latency(directory: Path) -> None:
    """Print the delay from saving an edit to its preview, using a project in `directory`."""
    if not (chromium := shutil.which("chromium")):
        print("skipped `preview --watch`: chromium is not on PATH", file=sys.stderr)
        return
    project = Project(directory, generate_cards(500 * SCALE))
    latencies = []
    with sync_playwright() as playwright:
        server = project.start_process([DECKPROOF, "preview", "--watch"], stdout=subprocess.PIPE)
        try:
            assert server.stdout
            browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
            page = browser.new_page()
            page.goto(server.stdout.readline().decode().split()[1])
            page.wait_for_selector(".dp-row")
            for _ in range(9):
                time.sleep(0.5)
                project.edit_card()
                save_time, expected_text = time.perf_counter(), f"Edit {project.edit_count}:"
                page.wait_for_function(f"() => document.body.innerText.includes('{expected_text}')")
                latencies.append(time.perf_counter() - save_time)
        finally:
            server.terminate()
    _print_header("`preview --watch`, from save to screen", "Cards", "Median", "Maximum")
    median, maximum = statistics.median(latencies), max(latencies)
    _print_row(f"{len(project.cards):,}", f"{median:.2f}", f"{maximum:.2f}")


BENCHMARKS = {
    "builds": measure_builds,
    "commands": measure_commands,
    "features": measure_features,
    "formats": measure_formats,
    "scale": measure_scaling,
    "watch": measure_watch_latency,
}

if __name__ == "__main__":
    # `pip install` compiles bytecode, but an editable install may have none yet.
    compileall.compile_dir(REPOSITORY / "deckproof", quiet=1)
    for benchmark_name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as temporary_directory:
            os.environ["DECKPROOF_CACHE"] = f"{temporary_directory}/cache"
            BENCHMARKS[benchmark_name](Path(temporary_directory))
