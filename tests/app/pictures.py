"""Turns the app's SVG screenshots into PNG on a true grid of cells. Needs `rsvg-convert`."""

import html
import os
import re
import subprocess

from rich.cells import cell_len

CELL = 12.2
#: From before HOME is changed, since the font may be installed there.
_ENVIRONMENT = dict(os.environ)
_RUN = re.compile(r'<text (class="[^"]*") x="([\d.]+)" (y="[^"]*") textLength="[^"]*" ([^>]*)>([^<]*)</text>')


def on_grid(svg):
    """Each character placed by itself: renderers drop leading spaces, join ligatures and misplace CJK."""

    def place(run):
        x, placed = float(run[2]), []
        for character in html.unescape(run[5]):
            if not character.isspace():
                placed.append(f'<text {run[1]} x="{x:.1f}" {run[3]} {run[4]}>{html.escape(character)}</text>')
            x += CELL * cell_len(character)
        return "".join(placed)

    return _RUN.sub(place, re.sub(r"@font-face\s*{.*?}", "", svg, flags=re.S))


def save_png(app, path):
    svg = on_grid(app.export_screenshot())
    subprocess.run(
        ["rsvg-convert", "--zoom", "0.75", "-o", str(path)], input=svg.encode(), check=True, env=_ENVIRONMENT
    )
