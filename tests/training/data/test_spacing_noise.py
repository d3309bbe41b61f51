from dataclasses import replace

import numpy as np
import pytest

from kospace.training.data.corpus import Corpus, SiteKind
from kospace.training.data.spacing_noise import add_spacing_noise, compute_sample_weights
from kospace.training.recipes import SpacingNoiseConfig


def test_target_of_an_optional_gap_follows_the_input():
    corpus = Corpus.from_text("문을 열어 주세요")
    corpus = replace(corpus, optional_mask=np.arange(len(corpus)) == 3)
    positions = np.tile(np.arange(len(corpus)), (300, 1))
    config = SpacingNoiseConfig(spaceless=0, original=0, morphemes=0, syllables=0)
    input_spaces, targets, *_ = add_spacing_noise(
        corpus, positions, config, np.random.default_rng(0)
    )
    assert 0 < input_spaces[:, 3].mean() < 1
    assert (targets[:, 3] == input_spaces[:, 3]).all()
    assert targets[:, 1].all()
    assert not input_spaces[:, 1].all()


def create_windows(site_kinds, **frequencies):
    corpus = replace(Corpus.from_text("가나 다라 마바"), site_kinds=np.array(site_kinds, np.uint8))
    positions = np.tile(np.arange(len(corpus)), (2000, 1))
    zeros = dict.fromkeys(SpacingNoiseConfig().to_table(), 0.0)
    config = SpacingNoiseConfig(**zeros | frequencies)
    windows = add_spacing_noise(corpus, positions, config, np.random.default_rng(0))
    weights = compute_sample_weights(windows, corpus.site_kinds[positions], positions >= 0, 2)
    return windows, weights


def test_typical_mistakes_fall_at_rule_sites():
    windows, _ = create_windows([SiteKind.RULE, SiteKind.MARKED, 0, 0, 0, 0], typical=1)
    mistake_rates = (windows.input_spaces != windows.targets).mean(axis=0)
    assert mistake_rates[:5] == pytest.approx([0.28, 0.7, 0, 0, 0], abs=0.04)
    assert (windows.targets == [0, 1, 0, 1, 0, 1]).all()


def test_careful_writer_chooses_the_spacing_of_a_noun_pair():
    windows, _ = create_windows([SiteKind.NOUN_PAIR, SiteKind.CONVENTION, 0, 0, 0, 0], typical=1)
    assert (windows.input_spaces == windows.targets)[:, :2].all()
    assert windows.targets[:, :2].mean(axis=0) == pytest.approx([0.22, 0.78], abs=0.04)


def test_conventions_and_doubtful_labels_weigh_little_in_spaceless_text():
    site_kinds = [SiteKind.DOUBTFUL, SiteKind.CONVENTION, SiteKind.MARKED, 0, 0, 0]
    _, weights = create_windows(site_kinds, spaceless=1)
    assert weights[0] == pytest.approx([0.4, 0.1, 2, 1, 1, 0])


def test_damaged_input_gets_no_weight_for_agreeing():
    windows, weights = create_windows([0] * 6, damaged=1)
    assert 0.2 < (windows.input_spaces != windows.targets).mean() < 0.35
    assert (weights[:, :-1] == 1).all()


def sample_english_windows(corpus, **frequencies):
    positions = np.tile(np.arange(len(corpus)), (4000, 1))
    config = SpacingNoiseConfig(**dict.fromkeys(SpacingNoiseConfig().to_table(), 0.0) | frequencies)
    return add_spacing_noise(corpus, positions, config, np.random.default_rng(0))


def test_sparse_noise_splits_short_and_long_words_equally_often():
    windows = sample_english_windows(Corpus.from_text("an extraordinary day"), sparse=1)
    error_rates = (windows.input_spaces != windows.targets).mean(axis=0)
    split_rates = [error_rates[0], error_rates[2:14].sum()]
    assert split_rates == pytest.approx([0.04, 0.04], abs=0.015)
    assert error_rates[1] == pytest.approx(0.05, abs=0.015)


def test_letter_spacing_covers_whole_words_and_skips_others():
    windows = sample_english_windows(Corpus.from_text("common sense wanes"), letter_spaced=1)
    first_word = windows.input_spaces[:, :5]
    assert first_word.all(axis=1).mean() > 0.05
    assert (~first_word).all(axis=1).mean() > 0.3


def test_stray_space_of_a_source_is_always_in_the_input():
    corpus = replace(Corpus.from_text("without it"), input_spaces=np.isin(np.arange(9), [3, 6, 8]))
    windows = sample_english_windows(corpus, spaceless=1, sparse=0.01)
    assert windows.input_spaces[:, 3].mean() > 0.95
    assert not windows.targets[:, 3].any()
