"""Weighted training text, and its shuffling into shards."""

import functools
import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kospace.array_types import Bytes, Floats, Indices
from kospace.training.data.corpus import Corpus
from kospace.training.data.line_store import LineStore
from kospace.training.recipes import BaseRecipe

# Large enough to fill batches of every window length, small enough to copy cheaply.
_SHARD_CHARACTERS = 6_000_000

type Partition = tuple[Corpus, Floats]  # with the weight of each line
type PartitionLoader = Callable[[], Partition]


class TrainingDataset(NamedTuple):
    """The text in partitions, of which only one is in memory at a time."""

    partition_loaders: Sequence[PartitionLoader]
    character_count: int
    epoch_characters: float  # the count with each character multiplied by its line's weight
    digest: str

    @classmethod
    def from_corpora(cls, corpora: Sequence[Corpus], weights: Sequence[float]) -> TrainingDataset:
        parts = list(itertools.compress(corpora, weights))
        corpus = Corpus.from_parts(parts)
        line_counts = [len(part.line_ends) for part in parts]
        line_weights = np.array([*filter(None, weights)], np.float32).repeat(line_counts)
        digest = hashlib.sha256()
        columns = corpus.code_points, corpus.targets, corpus.teacher_features, corpus.site_kinds
        for array in (corpus.line_ends, *columns, line_weights):
            digest.update(array.tobytes())
        epoch_size = float(corpus.line_lengths @ line_weights)
        return cls([lambda: (corpus, line_weights)], len(corpus), epoch_size, digest.hexdigest())

    @classmethod
    def from_line_store(cls, store: LineStore, weights: Sequence[float]) -> TrainingDataset:
        """`weights` has the weight of each source."""

        def load_partition(buckets: list[int]) -> Partition:
            source_indices, lines = zip(*store.read_entries(buckets), strict=True)
            return Corpus.from_lines(lines), np.array(weights, np.float32).take(source_indices)

        loaders: list[PartitionLoader] = [
            functools.partial(load_partition, buckets) for buckets in store.partition_buckets()
        ]
        if len(loaders) == 1:
            partition = loaders[0]()
            loaders = [lambda: partition]
        counts = store.character_counts
        epoch_size = sum(weights[source_index] * count for source_index, count in counts.items())
        return cls(loaders, counts.total(), epoch_size, f"{store.digest}{weights}")

    def add_corpus(self, corpus: Corpus, weight: float) -> TrainingDataset:
        """Return a dataset that also has the small `corpus`, `weight` times per epoch."""
        partition_weight = weight / max(len(self.partition_loaders), 1)
        added = TrainingDataset.from_corpora([corpus], [partition_weight])
        _, added_weights = added.partition_loaders[0]()

        def load_merged_partition(load_partition: PartitionLoader) -> Partition:
            part, weights = load_partition()
            return Corpus.from_parts([part, corpus]), np.concatenate([weights, added_weights])

        loaders = [
            functools.partial(load_merged_partition, load) for load in self.partition_loaders
        ]
        return TrainingDataset(
            loaders or added.partition_loaders,
            self.character_count + added.character_count,
            self.epoch_characters + weight * added.character_count,
            self.digest + added.digest,
        )

    def select_hashtags(self) -> TrainingDataset:
        """Return the hashtags alone. The dataset must have one partition, and some hashtags."""
        (load_partition,) = self.partition_loaders
        corpus, line_weights = load_partition()
        line_indices = corpus.is_hashtag[corpus.line_ends - 1].nonzero()[0]
        hashtags, weights = corpus.select_lines(line_indices), line_weights[line_indices]
        epoch_size = float(hashtags.line_lengths @ weights)
        digest = f"{self.digest}hashtags"
        return TrainingDataset([lambda: (hashtags, weights)], len(hashtags), epoch_size, digest)

    def sample_corpus(self, character_count: int) -> Corpus:
        """Return random lines with about `character_count` characters in total."""
        corpus, _ = self.partition_loaders[0]()
        line_indices = np.random.default_rng(0).permutation(len(corpus.line_ends))
        line_count = corpus.line_lengths[line_indices].cumsum().searchsorted(character_count) + 1
        return corpus.select_lines(line_indices[:line_count])

    def iter_shards(self, recipe: BaseRecipe) -> Iterator[tuple[Corpus, np.random.Generator]]:
        """Yield seeded shards without end. A line's weight is its expected count per epoch."""
        for epoch in itertools.count():
            rng = np.random.default_rng([recipe.seed, epoch])
            for partition_index in rng.permutation(len(self.partition_loaders)):
                corpus, line_weights = self.partition_loaders[partition_index]()
                lengths = corpus.line_lengths
                repeats = (line_weights + rng.random(len(lengths))).astype(np.intp)
                line_indices = rng.permutation(np.arange(len(lengths)).repeat(repeats))
                if not len(line_indices):
                    continue
                fold_indices = corpus.fold_indices[corpus.line_ends[line_indices] - 1]
                for shard in _split_into_shards(line_indices, lengths[line_indices], fold_indices):
                    line_mask = rng.random(len(shard)) < recipe.punctuation_dropout
                    yield corpus.select_lines(shard).remove_punctuation(line_mask), rng


def _split_into_shards(
    line_indices: Indices, lengths: Indices, fold_indices: Bytes
) -> Iterator[Indices]:
    """Interleave the folds. A shard has only one fold, since each has its own vocabulary."""
    lines_by_fold = [line_indices[fold_indices == index] for index in np.unique(fold_indices)]
    round_count = lengths.sum() // (_SHARD_CHARACTERS * len(lines_by_fold)) + 1
    shards_by_fold = (np.array_split(lines, round_count) for lines in lines_by_fold)
    for shards in zip(*shards_by_fold, strict=True):
        yield from filter(len, shards)
