import itertools

import numpy as np

from kospace.core.characters import to_text
from kospace.core.gaps import read_gaps
from kospace.inference.model import load_shipped_model
from kospace.training.data import line_store
from kospace.training.data.corpus import Corpus
from kospace.training.data.dataset import TrainingDataset
from kospace.training.recipes import Recipe
from tests.training.helpers import create_splits


def test_large_corpus_is_read_in_partitions(corpus_file, tmp_path, monkeypatch):
    monkeypatch.setattr(line_store, "PARTITION_CHARACTERS", 2000)
    splits = create_splits(tmp_path, sources=[{"file": corpus_file}])
    dataset = TrainingDataset.from_line_store(splits.line_store, [1])
    shards = dataset.iter_shards(Recipe(unpunctuated=0))
    sizes = [len(shard) for shard, _ in itertools.islice(shards, len(dataset.partition_loaders))]
    assert sum(sizes) == dataset.character_count > 5 * max(sizes)


def test_removing_punctuation_keeps_the_spaces():
    corpus = Corpus.from_lines(["네, 좋아요.", "그래, 가자!"])
    corpus = corpus.remove_punctuation(np.array([True, False]))
    assert to_text(corpus.code_points) == "네좋아요그래,가자!"
    assert corpus.line_ends.tolist() == [4, 10]
    assert corpus.input_spaces.nonzero()[0].tolist() == [0, 3, 6, 9]


def test_model_reads_a_corpus_as_it_reads_its_text():
    text = "밥을 먹었다 👍🏽\n" + "오늘은날씨가 좋다" * 30
    corpus, model = Corpus.from_text(text), load_shipped_model("ko")
    actual = model.predict_gaps(corpus.create_gaps(corpus.input_spaces)).probabilities
    assert actual.tolist() == model.predict_gaps(read_gaps(text)).probabilities.tolist()
