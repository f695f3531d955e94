"""The allowed subset of HTML: tags, attributes and CSS properties."""

import html
import re
from collections import Counter
from functools import cache, lru_cache

lazy import nh3

BLOCK_TAGS = frozenset(
    "blockquote caption center col colgroup dd details div dl dt figcaption figure h1 h2 h3 h4 h5"
    " h6 hr li ol p pre summary table tbody td tfoot th thead tr ul".split()
)
INLINE_TAGS = frozenset(
    "a abbr b bdi big br cite code del dfn em font i img ins kbd mark q rb rp rt ruby s samp small"
    " span strike strong sub sup tt u var wbr".split()
)
ALLOWED_TAGS = BLOCK_TAGS | INLINE_TAGS
VOID_TAGS = frozenset({"br", "col", "hr", "img", "wbr"})
ALLOWED_ATTRIBUTES = frozenset(
    "align alt border class color colspan dir face height href lang open rowspan size src start"
    " style title width".split()
)
# None of these properties can fetch a resource or position content outside its card.
_CSS_PROPERTIES = frozenset(
    "background-color border border-collapse color direction font-family font-size font-style"
    " font-weight height list-style-type margin-left max-width padding text-align text-decoration"
    " vertical-align white-space width".split()
)
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*(=)\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")


def parse_attributes(text: str) -> dict[str, str | None]:
    """Parse the `text` after a tag's name. An attribute without a value maps to None."""
    return {
        name.lower(): html.unescape("".join(values)) if equals else None
        for name, equals, *values in _ATTRIBUTE.findall(text)
    }


def accept_markdown_tag(
    tag: re.Match[str], name: str, attributes: dict[str, str | None], open_tags: Counter[str]
) -> bool:
    """Return whether `tag`, in Markdown text, is markup, and update the counts in `open_tags`.

    It is markup if its `attributes` are allowed and it is void or has a matching tag.
    `name` is lowercase, and starts with `/` for a closing tag.
    """
    for key, value in attributes.items():
        if key not in ALLOWED_ATTRIBUTES or (value is None and key != "open"):
            return False
    element = name.lstrip("/")
    if element in VOID_TAGS:
        return element != "img" or "src" in attributes
    if name == element:
        is_paired = _find_last_closing_tag(tag.string, element) >= tag.end()
    else:
        is_paired = open_tags[element] > 0
    if is_paired:
        open_tags[element] += 1 if name == element else -1
    return is_paired


@lru_cache(maxsize=len(ALLOWED_TAGS))
def _find_last_closing_tag(text: str, element: str) -> int:
    """Return the offset of the last `</element>` in `text`, or -1."""
    return max((tag.start() for tag in re.finditer(rf"</{element}\s*>", text, re.I)), default=-1)


def sanitize_html(markup: str) -> str:
    """Return `markup` without disallowed tags, attributes, CSS properties and URL schemes."""
    return _get_cleaner().clean(markup)


@cache
def _get_cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=set(ALLOWED_TAGS),
        attributes={"*": set(ALLOWED_ATTRIBUTES)},
        filter_style_properties=set(_CSS_PROPERTIES),
        url_schemes={"http", "https", "mailto"},
        link_rel=None,
    )
