"""Draws the masks of an image occlusion card as SVG. In Anki, a script draws them on a canvas.

Each mask is a cloze such as `image-occlusion:rect:left=.1:top=.2:width=.3:height=.1:oi=1`, whose
lengths are fractions of the image's size.
"""

import html
import re
from collections.abc import Iterable, Mapping
from operator import itemgetter
from string.templatelib import Template

from deckproof.web.escaping import render_html

CANVAS = re.compile(r"""<canvas id=["']?image-occlusion-canvas\b[^<>]*>\s*</canvas>""")
_MASK = re.compile(r"image-occlusion:(\w+)")
_PROPERTY = re.compile(r":(\w+)=((?:\\.|[^:\\])*)")
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")
_ANGLE_STEPS_PER_TURN = 10_000


def render_masks(clozes: Iterable[tuple[str, bool]], *, is_answer: bool) -> str:
    """Return the element that replaces `CANVAS`.

    Each of `clozes` is a cloze's text, and whether this card asks for it. Those are drawn last.
    """
    shapes = []
    for text, is_active in sorted(clozes, key=itemgetter(1)):
        mask = _MASK.match(text)
        properties = dict(_PROPERTY.findall(text))
        # `oi` is set in the mode "Hide All, Guess One".
        if mask and (is_active or properties.get("oi") == "1"):
            state = ("revealed" if is_answer else "active") if is_active else "inactive"
            shapes.append(t'<g class="dp-{state}">{_render_shape(mask[1], properties)}</g>')
    return render_html(t'<div id="image-occlusion-canvas"><svg>{shapes}</svg></div>')


def _render_shape(kind: str, properties: Mapping[str, str]) -> Template:
    def get_number(name: str, default: float = 0) -> float:
        number = _NUMBER.fullmatch(properties.get(name, ""))
        return float(number[0]) if number else default

    left, top = get_number("left"), get_number("top")
    turns = get_number("angle") / _ANGLE_STEPS_PER_TURN
    style = f"transform-origin: {left:%} {top:%}; rotate: {turns:f}turn"
    match kind:
        case "rect":
            size = t'width="{get_number("width"):%}" height="{get_number("height"):%}"'
            return t'<rect x="{left:%}" y="{top:%}" {size} style="{style}"/>'
        case "ellipse":
            rx, ry = get_number("rx"), get_number("ry")
            center = t'cx="{left + rx:%}" cy="{top + ry:%}"'
            return t'<ellipse {center} rx="{rx:%}" ry="{ry:%}" style="{style}"/>'
        case "polygon":
            return _render_polygon(properties.get("points", ""), left, top)
        case "text":
            text = html.unescape(re.sub(r"\\(.)", r"\1", properties.get("text", "")))
            style += f"; font-size: {100 * get_number('fs', 0.05) * get_number('scale', 1):f}cqh"
            return t'<text x="{left:%}" y="{top:%}" style="{style}">{text}</text>'
    return t""


def _render_polygon(points: str, left: float, top: float) -> Template:
    """Return the polygon through `points`, moved so that its bounds start at `left` and `top`."""
    numbers = list(map(float, _NUMBER.findall(points)))
    x, y = min(numbers[::2], default=0) - left, min(numbers[1::2], default=0) - top
    # Unlike the other shapes, a polygon takes no percentages.
    view = t'viewBox="{x:f} {y:f} 1 1" preserveAspectRatio="none"'
    return t'<svg {view}><polygon points="{points}"/></svg>'
