"""What limits the status of an answer."""

import re
from typing import NamedTuple

from deckproof.claims.extract.field_text import TextRange
from deckproof.core.model import AnswerStatus

_MAX_EXCERPT_LENGTH = 50
# A cloze in a formula becomes a group.
_GROUP = re.compile(r"^\{([^{}]*)\}$")


class Gap(NamedTuple):
    """The text that limits an answer to `status`. In `missing`, `{}` stands for that text."""

    range: TextRange
    missing: str
    status: AnswerStatus = "unproved"

    def format_missing(self) -> str:
        """Return `missing` with an excerpt of `range`."""
        excerpt = _GROUP.sub(r"\1", self.range.excerpt.replace("*", "").strip())
        if len(excerpt) > _MAX_EXCERPT_LENGTH:
            excerpt = excerpt[: _MAX_EXCERPT_LENGTH - 1] + "…"
        return self.missing.replace("{}", excerpt, 1)
