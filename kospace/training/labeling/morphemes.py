"""Kiwi's analysis of Korean text: morphemes, part-of-speech tags, and optional spaces."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from kospace.array_types import Bytes, Codes, Flags, Indices
from kospace.core.characters import to_code_points, to_text
from kospace.io.writing import open_atomic_writer
from kospace.training.data.corpus import Corpus

_POS_TAGS = (
    "? NNG NNP NNB NR NP VV VA VX VCP VCN MM MAG MAJ IC JKS JKC JKG JKO JKB JKV JKQ JX JC EP EF "
    "EC ETN ETM XPN XSN XSV XSA XSM XR SF SP SS SSO SSC SE SO SW SL SH SN SB UN W_URL W_EMAIL "
    "W_HASHTAG W_MENTION W_SERIAL W_EMOJI Z_CODA Z_SIOT"
)
POS_TAG_IDS = {pos_tag: index for index, pos_tag in enumerate(_POS_TAGS.split())}
INSIDE = 63  # the morpheme continues across this edge of the character
POS_TAG_COUNT = 64
SOURCE_ID_COUNT = 256
EMOTICON_JAMO = "ㅋㅎㅠㅜ"  # laughter and crying
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"


def annotate_morphemes(corpus: Corpus, source_id: int, cache_directory: Path) -> Corpus:
    """Return `corpus` with Kiwi's analysis. `source_id` identifies its spacing conventions."""
    pos_tags = _compute_pos_tags(corpus.code_points, corpus.line_ends, cache_directory)
    left, right = pos_tags[:, 1], np.roll(pos_tags[:, 0], -1)
    syllable_index = corpus.code_points.astype(np.intp) - ord("가")
    open_vowels = [vowel for vowel, letter in enumerate(_VOWELS) if letter in "ㅏㅐㅓㅕㅘㅙㅝ"]
    ends_in_a_or_eo = (syllable_index % 28 == 0) & np.isin(syllable_index // 28 % 21, open_vowels)
    # `-아지다` and `-아하다` are always joined; `-나 보다`, `-까 봐` and `-다 보다` never are.
    is_auxiliary = (left == POS_TAG_IDS["EC"]) & (right == POS_TAG_IDS["VX"]) & ends_in_a_or_eo
    is_auxiliary &= ~is_any_of(corpus.code_points, "나까다가야서자라")
    is_auxiliary &= ~np.roll(is_any_of(corpus.code_points, "지진질짐집져졌하한할함합해했"), -1)
    is_unit = (left == POS_TAG_IDS["SN"]) & np.isin(right, [POS_TAG_IDS["NNB"], POS_TAG_IDS["NNG"]])
    return replace(
        corpus,
        morpheme_boundaries=left != INSIDE,
        optional_mask=is_auxiliary | is_unit | find_emoticon_edges(corpus.code_points),
        teacher_features=np.stack(
            [left, right, np.full_like(left, source_id % SOURCE_ID_COUNT)], axis=1
        ),
    )


def find_noun_pairs(corpus: Corpus) -> Flags:
    """Return the gaps between two nouns of two or more syllables, if `corpus` is annotated."""
    if not corpus.teacher_features.shape[1]:
        return np.zeros(len(corpus), bool)
    is_noun = np.isin(corpus.teacher_features[:, :2], [POS_TAG_IDS["NNG"], POS_TAG_IDS["NNP"]])
    boundaries = corpus.morpheme_boundaries
    is_pair: Flags = is_noun[:, 0] & is_noun[:, 1]
    return is_pair & ~np.roll(boundaries, 1) & ~np.roll(boundaries, -1)


def find_emoticon_edges(code_points: Codes) -> Flags:
    """Return the gaps before and after each run of `EMOTICON_JAMO`, where a space is optional."""
    is_emoticon = is_any_of(code_points, EMOTICON_JAMO)
    is_edge: Flags = is_emoticon != np.roll(is_emoticon, -1)
    return is_edge


def is_any_of(code_points: Codes, characters: str) -> Flags:
    return np.isin(code_points, to_code_points(characters))


def _compute_pos_tags(code_points: Codes, line_ends: Indices, cache_directory: Path) -> Bytes:
    """Return the part-of-speech tags that start and that end at each character.

    Kiwi reads the lines without their spaces, so the tags do not leak the labels.
    """
    import kiwipiepy

    digest = hashlib.sha256(code_points.tobytes() + line_ends.tobytes()).hexdigest()[:16]
    path = cache_directory / f"tags-{kiwipiepy.__version__}-{digest}.npy"
    if path.exists():
        return np.load(path)
    kiwi = kiwipiepy.Kiwi(num_workers=1)
    text = to_text(code_points)
    left_tags, right_tags = bytearray([INSIDE]) * len(text), bytearray([INSIDE]) * len(text)
    start = 0
    for end in line_ends.tolist():
        # Where tokens overlap, the first one sets the left tag and the last one the right tag.
        tokens = [
            (
                start + token.start,
                start + token.end,
                POS_TAG_IDS.get(token.tag.partition("-")[0], 0),
            )
            for token in kiwi.tokenize(text[start:end])
            if token.len
        ]
        for token_start, _, pos_tag in reversed(tokens):
            left_tags[token_start] = pos_tag
        for _, token_end, pos_tag in tokens:
            right_tags[token_end - 1] = pos_tag
        start = end
    pos_tags = np.stack(
        [np.frombuffer(left_tags, np.uint8), np.frombuffer(right_tags, np.uint8)], axis=1
    )
    cache_directory.mkdir(parents=True, exist_ok=True)
    with open_atomic_writer(path) as stream:
        np.save(stream, pos_tags)
    return pos_tags
