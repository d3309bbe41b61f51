"""English accuracy beside the peers, as Markdown tables. Method: docs/benchmarks.md."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import wordsegment
from english_peers import instant_segment_option, load_english_peers, read_prose_sets
from measurement import (
    DIRECTORY,
    Row,
    Segmenter,
    print_table,
    print_versions,
    read_gold_sets,
    read_hashtag_sets,
    wrap_word_splitter,
)

import hashseg
from kospace import Spacer
from kospace.core.lexicon import UNKNOWN_WORD, compute_lexicon_keys
from kospace.evaluation.edits import LinePair, read_pairs, score_edits
from kospace.evaluation.hashtags import (
    LabeledHashtag,
    compute_exact_match,
    is_held_out,
    join_spelled_acronyms,
    read_hashtags,
)
from kospace.evaluation.metrics import remove_spaces_from_lines, score_lines
from kospace.inference.model import load_english_lexicon
from kospace.io.reading import read_lines
from kospace.training.manifest import read_manifest

_MANIFEST_PATH = Path(__file__).parent.parent / "corpora" / "en.toml"
_IDENTIFIER_DEV_PATH = _MANIFEST_PATH.parent / "en" / "identifiers_dev.tsv"
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z]{3,}(?=[.,;:]?(?!\S))")
_MAX_RARE_LOG_PROBABILITY = -16  # about one occurrence in ten million words
_CAMEL_CASE_HASHTAG = re.compile(r"(?<![\w&])#((?:[A-Z][a-z]+){2,})\b(?!…)")


@click.command("english", help=__doc__)
@click.argument("gold_directory", type=DIRECTORY)
@instant_segment_option
def english_command(gold_directory: Path, instant_segment_python: Path | None) -> None:
    hashtag_sets = read_hashtag_sets(gold_directory)
    hashtag_sets["identifiers_dev (model-labelled)"] = read_hashtags(_IDENTIFIER_DEV_PATH)
    print_versions("wordninja", "wordsegment")
    wordsegment.load()
    peers = load_english_peers(instant_segment_python)
    peers["wordsegment"] = wrap_word_splitter(wordsegment.segment)
    print_table(
        ["Exactly right", "Tags", *peers, "hashseg", "hashseg, as written"],
        (score_hashtags(name, hashtags, peers) for name, hashtags in hashtag_sets.items()),
    )
    if "cho2018" in hashtag_sets:
        gold = [hashtag.answers[0].lower().replace("_", " ") for hashtag in hashtag_sets["cho2018"]]
        score = score_lines(gold, list(hashseg.segment_many(remove_spaces_from_lines(gold))))
        print(f"\nGap F1 on cho2018: {score.f1:.4f}")
    print_table(
        ["Text", "Lines", "Spaceless, F1", "Correct lines left alone", "The same with fix"],
        (score_prose(name, gold) for name, gold in read_prose_sets(gold_directory).items()),
    )
    pair_sets = {
        path.name.partition(".")[0]: read_pairs(path)
        for path in sorted(gold_directory.glob("freiburg_*.tsv*"))
    }
    print_table(
        ["Repair", "Lines", "Right as given", "Right with fix", "Precision", "Recall", "F1"],
        (score_repair(name, pairs) for name, pairs in pair_sets.items()),
    )
    print_table(
        ["Correct text", "Lines left alone", "With fix", "Rare words", "Left whole", "With fix"],
        (
            score_correct_lines(name, [pair.correct for pair in pair_sets[name]])
            for name in (
                "freiburg_arxiv_pdftotext",
                "freiburg_wiki",
            )  # the others have misspellings
            if name in pair_sets
        ),
    )
    test_tweets = read_gold_sets(gold_directory).get("tweets", [])
    print_table(
        ["Tags in their tweets", "Tags", "Alone", "With context", "Fixed", "Broken"],
        score_unseen_hashtags(test_tweets, gold_directory.parent / "train"),
    )


def score_hashtags(name: str, hashtags: list[LabeledHashtag], peers: dict[str, Segmenter]) -> Row:
    if name.startswith("domains"):
        hashtags = [
            LabeledHashtag(tag, list(map(join_spelled_acronyms, answers)))
            for tag, answers in hashtags
        ]
    cased_tags = [hashtag.tag for hashtag in hashtags]
    lower_case_tags = [tag.lower() for tag in cased_tags]
    columns = [
        *(segmenter(lower_case_tags) for segmenter in peers.values()),
        *(list(hashseg.segment_many(tags)) for tags in (lower_case_tags, cased_tags)),
    ]
    scores = (compute_exact_match(hashtags, predictions) for predictions in columns)
    return [name, f"{len(hashtags):,}", *(f"{score:.3f}" for score in scores)]


def score_prose(name: str, gold: list[str]) -> Row:
    f1 = score_lines(gold, list(Spacer().space_many(remove_spaces_from_lines(gold)))).f1
    unchanged_fractions = (
        score_lines(gold, list(Spacer(fix=fix).space_many(gold))).exact for fix in (False, True)
    )
    return [name, f"{len(gold):,}", f"{f1:.4f}", *map("{:.1%}".format, unchanged_fractions)]


def score_repair(name: str, pairs: list[LinePair]) -> Row:
    corrupt_lines = [pair.corrupt for pair in pairs]
    baseline = score_edits(pairs, corrupt_lines)
    score = score_edits(pairs, list(Spacer(fix=True).space_many(corrupt_lines)))
    values = baseline.exact, score.exact, score.precision, score.recall, score.f1
    return [name, f"{len(pairs):,}", *map("{:.3f}".format, values)]


def score_correct_lines(name: str, lines: list[str]) -> Row:
    """Score the lines, and those of their words that the lexicon lacks or has as very rare."""
    text = "\n".join(lines)
    words = list(_PLAIN_WORD.finditer(text))
    log_probabilities = load_english_lexicon().get_log_probabilities([word[0] for word in words])
    rare_words = list(itertools.compress(words, log_probabilities < _MAX_RARE_LOG_PROBABILITY))
    line_fractions, word_fractions = [], []
    for spacer in (Spacer(), Spacer(fix=True)):
        line_fractions.append(score_lines(lines, list(spacer.space_many(lines))).exact)
        # An output word may include the punctuation that follows.
        output_words = {(word.start, word.text.rstrip(".,;:")) for word in spacer.words(text)}
        whole_count = sum((word.start(), word[0]) in output_words for word in rare_words)
        word_fractions.append(whole_count / max(len(rare_words), 1))
    return [
        name,
        *map("{:.1%}".format, line_fractions),
        f"{len(rare_words):,}",
        *map("{:.1%}".format, word_fractions),
    ]


def score_unseen_hashtags(test_tweets: list[str], training_directory: Path) -> Iterator[Row]:
    """Score the hashtags that are neither in the model's training data nor in its lexicon."""
    settings, lexicon = read_manifest(_MANIFEST_PATH).hashtags, load_english_lexicon()
    assert settings
    labeled_tags = {
        hashtag.tag.lower()
        for path in training_directory.glob("*.tsv*")
        for hashtag in read_hashtags(path)
    }
    training_tweets = [
        line for path in sorted(training_directory.glob("tweets_*")) for line in read_lines(path)
    ]
    seen_tags = labeled_tags.union(
        *(re.findall(r"#(\w+)", tweet.lower()) for tweet in training_tweets)
    )
    tweet_sets: dict[str, tuple[list[str], Callable[[str], bool]]] = {
        "test tweets": (test_tweets, lambda tag: tag not in seen_tags),
        # Only labeled tags, whose capitals mark every word.
        "held-out tweets": (
            training_tweets,
            lambda tag: tag in labeled_tags and is_held_out(tag, settings.held_out_fraction),
        ),
    }
    for name, (tweets, is_unseen) in tweet_sets.items():
        occurrences = {
            tag.lower(): (tag, tweet)
            for tweet in tweets
            for tag in _CAMEL_CASE_HASHTAG.findall(tweet)
        }
        unseen_tags = list(filter(is_unseen, occurrences))
        is_unknown = lexicon.get_word_values(compute_lexicon_keys(unseen_tags)) == UNKNOWN_WORD
        unknown_tags = itertools.compress(unseen_tags, is_unknown)
        yield [name, *score_context([occurrences[tag] for tag in unknown_tags])]


def score_context(occurrences: list[tuple[str, str]]) -> Row:
    """Score (tag, tweet) pairs without and with the tweet.

    A tag's capitals give its label, and every hashtag of the input is lower-cased.
    """
    outcomes = []
    for tag, tweet in occurrences:
        expected = re.sub("(?<=.)(?=[A-Z])", " ", tag).lower()
        contexts = (None, re.sub(r"#\w+", lambda match: match[0].lower(), tweet))
        outcomes.append([hashseg.segment(tag.lower(), context) == expected for context in contexts])
    accuracies = (sum(row[column] for row in outcomes) / max(len(outcomes), 1) for column in (0, 1))
    change_counts = (str(outcomes.count(change)) for change in ([False, True], [True, False]))
    return [f"{len(outcomes):,}", *(f"{accuracy:.3f}" for accuracy in accuracies), *change_counts]


if __name__ == "__main__":
    english_command()
