"""Defines the subcommands and their arguments."""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, override

import deckproof
from deckproof.release.publish import VERSION_PATTERN


class UsageError(Exception):
    """Raised for an invalid command line."""


class _Parser(argparse.ArgumentParser):
    @override
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise UsageError(message)


def is_json_requested(argv: Sequence[str] | None) -> bool:
    """Return whether `argv`, which may be invalid, has `--format json`."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--format", nargs="?")
    return bool(parser.parse_known_args(argv)[0].format == "json")


def create_parser() -> argparse.ArgumentParser:
    """Return the argument parser. It stores the subcommand's name in `command`."""
    parser = _Parser(prog="deckproof", description=deckproof.__doc__)
    parser.set_defaults(format="text", all=False, coverage=False)
    parser.add_argument("--version", action="version", version=f"deckproof {deckproof.__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add_command(name: str, description: str) -> argparse.ArgumentParser:
        return subparsers.add_parser(name, help=description, description=description)

    build = add_command("build", "check the deck and write its package")
    check = add_command("check", "check a deck or an .apkg without writing anything")
    fix = add_command("fix", "fix, accept or skip each finding")
    accept = add_command("accept", "record the current findings, so that only new ones block")
    explain = add_command("explain", "explain a diagnostic code")
    preview = add_command("preview", "write a page that shows every card and its claims")
    diff = add_command("diff", "list the changes since the last release")
    release = add_command("release", "write a versioned package, its checksum and release notes")
    publish = add_command("publish", "write a static site for the last release")
    worksheet = add_command("worksheet", "write printable problem sheets and their answer key")
    relock = add_command("relock", "rebuild a lost lock from a package that learners have")
    adopt = add_command("adopt", "create a project whose builds update a package's notes")
    init = add_command("init", "create a starter project")
    schema = add_command("schema", "print a JSON Schema for editors")

    release.add_argument("version", metavar="VERSION", type=_parse_version, help="such as 1.2.0")
    relock.add_argument("package", metavar="OLD.apkg", type=_parse_input, help="the latest package")
    for command in (build, check, fix, accept, preview, diff, release, publish, worksheet, relock):
        for side in ("front", "back"):
            help_text = f"the column or key that holds each card's {side}"
            command.add_argument(f"--{side}", metavar="NAME", default="", help=help_text)
        help_text = "list every diagnostic, including notes and repeats of one code"
        command.add_argument("--all", action="store_true", help=help_text)
        help_text = "a directory (default: the current one) or one source file"
        arity: dict[str, Any] = {"nargs": "?", "default": Path()}
        if command is check:
            arity = {"nargs": "*", "default": [Path()]}
        command.add_argument("path", metavar="PATH", type=_parse_input, help=help_text, **arity)
    for command in (build, check, release):
        command.add_argument("--strict", action="store_true", help="fail on warnings too")
    for command in (build, release):
        command.add_argument("--restamp", action="store_true", help="mark every note as changed")
    for command in (build, diff, release):
        for flag, verb in (("--same", "is"), ("--new", "is not")):
            text = f"answer `uncertain-identity`: the card {verb} that old note; repeatable"
            command.add_argument(flag, metavar="NOTE|all", action="append", default=[], help=text)
    for command in (build, diff, fix, release):
        help_text = "json prints one document, and never prompts"
        command.add_argument("--format", choices=("text", "json"), default="text", help=help_text)
    for command, suffix in ((build, ".apkg"), (preview, ".html"), (worksheet, ".html")):
        parse, help_text = partial(_parse_output, suffix), "the output file (default: in dist/)"
        command.add_argument("-o", "--output", metavar=f"FILE{suffix}", type=parse, help=help_text)
    build.add_argument("--open", action="store_true", help="open the package in Anki")
    build.set_defaults(version=None)
    release.set_defaults(output=None, open=False)
    fix.add_argument("--diff", action="store_true", help="print the safe fixes and write nothing")
    fix.add_argument("--yes", action="store_true", help="apply the safe fixes and print the diff")
    explain.add_argument("code", metavar="CODE", nargs="?", help="default: every code")
    check.add_argument("--format", choices=("text", "json", "github"), default="text")
    check.add_argument("--coverage", action="store_true", help="list the unverified numbers")
    preview.add_argument("--watch", action="store_true", help="serve locally and refresh on save")
    preview.add_argument("--port", type=_parse_port, help="for --watch (default: fixed per deck)")
    help_text = "the output directory (default: dist/site)"
    publish.add_argument("-o", "--output", metavar="DIRECTORY", type=Path, help=help_text)
    worksheet.add_argument("--deck", metavar="NAME", default="", help="use only this subdeck")
    worksheet.add_argument("--tag", default="", help="use only the cards with this tag")
    for flag, default, help_text in (
        ("--count", None, "the number of questions (default: every selected card)"),
        ("--versions", 1, "the number of sheets, each with its own variants (default: 1)"),
    ):
        worksheet.add_argument(
            flag, metavar="N", type=_parse_count, default=default, help=help_text
        )
    help_text = "selects the questions and their variants (default: 1)"
    worksheet.add_argument("--seed", metavar="N", type=int, default=1, help=help_text)
    adopt.add_argument("package", metavar="DECK.apkg", type=_parse_input)
    adopt.add_argument("directory", metavar="FOLDER", nargs="?", help="default: the package's name")
    init.add_argument("directory", metavar="FOLDER", nargs="?", default=".", type=Path)
    schema.add_argument("kind", nargs="?", choices=("cards", "settings"), default="cards")
    return parser


def _parse_input(text: str) -> Path:
    if not os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise argparse.ArgumentTypeError(f"no such file or directory: {text}")
    return Path(text)


def _parse_output(suffix: str, text: str) -> Path:
    if not text.lower().endswith(suffix):
        raise argparse.ArgumentTypeError(f"{text} must end in {suffix}")
    return Path(text)


def _parse_version(text: str) -> str:
    if not VERSION_PATTERN.fullmatch(text):
        hint = "use letters and digits separated by . - _ or +, as in 1.2.0"
        raise argparse.ArgumentTypeError(f"invalid version {text!r}; {hint}")
    return text


def _parse_count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"invalid number {text!r}; use an integer from 1")
    return int(text)


def _parse_port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"invalid port {text!r}; use an integer up to 65535")
    return int(text)
