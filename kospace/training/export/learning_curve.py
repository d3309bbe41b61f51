"""The plot of the training loss and the dev score."""

from collections.abc import Sequence
from pathlib import Path

from kospace.training.progress import ValidationRecord

CURVE_FILE = "learning_curve.png"


def draw_learning_curve(
    records: Sequence[ValidationRecord],
    selected: ValidationRecord | None,
    metric_name: str,
    path: Path,
) -> None:
    """`selected` is the record of the checkpoint that was exported, if any."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    loss_axes, score_axes = figure.subplots(1, 2)
    losses = [(record.epochs, record.loss) for record in records if record.step]
    loss_axes.plot(*zip(*losses, strict=True), ".-")
    loss_axes.set(title="Training loss per gap", xlabel="Epochs")
    scores = [(record.epochs, record.score) for record in records]
    score_axes.plot(*zip(*scores, strict=True), ".-")
    score_axes.set(title=metric_name, xlabel="Epochs")
    if selected:
        point = selected.epochs, selected.score
        score_axes.plot(*point, "o", fillstyle="none", markersize=10, label="kept")
        score_axes.legend(loc="lower right")
    for axes in (loss_axes, score_axes):
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=90, metadata={"Software": None})
