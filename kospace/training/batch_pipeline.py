"""Preparing batches in threads, ahead of the training steps.

The feature loops and most of NumPy release the GIL. Each batch has a random generator of its own,
and batches are yielded in order, so the result does not depend on the number of threads.
"""

import itertools
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kospace.core.windows import Batch
from kospace.training.data.corpus import Corpus
from kospace.training.data.dataset import TrainingDataset

if TYPE_CHECKING:
    from kospace.training.trainers.base import StepInputs, Trainer

_BATCHES_PER_THREAD = 2  # the number that are prepared ahead


class BatchProgress(NamedTuple):
    step: int  # from 1
    gap_count: int
    total_gap_count: int  # of this batch and all earlier ones


type _Task = tuple[BatchProgress, Corpus, Batch]


def iter_prepared_batches(
    trainer: Trainer, dataset: TrainingDataset, first_step: int, thread_count: int
) -> Generator[tuple[BatchProgress, StepInputs]]:
    """Yield the inputs of `trainer.train_step` without end. Closing this stops the threads.

    With a `thread_count` of 1, everything runs in the calling thread.
    """

    def prepare_batch(task: _Task) -> tuple[BatchProgress, StepInputs]:
        progress, shard, batch = task
        rng = np.random.default_rng([trainer.recipe.seed, progress.step, 1])
        return progress, trainer.prepare_batch(shard, batch, rng)

    shards = trainer.iter_batched_shards(dataset)
    if thread_count == 1:
        yield from map(prepare_batch, _iter_tasks(shards, first_step))
        return
    with (
        ThreadPoolExecutor(thread_count, "kospace-batches") as executor,
        closing(_prefetch_items(shards)) as prefetched_shards,
    ):
        tasks = _iter_tasks(prefetched_shards, first_step)
        yield from executor.map(prepare_batch, tasks, buffersize=_BATCHES_PER_THREAD * thread_count)


def _iter_tasks(shards: Iterator[tuple[Corpus, list[Batch]]], first_step: int) -> Iterator[_Task]:
    step = total_gap_count = 0
    for shard, batches in shards:
        for batch in batches:
            gap_count = int(batch.output_mask.sum())
            step, total_gap_count = step + 1, total_gap_count + gap_count
            if step >= first_step:
                yield BatchProgress(step, gap_count, total_gap_count), shard, batch


def _prefetch_items[T](items: Iterator[T]) -> Generator[T]:
    """Yield the endless `items`, while another thread computes the next one."""
    with ThreadPoolExecutor(1, "kospace-shards") as executor:
        yield from executor.map(next, itertools.repeat(items), buffersize=1)
