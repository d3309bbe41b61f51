"""Dev scores of a network during training, and of an exported model."""

import statistics
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kospace.core.gaps import read_gaps
from kospace.evaluation.edits import LinePair, score_edits
from kospace.evaluation.hashtags import compute_exact_match
from kospace.evaluation.metrics import Score, score_gaps, score_lines, score_model
from kospace.evaluation.rules import MEASURES, run_rule_tests, score_rules
from kospace.inference.hashtags import predict_hashtags
from kospace.inference.model import Model
from kospace.spacer import Spacer
from kospace.training.data.corpus import Corpus, SiteKind
from kospace.training.data.feedback import create_feedback_corpus, read_regression_set
from kospace.training.data.splits import DataSplits
from kospace.training.orthography.contrast import create_marked_corpus

if TYPE_CHECKING:
    from kospace.training.trainers.base import Trainer

# These keys are public, and are stored in `dev_scores`.
FEEDBACK_KEY = "confirmed lines"
REGRESSION_SET_KEY = "everyday sample"
MAX_F1_REGRESSION = 0.01  # a few gaps of a regression set


class Validator:
    """Scores checkpoints by the mean of each dev set's F1, or its repair rate if it has errors.

    Without dev sets, the score is the exact-match rate on the feedback, or 0 if the F1 on the
    regression set drops by more than `MAX_F1_REGRESSION`.
    """

    def __init__(
        self,
        splits: DataSplits,
        feedback_lines: dict[str, str],
        base_model: Model | None,
        script: str,
    ) -> None:
        self._splits, self._feedback_lines = splits, feedback_lines
        self._by_words = script == "chinese"
        self._regression_lines = read_regression_set(base_model) if base_model else []
        self._dev_corpora = list(map(Corpus.from_lines, splits.dev_lines.values()))
        for hashtags in splits.dev_hashtags.values():
            corpus = Corpus.from_lines(hashtag.answers[0].lower() for hashtag in hashtags)
            self._dev_corpora.append(replace(corpus, is_hashtag=np.ones(len(corpus), bool)))
        self._marked_corpora = list(map(create_marked_corpus, splits.dev_rules.values()))
        self._pair_corpora = list(map(_create_pair_corpus, splits.dev_pairs.values()))
        self._min_regression_f1: float | None = None
        self.metric_name = "Dev F1" if self._dev_corpora else "Confirmed lines right"

    def score_network(self, trainer: Trainer) -> float:
        """Score the network alone, which needs no export. The first call sets the baseline."""
        if self._dev_corpora:
            scores = [self._score_corpus(trainer, corpus).f1 for corpus in self._dev_corpora]
            scores += [_score_repair(trainer, corpus) for corpus in self._marked_corpora]
            scores += [
                self._score_corpus(trainer, corpus, keep_spaces=True).exact
                for corpus in self._pair_corpora
                if len(corpus)
            ]
            return statistics.mean(scores)
        if self._regression_lines:
            f1 = self._score_corpus(trainer, Corpus.from_lines(self._regression_lines)).f1
            self._min_regression_f1 = self._min_regression_f1 or f1 - MAX_F1_REGRESSION
            if f1 < self._min_regression_f1:
                return 0
        corpus = create_feedback_corpus(self._feedback_lines)
        return self._score_corpus(trainer, corpus, keep_spaces=True).exact

    def score_exported_model(self, model: Model) -> dict[str, float]:
        """Return F1 for text, and the exact-match rate for feedback and lower-case hashtags.

        Predictions come from the code that `kospace` and `hashseg` run, with all of its rules.
        """
        spacer = Spacer(model)
        scores = {
            name: score_model(spacer, lines).f1 for name, lines in self._splits.dev_lines.items()
        }
        for name, hashtags in self._splits.dev_hashtags.items():
            prediction = predict_hashtags([hashtag.tag.lower() for hashtag in hashtags], model)
            scores[name] = compute_exact_match(hashtags, prediction.render_text().split("\n"))
        for name, sentences in self._splits.dev_rules.items():
            score = score_rules(run_rule_tests(sentences, Spacer(model, fix=True).space_many))
            scores |= {f"{name}, {measure}": getattr(score, measure) for measure in MEASURES}
        for name, pairs in self._splits.dev_pairs.items():
            repaired = Spacer(model, fix=True).space_many(pair.corrupt for pair in pairs)
            scores[name] = score_edits(pairs, list(repaired)).exact
        if self._feedback_lines:
            predictions = list(Spacer(model, fix=True).space_many(self._feedback_lines.values()))
            scores[FEEDBACK_KEY] = score_lines(list(self._feedback_lines), predictions).exact
        if self._regression_lines:
            scores[REGRESSION_SET_KEY] = score_model(spacer, self._regression_lines).f1
        return scores

    def is_worse(self, scores: dict[str, float], base_scores: dict[str, float]) -> bool:
        def compute_drop(*names: str) -> float:
            return sum(base_scores.get(name, 0) - scores.get(name, 0) for name in names)

        if self._dev_corpora:
            splits = self._splits
            repair_names = (f"{name}, repair" for name in splits.dev_rules)
            names = *splits.dev_lines, *splits.dev_hashtags, *splits.dev_pairs, *repair_names
            return compute_drop(*names) > 0
        # Quantization may change a few more gaps than `score_network` measured.
        max_drop = 1.5 * MAX_F1_REGRESSION
        return compute_drop(FEEDBACK_KEY) > 0 or compute_drop(REGRESSION_SET_KEY) > max_drop

    def _score_corpus(self, trainer: Trainer, corpus: Corpus, keep_spaces: bool = False) -> Score:
        recipe = trainer.recipe
        threshold = recipe.hashtag_threshold if corpus.is_hashtag[0] else recipe.threshold
        spaced = trainer.predict_spaces(corpus, corpus.input_spaces & keep_spaces) > threshold
        spaced[corpus.line_ends - 1] = True
        return score_gaps(corpus.targets > 0.5, spaced, corpus.line_ends, self._by_words)


def _create_pair_corpus(pairs: list[LinePair]) -> Corpus:
    """Skip the pairs in which a stray space divides a grapheme cluster, and so adds a gap."""
    pairs = [pair for pair in pairs if len({len(read_gaps(line).starts) for line in pair}) == 1]
    corrupt = Corpus.from_lines(pair.corrupt for pair in pairs)
    return replace(corrupt, targets=Corpus.from_lines(pair.correct for pair in pairs).targets)


def _score_repair(trainer: Trainer, corpus: Corpus) -> float:
    """Return the share of lines whose marked gaps are all correct after being flipped."""
    expected, is_marked = corpus.input_spaces, corpus.site_kinds == SiteKind.MARKED
    spaced = trainer.predict_spaces(corpus, expected ^ is_marked) > trainer.recipe.threshold
    return score_gaps(
        expected, np.where(is_marked, spaced, expected), corpus.line_ends, False
    ).exact
