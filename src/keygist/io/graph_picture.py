"""A topic graph as an SVG picture: its keywords round a circle, in order of appearance."""

import math
from collections.abc import Mapping
from typing import Any

from keygist.io.svg import FONT, add, finished, label, label_width, new_picture, printable

_COLOURS = {"keyword": "#1565c0", "empty": "#9e9e9e"}
_SPACING, _MARGIN, _TOP = 9, 24, 44  # pixels; the first is the radius that each vertex needs


def graph_picture(graph: Mapping[str, Any]) -> str:
    """Of what `keygist.graph` returns. Weight thickens an edge; sentences enlarge a vertex."""
    title, *vertices = graph["vertices"]
    names = [vertex["text"] or "(no keyword)" for vertex in vertices]
    radius = max(110, _SPACING * len(vertices))
    across = radius + _MARGIN + max(map(label_width, names), default=0) + FONT
    width = max(2 * across, _MARGIN + sum(map(label_width, title["text"])) * 16 // FONT)
    angles = [2 * math.pi * (at + 0.5) / len(vertices) for at in range(len(vertices))]
    points = [(round(radius * math.sin(a), 1), round(-radius * math.cos(a), 1)) for a in angles]

    picture = new_picture()
    add(picture, "text", printable(title["text"]), x=12, y=24, font_size=16)
    drawing = add(picture, "g", transform=f"translate({width // 2} {_TOP + _MARGIN + radius})")
    heaviest = max((edge["weight"] for edge in graph["edges"]), default=1)
    for edge in graph["edges"]:
        left, right, share = edge["from"] - 1, edge["to"] - 1, edge["weight"] / heaviest
        ends = dict(zip(("x1", "y1", "x2", "y2"), points[left] + points[right], strict=True))
        stroke = {"stroke_width": f"{0.5 + 2 * share:.2f}", "opacity": f"{0.1 + 0.5 * share:.2f}"}
        line = add(drawing, "line", None, stroke=_COLOURS["keyword"], **stroke, **ends)
        add(line, "title", f"{label(names[left])}, {label(names[right])}: {edge['weight']:g}")
    for vertex, name, (x, y) in zip(vertices, names, points, strict=True):
        size = min(11, 3 + 2 * math.sqrt(len(vertex["sentences"])))
        dot = add(drawing, "circle", cx=x, cy=y, r=f"{size:.1f}", fill=_COLOURS[vertex["kind"]])
        held = (graph["sentences"][number]["text"] for number in vertex["sentences"])
        add(dot, "title", "\n".join(map(printable, held)))
        outside = {"x": round(x * (1 + 16 / radius)), "y": round(y * (1 + 18 / radius)) + 4}
        add(drawing, "text", label(name), text_anchor="start" if x >= 0 else "end", **outside)
    return finished(picture, width, _TOP + 2 * (_MARGIN + radius) + FONT)
