"""Dispatches to a command and prints its report. Each `_run_*` handler returns the exit status."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
lazy import subprocess

import deckproof
from deckproof.cli import arguments, github, json_output, prompts, terminal
from deckproof.cli.progress import show_progress
from deckproof.commands.report import Report
from deckproof.core.codes import load_explanations
from deckproof.core.diagnostics import Diagnostic, InputError, find_closest_match
from deckproof.readers.formats import PACKAGE_SUFFIXES
from deckproof.readers.layout import find_affected_decks
lazy from deckproof.commands.fix import FixAction
lazy from deckproof.commands.init import init_project
lazy from deckproof.commands.preview import watch_deck, write_preview
lazy from deckproof.compiler.fixes.plan import SourceFix
lazy from deckproof.readers.schema import render_schema

# Referenced until the process exits, because freeing a large report is slower than printing it.
_retained_reports: list[Report] = []


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`. Return 0 on success, 1 for deck errors and 2 for usage errors."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        args = arguments.create_parser().parse_args(argv)
        exit_status = _HANDLERS[args.command](args)
        sys.stdout.flush()
        return exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        message, exit_status = "interrupted", 130
    except arguments.UsageError as error:
        message, exit_status = str(error), 2
    except InputError as error:
        message, exit_status = error.message, 1
    except OSError as error:
        message, exit_status = f"{error.filename or 'error'}: {error.strerror}", 1
    _print_error(message)
    if arguments.is_json_requested(argv):
        print(json_output.format_failure(message), flush=True)
    return exit_status


def _run_build(args: Namespace) -> int:
    options = {"version": args.version, "strict": args.strict, "restamp": args.restamp}
    answers = {"same": args.same, "new": args.new}
    while True:
        report = _call_command(deckproof.build, args, args.path, args.output, **options, **answers)
        if not (report.questions and args.format == "text" and _is_interactive()):
            break
        same, new = prompts.ask_identity_questions(report.questions)
        if not (same or new):
            break
        answers = {"same": answers["same"] + same, "new": answers["new"] + new}
    if args.open and report.written:
        _open_package(report.written[0])
    lines = [terminal.format_new_deck_notice(report)] if report.is_new_deck else []
    if report.changes:
        lines.append(terminal.format_change_counts(report.changes, "First release"))
    return _print_report(args, report, lines)


def _run_check(args: Namespace) -> int:
    paths = find_affected_decks(args.path)
    reports = [_call_command(deckproof.check, args, path, strict=args.strict) for path in paths]
    if args.format == "json":
        _print_json(args, reports)
    else:
        for report in reports:
            _print_report(args, report, terminal.format_coverage(report) if args.coverage else ())
    return int(not all(report.ok for report in reports))


def _run_fix(args: Namespace) -> int:
    if not (args.diff or args.yes or args.format == "json"):
        return _run_interactive_fix(args)
    report = _call_command(deckproof.fix, args, args.path, diff=args.diff or not args.yes)
    skipped = terminal.format_skipped_fixes(report, include_notes=args.all)
    if not args.diff or args.format == "json":
        return _print_report(args, report, [*terminal.format_patch(report.patch), *skipped])
    if sys.stdout.isatty():
        print(*terminal.format_patch(report.patch), sep="\n", end="")
    else:
        # A patch must have the file's bytes, whatever the encoding and line ending of stdout.
        sys.stdout.buffer.write(report.patch.encode(errors="surrogateescape"))
    print(*skipped, report.summary, sep="\n", file=sys.stderr)
    return int(not report.ok)


def _run_interactive_fix(args: Namespace) -> int:
    if not _is_interactive():
        raise arguments.UsageError("`fix` needs a terminal to prompt on; pass --yes or --diff")

    def ask_action(diagnostic: Diagnostic, fix: SourceFix | None) -> FixAction:
        if diagnostic.severity == "note" and not args.all:
            return "skip"
        # The progress bar would overwrite the prompts.
        stack.close()
        return prompts.ask_fix_action(diagnostic, fix)

    with ExitStack() as stack:
        progress = stack.enter_context(show_progress())
        report = deckproof.fix(
            args.path, choose=ask_action, front=args.front, back=args.back, progress=progress
        )
    print()
    return _print_report(args, report)


def _run_accept(args: Namespace) -> int:
    return _print_report(args, _call_command(deckproof.accept, args, args.path))


def _run_explain(args: Namespace) -> int:
    explanations = load_explanations()
    if args.code and args.code not in explanations:
        match = find_closest_match(args.code, explanations)
        hint = f"did you mean {match}?" if match else "`deckproof explain` lists every code"
        raise arguments.UsageError(f"unknown code {args.code}; {hint}")
    for code in [args.code] if args.code else explanations:
        print(f"{code}: {explanations[code]}")
    return 0


def _run_preview(args: Namespace) -> int:
    if (args.watch and args.output) or (args.port and not args.watch):
        message = "--port requires --watch, and -o cannot be combined with --watch"
        raise arguments.UsageError(message)
    if not args.watch or args.path.suffix.lower() in PACKAGE_SUFFIXES:
        return _print_report(args, _call_command(write_preview, args, args.path, args.output))
    gc.enable()
    updates = watch_deck(args.path, args.port, front=args.front, back=args.back)
    for index, (url, report) in enumerate(updates):
        if index == 0:
            print(f"Serving {url} (press Ctrl-C to stop)")
        print(report.summary, flush=True)
    return 0


def _run_diff(args: Namespace) -> int:
    report = _call_command(deckproof.diff, args, args.path, same=args.same, new=args.new)
    if (changes := report.changes) is None or args.format == "json":
        return _print_report(args, report)
    # `format_changes` prints the caveats, so drop the diagnostics that repeat them.
    report.diagnostics = [d for d in report.diagnostics if d.message not in changes.caveats]
    return _print_report(
        args, report, terminal.format_changes(changes, report.deck.settings.macros)
    )


def _run_publish(args: Namespace) -> int:
    return _print_report(args, _call_command(deckproof.publish, args, args.path, args.output))


def _run_worksheet(args: Namespace) -> int:
    options = {name: getattr(args, name) for name in ("deck", "tag", "count", "versions", "seed")}
    report = _call_command(deckproof.worksheet, args, args.path, args.output, **options)
    return _print_report(args, report)


def _run_relock(args: Namespace) -> int:
    return _print_report(args, _call_command(deckproof.relock, args, args.package, args.path))


def _run_adopt(args: Namespace) -> int:
    with show_progress() as progress:
        report = deckproof.adopt(args.package, args.directory, progress=progress)
    if not report.written:
        return _print_report(args, report)
    # `check` lists the diagnostics of the new sources, but not those of the package.
    package = Path(args.package).as_posix()
    _print_diagnostics([d for d in report.diagnostics if d.location.file == package], list_all=True)
    print(f"Wrote {report.written[0]}\n{report.summary}")
    if not report.ok:
        print(
            "These errors block a build. In that directory, run `deckproof check` to list them,"
            " `deckproof fix` to fix them, or `deckproof accept` to build the deck as it is."
        )
    return 0


def _run_init(args: Namespace) -> int:
    for path, is_created in init_project(args.directory).items():
        print(f"Wrote {path}" if is_created else f"Kept {path}")
    return 0


def _run_schema(args: Namespace) -> int:
    sys.stdout.buffer.write(render_schema(args.kind).encode())
    return 0


_HANDLERS = {
    "build": _run_build,
    "check": _run_check,
    "fix": _run_fix,
    "accept": _run_accept,
    "explain": _run_explain,
    "preview": _run_preview,
    "diff": _run_diff,
    "release": _run_build,
    "publish": _run_publish,
    "worksheet": _run_worksheet,
    "relock": _run_relock,
    "adopt": _run_adopt,
    "init": _run_init,
    "schema": _run_schema,
}


def _call_command(
    command: Callable[..., Report], args: Namespace, *paths: Path | None, **options: Any
) -> Report:
    """Call `command` with a progress bar and with the `--front` and `--back` of `args`."""
    with show_progress() as progress:
        return command(*paths, front=args.front, back=args.back, progress=progress, **options)


def _print_report(args: Namespace, report: Report, lines: Iterable[str] = ()) -> int:
    """Print `report` in `args.format`, with `lines` unless that is JSON. Return the exit status."""
    _retained_reports[:] = [report]
    if args.format == "json":
        _print_json(args, [report])
        return int(not report.ok)
    if args.format == "github":
        for diagnostic in report.diagnostics:
            print(github.format_annotation(diagnostic))
    else:
        _print_diagnostics(report.diagnostics, list_all=args.all)
    written = (f"Wrote {path}" for path in report.written)
    print(*terminal.format_detected_formats(report), *lines, *written, report.summary, sep="\n")
    return int(not report.ok)


def _print_diagnostics(diagnostics: Sequence[Diagnostic], *, list_all: bool) -> None:
    use_color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    groups = ((d, 1) for d in diagnostics) if list_all else terminal.collapse_repeats(diagnostics)
    for diagnostic, count in groups:
        if count > 1:
            print(terminal.format_repeats(diagnostic, count), end="\n\n")
        else:
            print(terminal.format_diagnostic(diagnostic, use_color=use_color), end="\n\n")


def _print_json(args: Namespace, reports: Sequence[Report]) -> None:
    with show_progress() as progress:
        document = json_output.format_reports(reports, args.command, args.coverage, progress)
    print(document)


def _print_error(message: str) -> None:
    print(f"deckproof: {message}", file=sys.stderr)


def _is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def _open_package(package: Path) -> None:
    """Open `package` with the desktop's default application, without waiting for it."""
    if sys.platform == "win32":
        os.startfile(package)
        return
    command = ["open" if sys.platform == "darwin" else "xdg-open", str(package.resolve())]
    null = subprocess.DEVNULL
    try:
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
    except FileNotFoundError:
        _print_error(f"{command[0]} is not installed; import {package} in Anki")
