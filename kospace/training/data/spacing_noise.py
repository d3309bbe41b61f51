"""Simulated input spacing: the errors of people, speech recognition, OCR and PDF extraction."""

from typing import NamedTuple

import numpy as np

from kospace.array_types import Bytes, Codes, Flags, Floats, Indices
from kospace.training.data.corpus import Corpus, SiteKind
from kospace.training.recipes import SpacingNoiseConfig

# By site kind: the factor on a typical writer's mistake rate, and that on the loss.
_MISTAKE_FACTORS = np.zeros(len(SiteKind), np.float32)
_MISTAKE_FACTORS[[SiteKind.RULE, SiteKind.DOUBTFUL, SiteKind.COMPOUND]] = 1, 0.7, 0.4
_LOSS_FACTORS = np.ones(len(SiteKind), np.float32)
_LOSS_FACTORS[[SiteKind.DOUBTFUL, SiteKind.MARKED]] = 0.4, 2
_MARKED_MISTAKE_RATE = 0.7
_ALTERNATIVE_SPACING_RATE = 0.22  # of a careful writer, at conventions and noun pairs
_CONVENTION_LOSS_WEIGHT = 0.1  # where the input lacks the space
_CAREFUL_AGREEMENT_FACTOR = 1.6  # outside rule sites, a careful writer is nearly always right
_SPARSE_KIND = list(SpacingNoiseConfig.model_fields).index("sparse")
_WORD_ERROR_RATES = 0.04, 0.25  # the bounds of a log-uniform distribution over windows
_NARROW_LETTERS = [ord(letter) for letter in "fijlrtI"]  # OCR finds most stray spaces beside them


class NoisyWindows(NamedTuple):
    """The first two are shaped (windows, gaps), and the others (windows, 1)."""

    input_spaces: Flags
    targets: Floats
    is_damaged: Flags
    is_careful: Flags  # correct or typical, in a run that has typical writers


def add_spacing_noise(
    corpus: Corpus, positions: Indices, config: SpacingNoiseConfig, rng: np.random.Generator
) -> NoisyWindows:
    """Return the input spaces and the targets for `positions`, shaped (windows, gaps)."""
    frequencies = np.array([frequency for _, frequency in config])
    kinds = rng.choice(len(frequencies), (len(positions), 1), p=frequencies / frequencies.sum())
    if config.sparse:  # the errors that a source has itself are rare, so they are always learned
        has_errors = corpus.input_spaces[positions] != (corpus.targets[positions] > 0.5)
        kinds[has_errors.any(axis=1)] = _SPARSE_KIND
    kinds[corpus.is_hashtag[positions[:, 0]]] = 0  # a hashtag is always spaceless
    spaceless, correct, original, deletion, mixed, morphemes, syllables, *other_kinds = (
        kinds == kind for kind in range(len(frequencies))
    )
    pdf_noise, typical, damaged, sparse, letter_spaced = other_kinds

    def sample_windows(low: float = 0, high: float = 1) -> Floats:
        return rng.uniform(low, high, kinds.shape).astype(np.float32)

    def sample_gaps() -> Floats:
        return rng.random(positions.shape, np.float32)

    targets = corpus.targets[positions].astype(np.float32)
    boundaries, optional = corpus.morpheme_boundaries[positions], corpus.optional_mask[positions]
    # Where both spacings are correct, the target is whichever one the input has.
    follows_input = optional & (correct | deletion | mixed | typical)
    spaces = (targets > 0.5) ^ (follows_input & (sample_windows() < 0.2))

    odds = np.exp(sample_windows(-3.5, 2) + _compute_deletion_bias(spaces))
    deleted = (deletion | mixed & (sample_windows() < 0.7)) & (sample_gaps() < odds / (1 + odds))
    insertion_rate = np.where(
        sample_windows() < 0.5, sample_windows(0, 0.6), np.where(boundaries, 0.15, 0.01)
    )
    inserted = mixed & (sample_gaps() < insertion_rate)
    inserted |= morphemes & boundaries & (sample_gaps() < sample_windows(0.6, 1.4))
    # OCR splits numbers and Latin words in only some windows.
    is_ascii = corpus.code_points[positions] < 0x80
    is_intact = is_ascii & (np.roll(is_ascii, -1, axis=1) | (sample_windows() < 0.3))
    is_intact &= sample_windows() < 0.5
    inserted |= syllables & ~is_intact & (sample_gaps() < sample_windows(0.7, 2))

    if config.pdf_noise:
        word_indices = (spaces.cumsum(axis=1) - spaces).astype(np.intp)
        word_samples = np.take_along_axis(sample_gaps(), word_indices, axis=1)
        is_fragmented = word_samples < sample_windows(0.03, 0.4)
        inserted |= pdf_noise & is_fragmented & (sample_gaps() < sample_windows(0.15, 0.6))
        deleted |= pdf_noise & (sample_gaps() < sample_windows(-0.15, 0.25))

    input_spaces = spaces & ~deleted | inserted
    is_careful = (correct | typical) & bool(config.typical)
    if config.typical:
        site_kinds = corpus.site_kinds[positions]
        rates = _MISTAKE_FACTORS[site_kinds] * sample_windows(0.05, 0.5)
        rates = rates + np.where(boundaries, 0.005, 0.002)
        rates[site_kinds == SiteKind.MARKED] = _MARKED_MISTAKE_RATE
        input_spaces ^= typical & (sample_gaps() < rates)
        is_free = is_careful & (site_kinds >= SiteKind.CONVENTION) & ~optional
        spaces ^= is_free & (sample_gaps() < _ALTERNATIVE_SPACING_RATE)
        follows_input |= is_free
    if config.damaged:
        rates = np.where(spaces, sample_windows(0.05, 0.55), sample_windows(0.05, 0.45))
        input_spaces ^= damaged & (sample_gaps() < rates)
    if config.sparse or config.letter_spaced:
        flipped = _sample_word_errors(spaces, corpus.code_points[positions], letter_spaced, rng)
        source_spaces = corpus.input_spaces[positions]
        input_spaces = np.where(sparse | letter_spaced, source_spaces ^ flipped, input_spaces)

    input_spaces = np.where(follows_input, spaces, input_spaces) & ~spaceless
    input_spaces = np.where(original, corpus.input_spaces[positions], input_spaces)
    spaces = np.where(original & optional, input_spaces, spaces)
    targets = np.where(spaceless | damaged, targets, spaces).astype(np.float32)
    return NoisyWindows(input_spaces, targets, damaged, is_careful)


def compute_sample_weights(
    windows: NoisyWindows, site_kinds: Bytes, output_mask: Flags, agreement_weight: float
) -> Floats:
    """Return each gap's loss weight: `agreement_weight` where a spaced input is already correct."""
    input_spaces, targets, is_damaged, is_careful = windows
    agrees = (input_spaces == (targets > 0.5)) & input_spaces[:, :-1].any(axis=1, keepdims=True)
    agrees &= ~is_damaged
    weights = _LOSS_FACTORS[site_kinds]
    weights[agrees & (site_kinds != SiteKind.MARKED)] *= agreement_weight
    weights[agrees & is_careful & (site_kinds == SiteKind.NONE)] *= _CAREFUL_AGREEMENT_FACTOR
    # Damaged text is mostly from printed pages, which follow the dictionaries.
    is_omitted = (site_kinds == SiteKind.CONVENTION) & ~input_spaces & (targets > 0.5)
    weights[is_omitted & ~is_damaged] = _CONVENTION_LOSS_WEIGHT
    weights *= output_mask
    weights[:, -1] = 0  # the line end
    return weights


def _sample_word_errors(
    spaces: Flags, code_points: Codes, is_letter_spaced: Flags, rng: np.random.Generator
) -> Flags:
    """Return the gaps to flip. Each word is equally likely to be split, whatever its length.

    `is_letter_spaced` is shaped (windows, 1), and adds runs of words with many stray spaces.
    """
    window_shape = is_letter_spaced.shape
    word_indices = (spaces.cumsum(axis=1) - spaces).astype(np.intp)
    word_ids = word_indices + spaces.shape[1] * np.arange(len(spaces))[:, None]
    inner_gap_counts = (np.bincount(word_ids.ravel()) - 1).clip(min=1)[word_ids]
    low, high = np.log(_WORD_ERROR_RATES)
    error_rates = np.exp(rng.uniform(low, high, window_shape))
    # Some windows only lose spaces, as when line breaks are dropped, and some only gain them.
    deletion_shares = rng.uniform(-0.2, 1.3, window_shape).clip(0, 1)
    rates = error_rates * np.where(
        spaces, deletion_shares, (1 - deletion_shares) / inner_gap_counts
    )

    # Neighbouring words often share a sample, so that letter spacing comes in runs.
    starts_run = rng.random(spaces.shape) < rng.uniform(0.2, 1.5, window_shape)
    run_indices = np.take_along_axis(starts_run.cumsum(axis=1) % spaces.shape[1], word_indices, 1)
    selectors, densities = (
        np.take_along_axis(rng.random(spaces.shape), run_indices, axis=1) for _ in range(2)
    )
    is_fragmented = (
        is_letter_spaced & ~spaces & (selectors < rng.uniform(0.25, 1, window_shape) ** 2)
    )
    is_narrow = np.isin(code_points, _NARROW_LETTERS)
    narrow_bias = np.where(is_narrow | np.roll(is_narrow, -1, axis=1), 1, -1)
    fragment_rates = 0.15 + densities + narrow_bias * rng.uniform(0, 0.3, window_shape)
    return rng.random(spaces.shape) < np.where(is_fragmented, fragment_rates, rates)


def _compute_deletion_bias(spaces: Flags) -> Floats:
    """Return each space's log-odds of deletion, highest beside short words: `할수`, `안해`."""
    beside_length_1 = np.roll(spaces, 1, axis=1) | np.roll(spaces, -1, axis=1)
    beside_length_2 = np.roll(spaces, 2, axis=1) | np.roll(spaces, -2, axis=1)
    return (1.3 * beside_length_1 + 0.5 * beside_length_2 - 0.8).astype(np.float32)
