"""Converting the lines of a manifest's sources to corpora, vocabularies and synthetic data."""

import itertools
import random
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kospace.cleaning.tweets import PLAIN_WORD_PROBABILITY, TweetCleaner
from kospace.core.characters import MARK, get_character_kinds
from kospace.core.features import build_character_map
from kospace.core.lexicon import Lexicon
from kospace.evaluation.hashtags import is_held_out
from kospace.io.reading import read_file
from kospace.training.data.augmentation import STRAY_SPACE, augment_lines, randomize_case
from kospace.training.data.corpus import FOLD_COUNT, Corpus
from kospace.training.data.synthetic_hashtags import HashtagGenerator
from kospace.training.data.synthetic_identifiers import IdentifierGenerator
from kospace.training.data.synthetic_prose import ProseGenerator
from kospace.training.lexicon.counts import tokenize_corpus
from kospace.training.lexicon.frequencies import read_word_frequencies
from kospace.training.lexicon.lexicon_builder import Lexicons, WordFrequencies, build_lexicons
from kospace.training.lexicon.word_list_builder import build_simplification_map, build_word_lists
from kospace.training.manifest import HashtagSettings, Manifest

_CAMEL_WORD = re.compile(r"\b(?=[A-Za-z]+?[A-Z])[A-Za-z]*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2})\w*")
_MIN_CAMEL_WORD_COUNT = 8
_AUGMENTED_FRACTION = 0.04  # of the lines of text
_SENTENCE_COPIES = 2  # per unit of a source's weight, so that a weight of 0.5 keeps every line


class PreprocessedData(NamedTuple):
    corpora: list[Corpus]  # one for each source, then the synthetic ones
    weights: list[float]
    lexicons: Lexicons | None
    character_map: tuple[str, str] = ("", "")


def preprocess_sources(
    manifest: Manifest, lines_by_source: list[list[str]], seed: int
) -> PreprocessedData:
    """The lines of a source of hashtags are their segmentations."""
    weights = [source.weight for source in manifest.sources]
    if manifest.lexicon is None:
        return PreprocessedData(list(map(Corpus.from_lines, lines_by_source)), weights, None)

    rng = random.Random(seed)
    frequencies = read_word_frequencies(manifest.lexicon)
    sources = list(zip((source.kind for source in manifest.sources), lines_by_source, strict=True))

    def collect_lines(*kinds: str) -> list[str]:
        return [line for kind, lines in sources if kind in kinds for line in lines]

    if manifest.hashtags and (fraction := manifest.hashtags.held_out_fraction):
        sources = [(kind, _remove_held_out(lines, kind, fraction)) for kind, lines in sources]
    # Users' tweets have mentions and links, so a sample is also trained on without cleaning.
    raw_tweets = collect_lines("tweets")[::12]
    cleaner = TweetCleaner(
        lambda hashtag: frequencies.native.get(hashtag.lower(), 0) > PLAIN_WORD_PROBABILITY
    )
    sources = [
        (kind, list(cleaner.clean_items(lines)) if kind == "tweets" else lines)
        for kind, lines in sources
    ]
    text, names = collect_lines("text", "tweets"), collect_lines("names")
    camel_words = _count_camel_words(text, names)
    sources = [
        (
            kind,
            [_join_camel_words(line, camel_words) for line in lines] if kind == "tags" else lines,
        )
        for kind, lines in sources
    ]
    segmentations = collect_lines("tags")

    folds_by_source = [list(map(get_fold_index, lines)) for _, lines in sources]
    tokens = [
        tokenize_corpus(_create_corpus(map(_drop_apostrophes, lines), folds), kind == "names")
        for (kind, lines), folds in zip(sources, folds_by_source, strict=True)
    ]
    rare_words = {word for line in names or text for word in re.findall(r"[\w']+", line)}
    rare_words.update(itertools.islice(frequencies.native, 20_000, None))
    lexicons = build_lexicons(tokens, frequencies, sorted(rare_words), manifest.lexicon)
    del tokens

    corpora = [
        _create_corpus(_add_case_variants(lines, rng), folds * 2, is_hashtag=True)
        if kind == "tags"
        else _create_corpus(lines, folds)
        for (kind, lines), folds in zip(sources, folds_by_source, strict=True)
    ]
    tweet_folds = (get_fold_index(cleaner.strip_metadata(tweet)) for tweet in raw_tweets)
    synthetic = [_create_corpus(raw_tweets, tweet_folds)]
    sampled_lines = rng.sample(text, int(_AUGMENTED_FRACTION * len(text)))
    augmented_lines = augment_lines(sampled_lines, segmentations, frequencies.foreign, rng)
    synthetic.append(_create_corpus(augmented_lines, map(get_fold_index, sampled_lines)))
    if manifest.hashtags:
        count = manifest.hashtags.count // FOLD_COUNT
        parts = zip(
            _group_by_fold(text), _group_by_fold(names), _group_by_fold(segmentations), strict=True
        )
        for fold_index, part in enumerate(parts):
            lexicon = lexicons.without_fold[fold_index]
            assert isinstance(lexicon, Lexicon)
            generator = HashtagGenerator(*part, frequencies.foreign, camel_words, lexicon, rng)
            hashtags = generator.generate_hashtags(count, manifest.hashtags.kinds)
            synthetic.append(_create_corpus(hashtags, [fold_index] * count, is_hashtag=True))
        if manifest.hashtags.identifier_count:
            synthetic.append(_generate_identifiers(manifest.hashtags, segmentations, rng))
    if manifest.prose:
        synthetic += _generate_prose(manifest, lines_by_source, names, frequencies, rng)
    return PreprocessedData(corpora + synthetic, weights + [1.0] * len(synthetic), lexicons)


def _generate_identifiers(
    settings: HashtagSettings, segmentations: Sequence[str], rng: random.Random
) -> Corpus:
    path = settings.abbreviations_file
    generator = IdentifierGenerator(segmentations, read_file(path).split() if path else [], rng)
    identifiers = list(generator.generate_identifiers(settings.identifier_count))
    return _create_corpus(identifiers, map(get_fold_index, identifiers), is_hashtag=True)


def _generate_prose(
    manifest: Manifest,
    lines_by_source: list[list[str]],
    names: Sequence[str],
    frequencies: WordFrequencies,
    rng: random.Random,
) -> Iterator[Corpus]:
    """Yield a corpus for each fold, from the careful text in proportion to its sources' weights."""
    assert manifest.prose
    sentences = [
        line
        for source, lines in zip(manifest.sources, lines_by_source, strict=True)
        if source.kind == "text" and source.spacing != "mixed"
        for line in lines
        for _ in range(int(_SENTENCE_COPIES * source.weight + rng.random()))
    ]
    parts = zip(_group_by_fold(sentences), _group_by_fold(names), strict=True)
    for fold_index, part in enumerate(parts):
        generator = ProseGenerator(*part, frequencies, rng)
        lines = generator.generate_lines(manifest.prose.count // FOLD_COUNT, manifest.prose.kinds)
        if corpus := create_damaged_corpus(list(lines), fold_index):
            yield corpus


def create_damaged_corpus(lines: Sequence[str], fold_index: int) -> Corpus:
    """Each `STRAY_SPACE` of `lines` is a space in `input_spaces`, and none in `targets`."""
    corpus = _create_corpus(lines, [fold_index] * len(lines))
    is_stray = corpus.code_points == ord(STRAY_SPACE)
    return replace(corpus, input_spaces=corpus.input_spaces | is_stray).remove_characters(is_stray)


def add_word_list(
    data: PreprocessedData, manifest: Manifest, lines_by_source: list[list[str]]
) -> PreprocessedData:
    """Build Chinese word lists. Sources of kind "words" are added to them, and not trained on."""
    settings = manifest.word_list
    assert settings is not None
    character_map = build_simplification_map() if settings.traditional else ("", "")
    table = build_character_map(*character_map)
    corpora, weights, words = [], [], []
    for source, corpus, lines in zip(manifest.sources, data.corpora, lines_by_source, strict=True):
        if source.kind == "words":
            words += [line.split()[0] for line in lines]
        else:
            # The hash uses the mapped characters, so a sentence has one fold in both scripts.
            letters, lengths = table.take(corpus.code_points, mode="clip"), corpus.line_lengths
            line_hashes = np.add.reduceat(letters, corpus.line_ends - lengths)
            fold_indices = (line_hashes % FOLD_COUNT).astype(np.uint8).repeat(lengths)
            corpora.append(replace(corpus, fold_indices=fold_indices))
            weights.append(source.weight)
    word_lists = build_word_lists(corpora, words, table, settings)
    return PreprocessedData(corpora, weights, word_lists, character_map)


def get_fold_index(line: str) -> int:
    """Lines that differ only in case and spacing are in the same fold."""
    return zlib.crc32(line.lower().replace(" ", "").encode("utf-8", "replace")) % FOLD_COUNT


def _remove_held_out(lines: list[str], kind: str, fraction: float) -> list[str]:
    """Return the lines that contain no held-out hashtag."""
    find_hashtags = re.compile(".+" if kind == "tags" else r"#(\w+)").findall
    return [
        line
        for line in lines
        if not any(is_held_out(hashtag, fraction) for hashtag in find_hashtags(line))
    ]


def _group_by_fold(lines: Iterable[str]) -> list[list[str]]:
    lines_by_fold: list[list[str]] = [[] for _ in range(FOLD_COUNT)]
    for line in lines:
        lines_by_fold[get_fold_index(line)].append(line)
    return lines_by_fold


def _create_corpus(
    lines: Iterable[str], fold_indices: Iterable[int], is_hashtag: bool = False
) -> Corpus:
    corpus = Corpus.from_lines(" ".join(line.split()) for line in lines)
    is_mark = get_character_kinds(corpus.code_points) == MARK
    return replace(
        corpus,
        morpheme_boundaries=is_mark | np.roll(is_mark, -1),
        is_hashtag=np.full(len(corpus), is_hashtag),
        fold_indices=np.fromiter(fold_indices, np.uint8).repeat(corpus.line_lengths),
    )


def _drop_apostrophes(line: str) -> str:
    """Remove the apostrophes of two lines in five, so that `dont know` is counted too."""
    return re.sub(r"\b['’]\b", "", line) if len(line) % 5 < 2 else line


def _add_case_variants(lines: Sequence[str], rng: random.Random) -> list[str]:
    return [*lines, *(randomize_case(line.lower().split(), rng) for line in lines)]


def _count_camel_words(text: Sequence[str], names: Sequence[str]) -> dict[str, float]:
    """Count the words like `YouTube`, which are more frequent without a space than with one."""
    joined = "\n".join([*text, *names])
    counts = Counter(_CAMEL_WORD.findall(joined))
    spaced_counts = Counter(re.findall(r"(?=\b([A-Z]?[a-z]+ [A-Z][a-z]+)\b)\w+", joined))
    return {
        word: count
        for word, count in counts.items()
        if count >= _MIN_CAMEL_WORD_COUNT
        and count > spaced_counts[re.sub("(?<=[a-z])(?=[A-Z])", " ", word)]
    }


def _join_camel_words(segmentation: str, camel_words: dict[str, float]) -> str:
    """Correct `You Tube`, which occurs in labels that were derived from capitalization."""
    words: list[str] = []
    for word in segmentation.split():
        if words and words[-1] + word in camel_words:
            words[-1] += word
        else:
            words.append(word)
    return " ".join(words)
