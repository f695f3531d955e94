"""Greedy label placement that avoids markers, lines and other labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy from matplotlib.axes import Axes

from deckproof.expr.values import Array
from deckproof.figures.style import MUTED_COLOR

# Lengths are in typographic points.
_MARKER_CLEARANCE = 4.0
# The candidate distances between a label and its anchor.
_GAPS = np.arange(4.0, 160, 6)
_DIRECTION_COUNT = 24
# A label farther than this from its anchor gets a leader line.
_LEADER_THRESHOLD = 12


class Label(NamedTuple):
    """A text to draw near `anchor`, which is in data coordinates."""

    text: str
    anchor: Array
    font_size: float
    color: str


def draw_point_labels(
    axes: Axes,
    labels: Sequence[Label],
    marker_points: Array,
    line_points: Array,
    origin: Sequence[float] = (0, 0),
) -> None:
    """Draw `labels` on `axes`, clear of `marker_points` and the `line_points` sampled along lines.

    A label prefers the side that is away from `origin`. This freezes the layout, so call it
    after everything else is drawn.
    """
    figure = axes.get_figure(root=True)
    assert figure
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    pixels_per_point = figure.dpi / 72
    to_pixels = axes.transData.transform
    markers = to_pixels(marker_points) / pixels_per_point
    lines = to_pixels(line_points) / pixels_per_point
    frame = np.array(axes.get_window_extent().get_points()) / pixels_per_point
    # The center and half-size of each label drawn so far.
    boxes: list[tuple[Array, Array]] = []
    for label in labels:
        text = axes.text(0, 0, label.text, fontsize=label.font_size, color=label.color)
        text.set(ha="center", va="center")
        half_size = np.array(text.get_window_extent().size) / pixels_per_point / 2 + 1
        anchor = to_pixels(label.anchor) / pixels_per_point
        dx, dy = anchor - to_pixels(origin) / pixels_per_point
        best_cost, best_center, best_gap = np.inf, anchor, 0.0
        for center, gap in _generate_candidates(anchor, half_size, float(np.arctan2(dy, dx))):
            covered = (np.abs(markers - center) < half_size + _MARKER_CLEARANCE).all(axis=1).sum()
            crosses_line = (np.abs(lines - center) < half_size + 2).all(axis=1).any()
            overlaps = sum((abs(other - center) < half_size + size).all() for other, size in boxes)
            is_outside = any(center - half_size < frame[0]) or any(center + half_size > frame[1])
            cost = 1e6 * (overlaps + is_outside) + 1e3 * covered + 100 * crosses_line + gap
            if cost < best_cost:
                best_cost, best_center, best_gap = cost, center, gap
            # Every later candidate costs at least `gap`.
            if best_cost <= gap:
                break
        boxes.append((best_center, half_size))
        to_data = axes.transData.inverted().transform
        text.set_position(tuple(to_data(best_center * pixels_per_point)))
        if best_gap > _LEADER_THRESHOLD:
            edge = np.clip(anchor, best_center - half_size, best_center + half_size)
            endpoints = np.array([label.anchor, to_data(edge * pixels_per_point)]).T
            axes.plot(*endpoints, color=MUTED_COLOR, linewidth=0.6, zorder=1)


def _generate_candidates(
    anchor: Array, half_size: Array, preferred_angle: float
) -> Iterator[tuple[Array, float]]:
    """Yield label centers and their gaps from `anchor`, by gap and then by `preferred_angle`."""
    steps = sorted(range(-_DIRECTION_COUNT // 2, _DIRECTION_COUNT // 2), key=abs)
    for gap in _GAPS:
        for step in steps:
            angle = preferred_angle + 2 * np.pi * step / _DIRECTION_COUNT
            direction = np.array([np.cos(angle), np.sin(angle)])
            # `gap` is measured to the edge of the label, not to its center.
            distance = 1 / (np.abs(direction) / (half_size + gap)).max()
            yield anchor + direction * distance, float(gap)
