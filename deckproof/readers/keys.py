"""The keys of cards, files and settings, used by both validation and the JSON Schemas."""

from deckproof.core.options import OptionKey, OptionSchema

_FRONT_ALIASES = "question term q prompt word text statement problem"
_BACK_ALIASES = "answer definition a response meaning translation solution"
_TAGS = OptionKey("tags", "tags", "Tags; `::` nests them. The first is shown as the topic.")
_EXAM_CODE = OptionKey("examCode", "text", "The exam or course, shown in the description.", "exam")
_DESCRIPTION = OptionKey("description", "text", "Shown on the deck's page in Anki, in Markdown.")
_NOTATION = OptionKey(
    "notation", "texts", "Subjects or .toml files whose symbols the claims use.", "notations"
)

CARD_KEYS = OptionSchema(
    OptionKey("front", "text", "The question; with {{c1::…}} it is a cloze.", _FRONT_ALIASES),
    OptionKey("back", "text", "The answer. Optional for a cloze.", _BACK_ALIASES),
    OptionKey("id", "text", "A stable identifier, independent of the card's text."),
    OptionKey("tag", "text", "One tag, which may contain spaces.", "topic category"),
    _TAGS,
    OptionKey("deck", "text", "A subdeck; `::` nests.", "subdeck deckName"),
    OptionKey("extra", "text", "Secondary text under the answer.", "backExtra explanation"),
    OptionKey("options", "texts", "The choices; the back is the correct one's letter.", "choices"),
    OptionKey("reverse", "flag", "Also ask the card from back to front.", "reversed"),
    OptionKey("level", "text", "A badge and a tag; lower levels are studied first."),
    OptionKey("given", "givens", "Symbol → expression or {csv: file}, for the claims.", "givens"),
    OptionKey("checks", "mapping", "Quote from the card → the expression that it must equal."),
    _NOTATION,
    OptionKey("vary", "ranges", "Symbol → a list of values or {from, to, step}, for variants."),
    OptionKey("where", "texts", "Conditions that each variant's values must satisfy."),
    OptionKey("variants", "text", "The number of variants to generate; 10 by default."),
    OptionKey("figure", "figure", "A plot to draw, or a list of them.", "figures"),
    OptionKey("unchecked", "texts", "Quotes from the card that are intentionally false."),
    OptionKey("erratum", "text", "The card's previous error, for the release notes."),
)

# A note of a custom note type.
_SHARED_NAMES = "id tag tags deck given checks notation unchecked erratum".split()
NOTE_KEYS = OptionSchema(
    OptionKey("type", "text", "A custom note type, by its directory name in _types/."),
    OptionKey("fields", "fields", "The fields of that note type, by name."),
    OptionKey("cards", "texts", "The note's card numbers, if not those that its type generates."),
    *(CARD_KEYS.by_name[name] for name in _SHARED_NAMES),
)

EXERCISE_KEYS = OptionSchema(
    *CARD_KEYS.by_name.values(),
    OptionKey("number", "text", "The number by which other exercises refer to it.", "exercise no"),
    OptionKey("title", "text", "Shown after the number."),
)

LEVEL_KEYS = OptionSchema(
    OptionKey("level", "text", "The level's number.", "number"),
    OptionKey("name", "text", "The level's name.", "title"),
    OptionKey("exercises", "list", "The level's exercises.", "problems"),
)

# A deck nested in a JSON or YAML file.
GROUP_KEYS = OptionSchema(_DESCRIPTION, _TAGS, CARD_KEYS.by_name["reverse"])

FILE_KEYS = OptionSchema(
    OptionKey("deckName", "text", "The name of this file's deck; `::` nests.", "name deck title"),
    _EXAM_CODE,
    _DESCRIPTION,
    _TAGS,
    OptionKey("cards", "list", "The cards, in study order.", "notes flashcards items questions"),
    OptionKey("preamble", "text", "An exercise sheet's introduction, collapsed on each card."),
    OptionKey("levels", "list", "An exercise sheet's levels, each with its exercises."),
    OptionKey("exercises", "list", "A sheet's exercises, if it has no levels.", "problems"),
    ignored="$schema aliases author created cssclasses date modified updated",
)

SETTINGS_KEYS = OptionSchema(
    OptionKey("name", "text", "The name of the top deck.", "deckName deck title"),
    _EXAM_CODE,
    _DESCRIPTION,
    OptionKey("css", "text", "CSS to add to the built-in rules, or a .css file's name.", "style"),
    OptionKey("columns", "mapping", "`front` and `back` → their column names in the sources."),
    OptionKey("top_deck", "flag", "False if the subdecks have no common parent deck."),
    OptionKey("macros", "mapping", "Macro name → TeX, with #1 to #9 for its arguments."),
    OptionKey("definitions", "equations", "Equations in TeX that claims may rely on."),
    _NOTATION,
    OptionKey("conventions", "mapping", "What notation means by default, as in {angle: degrees}."),
    OptionKey(
        "min_coverage",
        "text",
        "The minimum fraction of the answers' numbers that must be verified, such as 90%.",
        "coverage minimum_coverage",
    ),
    OptionKey("require_answers", "text", "The lowest status of an answer: consistent or proved."),
    ignored="$schema",
)
