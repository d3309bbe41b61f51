"""The base class of the cleaners."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator


class Cleaner(ABC):
    item_name = "utterances"  # what `kept_count` counts, in the summary

    def __init__(self) -> None:
        self.kept_count = 0
        self.drop_counts: Counter[str] = Counter()  # by reason

    @abstractmethod
    def clean_items(self, items: Iterable[str]) -> Iterator[str]:
        """Yield the training lines of one file. `items` are its lines, cues or cells."""

    def format_summary(self) -> str:
        counts = (+self.drop_counts).most_common()
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts)
        return f"{self.item_name} kept: {self.kept_count:,}; dropped: {reasons or 'nothing'}"
