"""Builds HTML from template strings, in which every interpolated text is escaped."""

import html
from string.templatelib import Template


class Html(str):
    """Trusted markup, which `render_html` does not escape."""

    __slots__ = ()


def render_html(template: Template) -> Html:
    """Return `template` as HTML. A value may be text, a number, `Html`, a template or a list."""
    parts = (p if isinstance(p, str) else _render_value(p.value, p.format_spec) for p in template)
    return Html("".join(parts))


def _render_value(value: object, format_spec: str) -> str:
    match value:
        case Html():
            return value
        case Template():
            return render_html(value)
        case list():
            return "".join(_render_value(item, format_spec) for item in value)
    return html.escape(format(value, format_spec))
