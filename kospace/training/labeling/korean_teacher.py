"""A larger network, with Kiwi's part-of-speech tags as inputs, that relabels noisy sources.

People omit spaces, and a model trained on their text learns to do the same. The teacher is trained
on edited text only; the part-of-speech tags let it generalize to slang and typos.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kospace.array_types import Flags, Floats, Indices
from kospace.core.characters import is_jamo, is_syllable
from kospace.core.features import NetworkInputs, NgramSpec
from kospace.training.data.batch_features import BatchFeatureExtractor
from kospace.training.data.corpus import Corpus
from kospace.training.labeling.morphemes import (
    EMOTICON_JAMO,
    POS_TAG_COUNT,
    SOURCE_ID_COUNT,
    find_emoticon_edges,
    is_any_of,
)
from kospace.training.recipes import Recipe
from kospace.training.trainers.embedding_trainer import EmbeddingTrainer

_TRAILING_PUNCTUATION = ".?!,~"
_BUCKET_COUNT = 100_003  # for the pairs of a character and a part-of-speech tag
_TEACHER_COLUMN_SIZES = [POS_TAG_COUNT**2, _BUCKET_COUNT, _BUCKET_COUNT, SOURCE_ID_COUNT]


class TeacherFeatureExtractor(BatchFeatureExtractor):
    """Appends embedding columns for the part-of-speech tags around a gap, and for its source."""

    def __init__(self, ngrams: Sequence[NgramSpec]) -> None:
        super().__init__(ngrams)
        self._first_rows = np.cumsum([sum(self.column_sizes), *_TEACHER_COLUMN_SIZES[:-1]])
        self.column_sizes = [*self.column_sizes, *_TEACHER_COLUMN_SIZES]

    def compute_inputs(
        self, corpus: Corpus, positions: Indices, input_spaces: Flags
    ) -> NetworkInputs:
        teacher_features = corpus.teacher_features[positions].astype(np.intp)
        left_tags, right_tags, source_ids = np.moveaxis(teacher_features, -1, 0)
        code_points = corpus.code_points[positions].astype(np.intp)
        columns = [
            left_tags * POS_TAG_COUNT + right_tags,
            (code_points * POS_TAG_COUNT + left_tags) % _BUCKET_COUNT,
            (np.roll(code_points, -1, axis=1) * POS_TAG_COUNT + right_tags) % _BUCKET_COUNT,
            source_ids,
        ]
        teacher_rows = np.stack(columns, axis=-1) + self._first_rows
        rows, dense_features = super().compute_inputs(corpus, positions, input_spaces)
        return NetworkInputs(np.concatenate([rows, teacher_rows], axis=-1), dense_features)


class Teacher(EmbeddingTrainer):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe, TeacherFeatureExtractor(recipe.ngrams))

    def predict_in_style(self, corpus: Corpus, reference_source_id: int) -> Floats:
        """Return probabilities of spaces that follow the reference source's conventions."""
        features = corpus.teacher_features.copy()
        features[:, -1] = reference_source_id
        return self.predict_spaces(replace(corpus, teacher_features=features), corpus.input_spaces)


def apply_pseudo_labels(corpus: Corpus, probabilities: Floats) -> Corpus:
    """Return `corpus` with `probabilities` as its targets, except around chat symbols."""
    targets, input_spaces = probabilities.astype(np.float16), corpus.input_spaces
    current, following = corpus.code_points, np.roll(corpus.code_points, -1)
    # Edited text has no `ㅋㅋ`, emoji or `...~`, so the input spacing is kept around them.
    is_chat_symbol = is_jamo(current) | (current - 0x2600 < 0x200) | (current > 0xFFFF)
    keeps_input = corpus.optional_mask | is_chat_symbol | np.roll(is_chat_symbol, -1)
    keeps_input |= is_any_of(following, _TRAILING_PUNCTUATION)
    targets[keeps_input] = input_spaces[keeps_input]
    # One convention for spaceless chat: `좋아ㅋㅋ 또 가자... 응?`
    targets[is_any_of(following, EMOTICON_JAMO)] = 0
    ends_phrase = is_any_of(current, _TRAILING_PUNCTUATION + EMOTICON_JAMO)
    targets[ends_phrase & is_syllable(following)] = 1
    targets[corpus.line_ends - 1] = 1
    optional_mask = corpus.optional_mask | find_emoticon_edges(current)
    return replace(corpus, targets=targets, optional_mask=optional_mask)
