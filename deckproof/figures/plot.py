"""The plain-data description of a figure."""

from typing import Any, NamedTuple

type PlotData = dict[str, Any]


class Plot(NamedTuple):
    """A planned figure, ready for rendering."""

    kind: str
    # Numbers, flags and labels that fully determine the image. The keys are hashed into
    # `file_name`, so renaming one renames released media files.
    data: PlotData
    # Derived from `data`, so that the file is rendered again exactly when `data` changes.
    file_name: str
    alt_text: str
    is_on_front: bool
