"""The network inputs of a training batch."""

from collections.abc import Sequence

from kospace.array_types import Flags, Indices
from kospace.core.features import FeatureExtractor, NetworkInputs, NgramSpec
from kospace.training.data.corpus import Corpus
from kospace.training.lexicon.lexicon_builder import Lexicons


class BatchFeatureExtractor:
    """Extracts the features of each fold with the vocabulary that excludes its counts."""

    def __init__(
        self,
        ngrams: Sequence[NgramSpec],
        lexicons: Lexicons | None = None,
        character_map: tuple[str, str] = ("", ""),
    ) -> None:
        self.vocabulary = lexicons.complete if lexicons else None
        self.character_map = character_map
        self._extractor = FeatureExtractor(ngrams, self.vocabulary, character_map)
        self._extractor_by_fold = {
            fold_index: FeatureExtractor(ngrams, vocabulary, character_map)
            for fold_index, vocabulary in enumerate(lexicons.without_fold if lexicons else ())
        }
        self.column_sizes = self._extractor.column_sizes
        self.dense_feature_count = self._extractor.dense_feature_count

    def compute_inputs(
        self, corpus: Corpus, positions: Indices, input_spaces: Flags
    ) -> NetworkInputs:
        """`positions` and `input_spaces` are shaped (windows, gaps), and are from one fold."""
        fold_index = int(corpus.fold_indices[positions[0, 0]])
        extractor = self._extractor_by_fold.get(fold_index, self._extractor)
        is_hashtag = corpus.is_hashtag[positions[:, 0]]
        return extractor.compute_inputs(corpus.code_points[positions], input_spaces, is_hashtag)
