"""Heatmaps of a matrix, such as correlations, distances or a confusion matrix."""

import numpy as np
lazy import matplotlib
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import QuadMesh
lazy from matplotlib.colors import ListedColormap
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.formula import to_expression_text
from deckproof.expr.scope import SymbolKind
from deckproof.expr.syntax.tree import Call, get_symbol
from deckproof.expr.values import Array, remove_roundoff
from deckproof.figures.formatting import format_label, format_number, format_numbers, wrap_labels
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("values", "matrix", "The matrix to draw.", is_required=True),
    OptionKey("rows", "texts", "A name for each row; by default, from the CSV file."),
    OptionKey("columns", "texts", "A name for each column; for a square matrix, the rows' names."),
    OptionKey("numbers", "flag", "Print each value in its cell if it fits; true by default."),
)
_MAX_DIMENSION = 30
# In inches: the figure's usable width, a character of a label, and the height of a line of text.
_FIGURE_WIDTH, _CHARACTER_WIDTH, _LINE_HEIGHT = 4.05, 0.092, 0.2
_MAX_CELL_SIZE, _COLOR_BAR_WIDTH = 0.75, 0.7
_LABEL_WIDTH = 12
# Fewer than 50, above which matplotlib embeds the color bar as a bitmap.
_COLOR_COUNT = 41


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the heatmap that `spec` describes."""
    matrix = spec.values["values"]
    if matrix.shape[1] == 1 and len(spec.values.get("rows", ())) != len(matrix):
        matrix = matrix.T  # A vector is one row, unless `rows` names its elements.
    row_count, column_count = matrix.shape
    if max(matrix.shape) > _MAX_DIMENSION:
        message = f"expected at most {_MAX_DIMENSION} rows and columns"
        raise OptionError("values", f"{message}, got {row_count} × {column_count}")
    matrix = remove_roundoff(matrix, np.abs(matrix).max())
    rows, columns = spec.get_items("rows", row_count), spec.get_items("columns", column_count)
    table_rows, table_columns = _get_table_names(spec)
    rows, columns = rows or table_rows, columns or table_columns
    if row_count == column_count and not spec.scope.get_table(spec.raw_values["values"]):
        rows, columns = rows or columns, columns or rows
    rows = rows or [str(index + 1) for index in range(row_count)]
    columns = columns or [str(index + 1) for index in range(column_count)]
    has_numbers = spec.values.get("numbers", True)
    data = {"values": matrix, "rows": rows, "columns": columns, "has_numbers": has_numbers}
    alt_text = f"Heatmap of a {row_count} × {column_count} matrix"
    alt_text += f" with the columns {', '.join(columns[:8])}" + ", …" * (column_count > 8)
    summaries = (
        f"; {name}: {format_numbers(row)}" for name, row in zip(rows[:8], matrix[:8], strict=True)
    )
    return data, alt_text + ("".join(summaries) if has_numbers else "")


def _get_table_names(spec: FigureSpec) -> tuple[list[str], list[str]]:
    """Return the row and column names if `values` is a table, or its `corr` or `cov`."""
    tree = spec.scope.parse_expression(to_expression_text(spec.raw_values["values"]))
    if definition := spec.scope.symbols.get_definition(get_symbol(tree), SymbolKind.VALUE):
        tree = definition.tree
    match tree:
        case Call("corr" | "cov", (name,)) if table := spec.scope.get_table(get_symbol(name)):
            return [], [*map(format_label, table.columns)]
        case _ if (table := spec.scope.get_table(get_symbol(tree))) and min(table.values.shape) > 1:
            return [*map(format_label, table.labels)], [*map(format_label, table.columns)]
    return [], []


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the matrix in `data` on `figure`, with its numbers or else with a color bar."""
    axes, matrix = figure.subplots(), np.array(data["values"], dtype=float)
    row_count, column_count = matrix.shape
    line_count = 2 if row_count <= 10 else 1
    rows = wrap_labels(data["rows"], _LABEL_WIDTH + 4 * (column_count <= 4), line_count)
    width = _FIGURE_WIDTH - _measure_width(rows) - 0.3 * ("ylabel" in data) - 0.1
    texts = _format_cells(matrix)
    # Digits are narrower than the average letter, and are set in a smaller font.
    has_numbers = data["has_numbers"] and 0.8 * _measure_width(texts) <= width / column_count
    cell_width = min((width - _COLOR_BAR_WIDTH * (not has_numbers)) / column_count, _MAX_CELL_SIZE)
    min_height = 0.0 if rows[-1] == str(row_count) else _LINE_HEIGHT
    min_height *= 1.2 + max(name.count("\n") for name in rows)
    cell_height = max(min(cell_width, 4 / row_count), min_height, _LINE_HEIGHT * has_numbers)
    mesh = _draw_cells(axes, matrix, is_pale=has_numbers)
    if has_numbers:
        font = {"color": "black", "fontsize": 11 if _measure_width(texts) < cell_width else 9.5}
        for (row, column), text in zip(np.ndindex(matrix.shape), texts, strict=True):
            axes.text(column + 0.5, row + 0.5, text, font, ha="center", va="center_baseline")
    else:
        color_bar = figure.colorbar(mesh, cax=axes.inset_axes((1.04, 0, 0.05, 1)))
        color_bar.ax.spines[:].set_visible(False)
    axes.set_yticks(*_select_ticks(rows, cell_height))
    label_height = _set_column_labels(axes, data["columns"], cell_width)
    # A fixed aspect can push the labels off the figure, so it is only for a narrow matrix.
    if column_count * cell_width < 0.75 * width - _COLOR_BAR_WIDTH * (not has_numbers):
        axes.set_box_aspect(row_count * cell_height / (column_count * cell_width))
    caption_height = 0.45 * ("title" in data) + 0.3 * ("xlabel" in data)
    figure.set_figheight(row_count * cell_height + label_height + caption_height + 0.25)


def _measure_width(texts: list[str]) -> float:
    return _CHARACTER_WIDTH * max(len(line) for text in texts for line in text.split("\n"))


def _format_cells(matrix: Array) -> list[str]:
    """Return the text of each cell, all with the same decimal places if their sizes allow it."""
    cells, largest = matrix.ravel(), np.abs(matrix).max()
    max_decimals = 2 if 0.1 <= largest < 100 else 1 if 100 <= largest < 1000 else 0
    exact = (n for n in range(max_decimals) if np.array_equal(cells.round(n), cells))
    decimals = next(exact, max_decimals)
    # The offset rounds a half away from zero, as `\val` does.
    texts = (f"{cell * (1 + 1e-12):z.{decimals}f}" for cell in cells)
    if not (0.1 <= largest < 1e9):
        texts = (format_number(cell) for cell in cells)
    return [text.replace("-", "−") for text in texts]


def _draw_cells(axes: Axes, matrix: Array, *, is_pale: bool) -> QuadMesh:
    """Color each cell. Signed values and correlations get a scale that diverges from zero."""
    limit = float(np.abs(matrix).max()) or 1.0
    is_correlation = (
        limit == 1 and np.array_equal(matrix, matrix.T) and (np.diag(matrix) == 1).all()
    )
    is_diverging = is_correlation or matrix.min() < 0
    # Under numbers only the pale half of the scale is used, so that they are legible at night too.
    levels = np.linspace(-1 if is_diverging else 0, 1, _COLOR_COUNT) * (0.5 if is_pale else 1)
    colors = ListedColormap(matplotlib.colormaps["RdBu"]((1 + levels) / 2))
    mesh = axes.pcolormesh(matrix, cmap=colors, vmin=-limit if is_diverging else 0, vmax=limit)
    mesh.set(edgecolor="white", linewidth=1 if max(matrix.shape) <= 15 else 0.3)
    axes.invert_yaxis()
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return mesh


def _select_ticks(names: list[str], cell_size: float) -> tuple[Array, list[str]]:
    """Return the positions and names of every k-th cell, for the least k at which they fit."""
    step = int(np.ceil(0.8 * _LINE_HEIGHT / cell_size))
    return np.arange(0.5, len(names), step), names[::step]


def _set_column_labels(axes: Axes, names: list[str], cell_width: float) -> float:
    """Label the columns horizontally if the names fit. Return the labels' height in inches."""
    wrapped = wrap_labels(names, _LABEL_WIDTH, 2)
    if _measure_width(wrapped) < cell_width:
        axes.set_xticks(np.arange(0.5, len(names)), wrapped)
        return _LINE_HEIGHT * (1 + max(name.count("\n") for name in wrapped))
    if cell_width < 2 * _LINE_HEIGHT:
        wrapped = wrap_labels(names, _LABEL_WIDTH)
    axes.set_xticks(*_select_ticks(wrapped, cell_width), rotation=90)
    return _measure_width(wrapped)
