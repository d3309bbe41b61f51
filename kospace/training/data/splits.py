"""Splitting a manifest's sources into deduplicated training lines and dev sets."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kospace.errors import KospaceError
from kospace.evaluation.edits import LinePair, read_pairs
from kospace.evaluation.hashtags import LabeledHashtag, read_hashtags
from kospace.evaluation.metrics import remove_spaces
from kospace.evaluation.rules import MarkedSentence, read_marked_file
from kospace.training.data.line_store import Entry, LineStore
from kospace.training.data.sources import read_source_lines
from kospace.training.manifest import Manifest, Source
from kospace.training.progress import ProgressCallback

HELD_OUT_KEY = "held-out lines"  # public, and stored in `dev_scores`

_MIN_LINES = 20
_HELD_OUT_FRACTION = 0.1
_MAX_HELD_OUT_LINES = 2000
_MAX_HELD_OUT_CHARACTERS = 300_000


class DataSplits(NamedTuple):
    line_store: LineStore  # the training lines
    dev_lines: dict[str, list[str]]  # by the name of their set
    dev_hashtags: dict[str, list[LabeledHashtag]]
    dev_rules: dict[str, list[MarkedSentence]]
    dev_pairs: dict[str, list[LinePair]]
    excluded_lines: list[str]  # the dev and held-out lines, without their spaces

    def group_lines_by_source(self, source_count: int) -> list[list[str]]:
        lines: list[list[str]] = [[] for _ in range(source_count)]
        for source_index, line in self.line_store.read_entries():
            lines[source_index].append(line)
        return lines


def read_splits(
    manifest: Manifest, store_directory: Path, progress_callback: ProgressCallback
) -> DataSplits:
    """Read the sources into the empty `store_directory`, without duplicates or dev lines."""

    def read_lines(source: Source) -> Iterator[str]:
        directories = manifest.data_directory, store_directory.parent
        return read_source_lines(source, *directories, progress_callback)

    sources, store = manifest.sources, LineStore(store_directory)
    dev_lines = {name: list(read_lines(source)) for name, source in _list_dev_sources(manifest)}
    for source_index, source in enumerate(sources):
        store.add_entries((source_index, line) for line in read_lines(source))

    # A line may be both gold and relabelled, so only sources with equal roles have duplicates.
    # The weights' values do not count, so that changing one keeps the cached tags and labels.
    groups = [(s.kind, s.weight > 0, s.teacher_weight > 0, s.relabel) for s in sources]
    # Repeated names and hashtags are kept, since the lexicon counts them.
    is_prose = [source.kind in ("text", "raw") for source in sources]
    duplicate_count = gold_count = 0

    def remove_duplicates(entries: list[Entry]) -> list[Entry]:
        nonlocal duplicate_count, gold_count
        unique: dict[object, Entry] = {}
        for index, (source_index, line) in enumerate(entries):
            key = (groups[source_index], line) if is_prose[source_index] else index
            unique.setdefault(key, (source_index, line))
        duplicate_count += len(entries) - len(unique)
        gold_count += len(_select_gold_lines(entries, sources))
        return sorted(unique.values())

    store.filter_buckets(remove_duplicates)
    if sources and not dev_lines:
        dev_lines = {HELD_OUT_KEY: _select_held_out_lines(store, sources, gold_count)}
    excluded = {remove_spaces(line) for lines in dev_lines.values() for line in lines}
    dev_rules = {
        path.name: read_marked_file(manifest.data_directory / path)
        for path in manifest.dev_rule_files
    }
    excluded |= {sentence.spaceless for sentences in dev_rules.values() for sentence in sentences}
    dev_pairs = {
        path.name: read_pairs(manifest.data_directory / path) for path in manifest.dev_pair_files
    }
    excluded |= {remove_spaces(pair.correct) for pairs in dev_pairs.values() for pair in pairs}
    if manifest.orthography and (held_out_file := manifest.orthography.held_out_file):
        excluded |= {sentence.spaceless for sentence in read_marked_file(held_out_file)}
    line_count = 0

    def remove_dev_lines(entries: list[Entry]) -> list[Entry]:
        nonlocal line_count
        remaining = [entry for entry in entries if remove_spaces(entry[1]) not in excluded]
        line_count += len(remaining)
        return remaining

    store.filter_buckets(remove_dev_lines)
    if sources:
        if not any(sources[source_index].weight for source_index in store.character_counts):
            raise KospaceError("every training line is also a dev line; pass other text as `dev`")
        progress_callback(
            f"{line_count:,} lines to learn from ({store.character_counts.total():,} characters), "
            f"{len(excluded):,} to score on, {duplicate_count:,} duplicates removed"
        )
    dev_hashtags = {
        path.name: read_hashtags(manifest.data_directory / path)
        for path in manifest.dev_hashtag_files
    }
    return DataSplits(store, dev_lines, dev_hashtags, dev_rules, dev_pairs, sorted(excluded))


def _list_dev_sources(manifest: Manifest) -> list[tuple[str, Source]]:
    """A dev file is read and cleaned like the first source that has its extension."""
    dev_sources: dict[str, Source] = {}
    for path in manifest.dev_files:
        if path.name in dev_sources:
            raise KospaceError(f"dev files must have distinct names; received {path.name} twice")
        matches = (source for source in manifest.sources if source.path.suffixes == path.suffixes)
        overrides = {"path": path, "kind": "text", "sample_fraction": 1.0}
        dev_sources[path.name] = next(matches, Source(file=path)).model_copy(update=overrides)
    return list(dev_sources.items())


def _select_gold_lines(entries: Sequence[Entry], sources: Sequence[Source]) -> list[str]:
    """Lines that differ only in their spacing count once."""
    lines = (line for source_index, line in entries if sources[source_index].is_gold)
    return list({remove_spaces(line): line for line in lines}.values())


def _select_held_out_lines(
    store: LineStore, sources: Sequence[Source], gold_count: int
) -> list[str]:
    """The result is independent of the seed and the file order, so that runs are comparable."""
    if gold_count < _MIN_LINES:
        raise KospaceError(
            f"the corpus must have at least {_MIN_LINES} distinct lines, to hold some out; "
            f"received {gold_count}"
        )
    line_count = min(round(_HELD_OUT_FRACTION * gold_count), _MAX_HELD_OUT_LINES)
    entries = (entry for entry in store.read_entries() if sources[entry[0]].is_gold)
    lines = _select_gold_lines(list(itertools.islice(entries, line_count)), sources)
    offsets = itertools.accumulate(map(len, lines), initial=0)
    return list(itertools.compress(lines, (start < _MAX_HELD_OUT_CHARACTERS for start in offsets)))
