"""One warning per file for the lines that a reader skips or cannot read unambiguously."""

import logging
from dataclasses import dataclass

_LOGGER = logging.getLogger("kospace.formats")


@dataclass
class LineCounter:
    """Counts the occurrences of one problem, and records the line of the first."""

    description: str
    count: int = 0
    first_line_number: int = 0

    def add_line(self, line_number: int) -> None:
        self.count += 1
        self.first_line_number = self.first_line_number or line_number


def log_line_counts(file_name: str, *counters: LineCounter) -> None:
    """Log the nonzero `counters` as a single warning."""
    messages = [
        f"{counter.description}: {counter.count} (first at line {counter.first_line_number})"
        for counter in counters
        if counter.count
    ]
    if messages:
        _LOGGER.warning("%s: %s", file_name, "; ".join(messages))
