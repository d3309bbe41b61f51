"""Draws accuracy against speed, from the tables in docs/benchmarks.md."""

import re
import statistics
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

_DOCS_DIRECTORY = Path(__file__).parent.parent / "docs"

type Table = list[dict[str, str]]  # each row's cells, by column header


class Panel(NamedTuple):
    title: str
    metric: str
    scores: Table  # a row for each evaluation set, and a column for each tool
    speed_task: str  # the first cell of its rows in the table of speed.py
    our_tool: str = "kospace"


def draw_chart() -> None:
    text = (_DOCS_DIRECTORY / "benchmarks.md").read_text("utf-8")
    treebanks = [row for row in parse_table(text, "Word F1") if row["Word F1"].startswith("ud_")]
    hashtag_scores = parse_table(text, "Exactly right")
    panels = [
        Panel("Korean", "Mean F1", parse_table(text, "Spaceless, F1"), "Korean batch"),
        Panel("English hashtags", "Mean exact match", hashtag_scores, "Hashtag batch", "hashseg"),
        Panel("Chinese", "Mean word F1, UD sets", treebanks, "Chinese batch"),
    ]
    speed_table = parse_table(text, "Task", "Peer")
    figure = Figure(figsize=(10, 3.3), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels)), panels, strict=True):
        speed_rows = [row for row in speed_table if row["Task"] == panel.speed_task]
        rates = {row["Peer"]: row["Peer a second"] for row in speed_rows}
        rates[panel.our_tool] = speed_rows[0]["Ours a second"]
        for tool in (name for name in rates if name in panel.scores[0]):
            mean_score = statistics.mean(float(row[tool]) for row in panel.scores)
            point, is_ours = (
                (float(rates[tool].replace(",", "")), mean_score),
                tool == panel.our_tool,
            )
            axes.plot(*point, "D" if is_ours else "o", color="#0b5d55" if is_ours else "gray")
            axes.annotate(tool, point, (0, 7), textcoords="offset points", ha="center")
        x_label = f"{speed_rows[0]['Unit'].capitalize()} a second, one core"
        axes.set(title=panel.title, xlabel=x_label, ylabel=panel.metric, xscale="log")
        axes.xaxis.set(major_formatter=EngFormatter(), minor_formatter=NullFormatter())
        axes.margins(0.4, 0.2)
        axes.grid(alpha=0.3)
    figure.savefig(_DOCS_DIRECTORY / "accuracy_and_speed.png", dpi=100, metadata={"Software": None})


def parse_table(text: str, *first_headers: str) -> Table:
    """Return the first Markdown table in `text` whose header starts with `first_headers`."""
    prefix = f"| {' | '.join(first_headers)} |"
    match = re.search(rf"(?m)^{re.escape(prefix)}.*\n\| ---.*\n(?:\|.*\n)+", text)
    if not match:
        raise SystemExit(f"benchmarks.md must contain a table whose header starts with {prefix!r}")
    header, _, *rows = (line[2:-2].split(" | ") for line in match[0].splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


if __name__ == "__main__":
    draw_chart()
