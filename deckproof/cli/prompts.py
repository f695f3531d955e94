"""Interactive prompts: which edited card is which note, and what to do with each finding."""

from collections.abc import Mapping, Sequence

from deckproof.cli import terminal
from deckproof.core.diagnostics import Diagnostic
from deckproof.release.identity.questions import ALL_QUESTIONS, DECK_QUESTION, Question
lazy from deckproof.commands.fix import FixAction
lazy from deckproof.compiler.fixes.plan import SourceFix

_NOTE_PROMPT = "[s]ame note, [n]ew note, [S]ame for all, [N]ew for all, [q]uit? "
_DECK_PROMPT = "[s]ame deck, [n]ew deck, [q]uit? "
_IDENTITY_ALIASES = frozendict(same="s", new="n", quit="q", y="s", yes="s", no="n")


def ask_identity_questions(questions: Sequence[Question]) -> tuple[list[str], list[str]]:
    """Prompt for `questions`. Return the values for `--same` and `--new`, both empty on quit."""
    same: list[str] = []
    new: list[str] = []
    matched: set[object] = set()
    for question in questions:
        if question.note_guid in matched or question.location in matched:
            continue
        print(terminal.format_question(question))
        is_deck = question.name == DECK_QUESTION
        prompt, keys = (_DECK_PROMPT, "snq") if is_deck else (_NOTE_PROMPT, "snSNq")
        key = _read_key(prompt, keys, _IDENTITY_ALIASES)
        if key == "q":
            return [], []
        (same if key in "sS" else new).append(ALL_QUESTIONS if key.isupper() else question.name)
        if key.isupper():
            break
        if key == "s":
            matched |= {question.note_guid, question.location}
    return same, new


def ask_fix_action(diagnostic: Diagnostic, fix: SourceFix | None) -> FixAction:
    """Show `diagnostic` and its `fix`, if it has one, and return the action that the user picks."""
    print(f"\n{terminal.format_diagnostic(diagnostic)}")
    actions: dict[str, FixAction] = {"a": "accept", "s": "skip", "q": "quit"}
    if fix:
        actions = {"f": "fix", **actions}
        for location, old, new in fix.edits:
            print(f"  line {location.line}: {old} → {new or 'nothing'}")
        if fix.unsafe_reason:
            print(f"  Unsafe fix: {fix.unsafe_reason}.")
    prompt = ", ".join(f"[{key}]{action[1:]}" for key, action in actions.items())
    aliases: dict[str, str] = {action: key for key, action in actions.items()}
    return actions[_read_key(f"{prompt}? ", "".join(actions), aliases)]


def _read_key(prompt: str, keys: str, aliases: Mapping[str, str]) -> str:
    """Prompt until the reply is one of `keys` or an alias of one. End of input returns "q"."""
    while True:
        try:
            reply = input(prompt).strip()
        except EOFError:
            return "q"
        key = aliases.get(reply.lower(), reply)
        if len(key) == 1 and key in keys:
            return key
