"""Draws the README's chart."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .functions import WIDE
from .targets import comparison

_OURS, _OURS_FIXED, _THEIRS = "#1f6fb4", "#86b7e0", "#b4b4b4"
_LONGEST_BAR = 6  # a longer one is cut off, and keeps its figure
_GROUP_GAP = 1.4  # in bars, which leaves room for a heading
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}  # hides the line at 1
_INCHES = 8.6, 5.2
_STYLE: Any = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "samebits"}


def _draw(axes: Axes, groups: dict[str, dict[str, float]], rows: dict[str, list[str]]) -> None:
    place, ticks = 0.0, {}
    for work, libraries in rows.items():
        place += _GROUP_GAP
        axes.text(0.05, place - 0.95, work, va="center", weight="bold", bbox=_BACKING)
        for library in libraries:
            if ratio := groups[work].get(library):
                colour = {"samebits": _OURS, "samebits, fixed": _OURS_FIXED}.get(library, _THEIRS)
                bar = axes.barh(place, min(ratio, _LONGEST_BAR), color=colour)
                axes.bar_label(bar, [f"{ratio:.2f}"], padding=3, bbox=_BACKING)
            ticks[place] = library
            place += 1
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(0, _LONGEST_BAR + 1), ylim=(place, -0.3))
    axes.set_xlabel("time over NumPy's; shorter is faster")
    axes.axvline(1, color="black", linewidth=0.7, linestyle=":", zorder=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="y", length=0)


def draw(path: Path) -> None:
    rows = {
        work: sorted(ratios.keys() - {"NumPy"}, key=lambda name: ("samebits" not in name, name))
        for work, ratios in comparison(WIDE[0]).items()
    }
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=_INCHES, layout="constrained")
        for axes, format in zip(figure.subplots(1, len(WIDE), sharey=True), WIDE, strict=True):
            _draw(axes, comparison(format), rows)
            axes.set_title(format.name)
        figure.savefig(path, metadata={"Date": None})
