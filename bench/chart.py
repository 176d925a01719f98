#!/usr/bin/env python3
"""Draws the results of `make bench`, and rewrites the tables of a page between its two markers."""

import argparse
import html
import json
import math
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BEGIN, END = "<!-- begin figures -->", "<!-- end figures -->"
# The workloads have pages of their own.
TABLES = ("Large sizes", "Small sizes", "As for other makers' GPUs", "Tiny blocks",
          "Largest grid", "Through the command", "Tiny kernels", "Long jobs", "Copies", "Front end",
          "Starts")
SERIES = (("10 ms slices", "portcompute", "#0072b2"),
          ("best chunks", "best fixed chunks", "#009e73"),
          ("chunks of 300", "chunks of 300 blocks", "#d55e00"))
NAMES_WIDTH, PANEL_WIDTH, GAP, TOP, ROW_HEIGHT = 190, 330, 40, 84, 20


@dataclass
class Run:
    device: dict[str, Any]
    targets: list[dict[str, Any]]
    rows: list[dict[str, Any]]
    remarks: list[str]

    @property
    def title(self) -> str:
        return f"{self.device['name']}, {self.device['backend']}"

    def table(self, name: str) -> list[dict[str, Any]]:
        return [row for row in self.rows if row["table"] == name]


def read_run(path: Path) -> Run:
    try:
        record = json.loads(path.read_bytes())
        run = Run(record["device"], record["targets"], record["rows"], record["remarks"])
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"{path} is not a result of make bench: {error!r}")
    if not run.device:
        sys.exit(f"{path} is from a run that opened no device")
    return run


def svg_text(x: float, y: float, text: str, anchor: str = "start") -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{html.escape(printable)}</text>'


def svg_dot(x: float, y: float, colour: str, radius: float = 4) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{colour}"/>'


def svg_line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def draw_panel(run: Run, left: float, heights: dict[str, float], powers: range) -> list[str]:
    def place(power: float) -> float:
        return left + PANEL_WIDTH * (power - powers[0]) / (powers[-1] - powers[0])

    bottom = TOP + ROW_HEIGHT * len(heights)
    title = run.title if len(run.title) <= 56 else f"{run.title[:40]}…{run.title[-15:]}"
    shapes = [svg_text(left + PANEL_WIDTH / 2, TOP - 12, title, "middle")]
    shapes += [svg_line(left, y, left + PANEL_WIDTH, y, "#eee") for y in heights.values()]
    for power in powers:
        x = place(power)
        shapes.append(svg_line(x, TOP, x, bottom, "#ddd" if power else "#333"))
        shapes.append(svg_text(x, bottom + 16, f"{2.0 ** power:g}×", "middle"))
    for row in run.table(TABLES[0]):
        # Larger dots lie under smaller ones, so that none is hidden.
        for index, (heading, _, colour) in reversed(list(enumerate(SERIES))):
            if ratio := row["figures"][heading]:
                x = place(math.log2(ratio))
                shapes.append(svg_dot(x, heights[row["name"]], colour, 3.5 + 1.5 * index))
    return shapes


def draw(runs: list[Run]) -> str:
    rows = [row for run in runs for row in run.table(TABLES[0])]
    notes = {row["name"]: row["note"] or "" for row in rows}
    heights = {name: TOP + ROW_HEIGHT * (index + 0.5) for index, name in enumerate(notes)}
    logs = [math.log2(row["figures"][heading] or 1) for row in rows for heading, _, _ in SERIES]
    powers = range(math.floor(min([-1, *logs])), math.ceil(max([1, *logs])) + 1)
    width = NAMES_WIDTH + (PANEL_WIDTH + GAP) * len(runs)
    height = TOP + ROW_HEIGHT * len(heights) + 30
    shapes = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
              f'width="{width}" font-family="sans-serif" font-size="12">',
              '<rect width="100%" height="100%" fill="white"/>',
              svg_text(12, 22, "Time over one plain launch: further left is faster")]
    for index, (_, meaning, colour) in enumerate(SERIES):
        shapes += [svg_dot(18 + 150 * index, 40, colour), svg_text(28 + 150 * index, 44, meaning)]
    for name, y in heights.items():
        suffix = " (untuned)" if "untuned" in notes[name] else ""
        shapes.append(svg_text(NAMES_WIDTH - 14, y + 4, name + suffix, "end"))
    for index, run in enumerate(runs):
        shapes += draw_panel(run, NAMES_WIDTH + (PANEL_WIDTH + GAP) * index, heights, powers)
    return "\n".join([*shapes, "</svg>\n"])


def plain(text: str | None) -> str:
    """Text that Markdown will show as it is."""
    return re.sub(r"([\\`*_\[\]|])", r"\\\1", html.escape(" ".join((text or "").split()), False))


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.{0 if value >= 1000 or value == round(value) else 1 if value >= 10 else 3}f}"


def markdown_table(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def target_cells(target: dict[str, Any]) -> list[str]:
    limit = "none" if target["limit"] is None else f"{target['relation']} {target['limit']:g}"
    if target["figure"] is None:
        return [limit, "not measured"]
    verdict = {True: ", met", False: ", **missed**", None: ""}[target["met"]]
    source = f" ({plain(target['source'])})" if target["source"] else ""
    return [limit, number(target["figure"]) + verdict + source]


def target_table(runs: list[Run]) -> str:
    """Neighbouring runs share a column of targets when theirs are the same."""
    columns = [["Measure", *(plain(target["measure"]) for target in runs[0].targets)]]
    shown: list[str] = []
    for run in runs:
        cells = [target_cells(target) for target in run.targets]
        if (limits := [limit for limit, _ in cells]) != shown:
            columns.append(["Target", *limits])
            shown = limits
        columns.append([plain(run.title), *(figure for _, figure in cells)])
    headings, *rows = [list(row) for row in zip(*columns, strict=True)]
    return markdown_table(headings, rows)


def details(run: Run) -> list[str]:
    hardware = f"{run.device['compute_units']} compute units, {run.device['driver']}"
    summary = html.escape(f"Every case on {run.title} ({hardware})")
    blocks = [f"<details><summary>{summary}</summary>"]
    for name in TABLES:
        if rows := run.table(name):
            cells = [[plain(row["name"]), *map(number, row["figures"].values()), plain(row["note"])]
                     for row in rows]
            blocks.append(markdown_table([name, *map(plain, rows[0]["figures"]), "Note"], cells))
    return [*blocks, *map(plain, run.remarks), "</details>"]


def rewrite(page: Path, runs: list[Run]) -> None:
    before, _, rest = page.read_text("utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        sys.exit(f"{page} needs the line {BEGIN} and then the line {END}")
    blocks = [BEGIN, target_table(runs), *(block for run in runs for block in details(run)), END]
    page.write_text(before + "\n\n".join(blocks) + after, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="a JSON file for each device")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the SVG file to write")
    parser.add_argument("--page", type=Path, help="a Markdown page whose tables to rewrite")
    arguments = parser.parse_args()
    try:
        runs = [read_run(path) for path in arguments.results]
        if any(len(run.targets) != len(runs[0].targets) for run in runs):
            sys.exit("these results have different targets, so they come from different versions")
        arguments.output.write_text(draw(runs), "utf-8")
        if arguments.page:
            rewrite(arguments.page, runs)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
