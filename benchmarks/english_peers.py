"""The English peers, and the lines that count as English prose."""

import re
from pathlib import Path

import click
import wordninja
from measurement import Segmenter, SubprocessSegmenter, read_gold_sets, wrap_word_splitter

INSTANT_SEGMENT = "instant-segment"
_NON_PROSE = re.compile(r"[#@]|https?:|www\.")

instant_segment_option = click.option(
    "--instant-segment-python",
    type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
    help="An interpreter that has instant-segment and wordsegment. Adds instant-segment's figures.",
)


def load_english_peers(instant_segment_python: Path | None) -> dict[str, Segmenter]:
    """Return wordninja, and instant-segment if an interpreter for it is given."""
    peers = {"wordninja": wrap_word_splitter(wordninja.split)}
    if instant_segment_python:
        script = Path(__file__).with_name("instant_segment_worker.py")
        peers[INSTANT_SEGMENT] = SubprocessSegmenter(instant_segment_python.absolute(), script)
    return peers


def read_prose_sets(directory: Path) -> dict[str, list[str]]:
    """Return the gold sets of `directory`, without the lines that contain `#`, `@` or a URL."""
    return {
        name: [line for line in gold if not _NON_PROSE.search(line)]
        for name, gold in read_gold_sets(directory).items()
    }
