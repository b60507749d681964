"""Reads the JSON lines of the other benchmarks, prints the ratios to the peers, and draws them.

Usage: python bench/compare.py CHART.svg < results.jsonl
"""

import json
import sys
from pathlib import Path

PEERS = {"Tiltyard": "tiltyard-always", "boardgame.io": "boardgameio-always", "Colyseus": "colyseus-always"}
COLOURS = {"Tiltyard": "#b4452f", "boardgame.io": "#7d8794", "Colyseus": "#b9c0c9"}
MEASURES = {
    "50 matches: CPU a command, µs": ("load", "server_cpu_us"),
    "One match: CPU a command, µs": ("single", "server_cpu_us"),
    "100 spectators: CPU a command, µs": ("spectators", "server_cpu_us"),
    "Memory an idle match, KiB": ("idle", "rss_kib_per_match"),
    "Bytes down a command": ("load", "bytes_down"),
}
WIDTH, LABEL, LONGEST_BAR, ROW, GROUP = 640, 110, 450, 20, 96

Figures = dict[str, dict[str, float]]


def chart(figures: Figures) -> str:
    shapes = []
    for group, (title, values) in enumerate(figures.items()):
        top = 24 + group * GROUP
        shapes.append(f'<text x="12" y="{top}" font-weight="bold">{title}</text>')
        for row, (name, value) in enumerate(values.items()):
            y, length = top + 8 + row * ROW, round(LONGEST_BAR * value / max(values.values()))
            shapes += [
                f'<text x="12" y="{y + 13}">{name}</text>',
                f'<rect x="{LABEL}" y="{y}" width="{length}" height="{ROW - 4}" fill="{COLOURS[name]}"/>',
                f'<text x="{LABEL + length + 6}" y="{y + 13}">{value:,.0f}</text>',
            ]
    size = f'width="{WIDTH}" height="{len(figures) * GROUP + 8}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def main(chart_file: str) -> None:
    lines = [json.loads(line) for line in sys.stdin]
    runs = {line["peer"]: line for line in reversed(lines) if "peer" in line}
    figures = {
        title: {name: runs[peer][scenario][field] for name, peer in PEERS.items()}
        for title, (scenario, field) in MEASURES.items()
    }
    for title, values in figures.items():
        own, *others = values.items()
        ratios = ", ".join(f"{own[1] / value:.2f}x {name} ({value:g})" for name, value in others)
        print(f"{title}: {own[1]:g} = {ratios}")
    rates = {line["engine"]: line["commands_per_cpu_s"] for line in lines if "engine" in line}
    own_rate, their_rate = rates["tiltyard, bench-duel"], rates["boardgame.io reducer, duel"]
    ratio = f"{own_rate / their_rate:.2f}x boardgame.io ({their_rate})"
    print(f"In process, commands a CPU-second: {own_rate} = {ratio}")
    Path(chart_file).write_text(chart(figures), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
