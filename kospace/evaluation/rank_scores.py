"""The rank score of Cho et al. (2018), section 4.2.1, which compares systems by human judgement."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kospace.errors import KospaceError
from kospace.formats.columns import create_column_error, normalize_column_name


class RankScore(NamedTuple):
    system: str
    mean_rank: float
    score: float  # (N + 1 - mean rank) / N for N systems: 1 if always first, 1/N if always last


def compute_rank_scores(
    rows: Sequence[Sequence[str]], columns: Sequence[str], table_name: str
) -> list[RankScore]:
    """Score each system from its ranks. Ties get their minimum rank (1, 1, 3), however written.

    Args:
        rows: A header, then a row for each judgement.
        columns: The systems to compare. If empty, every column that contains a number.
        table_name: The prefix of error messages.
    """
    numbered_rows = [
        (row_number, row) for row_number, row in enumerate(rows, 1) if any(map(str.strip, row))
    ]
    if len(numbered_rows) < 2:
        raise KospaceError(
            f"{table_name}: expected a header and at least one row of ranks; "
            f"received {len(numbered_rows)} non-empty row(s)"
        )
    header, judgements = list(map(normalize_column_name, numbered_rows[0][1])), numbered_rows[1:]
    for system in set(map(normalize_column_name, columns)) - set(header):
        raise create_column_error(table_name, system, header)
    column_indices = [
        header.index(normalize_column_name(system)) for system in dict.fromkeys(columns)
    ] or [
        index
        for index in range(len(header))
        if any(_parse_rank(row, index) for _, row in judgements)
    ]
    if len(column_indices) < 2:
        raise KospaceError(
            f"{table_name}: expected at least 2 columns of ranks; received {len(column_indices)}"
        )
    if not columns and all(_parse_rank(header, index) for index in column_indices):
        raise KospaceError(f"{table_name}: the first row must name the systems; received {header}")
    for row_number, row in judgements:
        for index in column_indices:
            if not 1 <= _parse_rank(row, index) <= len(column_indices):
                raise KospaceError(
                    f"{table_name}, row {row_number}: {header[index]!r} must be a rank from 1 to "
                    f"{len(column_indices)}; received {''.join(row[index : index + 1])!r}. "
                    "If it is not a system, name the systems with `columns`"
                )
    ranks = np.array(
        [[_parse_rank(row, index) for index in column_indices] for _, row in judgements]
    )
    mean_ranks = (1 + (ranks[:, None, :] < ranks[:, :, None]).sum(axis=2)).mean(axis=0).tolist()
    return [
        RankScore(header[index], mean, (len(column_indices) + 1 - mean) / len(column_indices))
        for index, mean in zip(column_indices, mean_ranks, strict=True)
    ]


def _parse_rank(row: Sequence[str], index: int) -> float:
    """Return 0 if the cell is absent or is not a number."""
    try:
        return float(row[index].replace(",", "."))
    except IndexError, ValueError:
        return 0
