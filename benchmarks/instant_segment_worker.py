"""Runs instant-segment, which has no build for Python 3.14, under another interpreter.

The protocol is that of `measurement.SubprocessSegmenter`.
"""

import json
import sys
import time

import instant_segment
import wordsegment


def serve_requests() -> None:
    # instant-segment ships no counts, so it gets those of wordsegment, which it is a port of.
    wordsegment.load()
    bigrams = ((tuple(pair.split()), count) for pair, count in wordsegment.BIGRAMS.items())
    segmenter = instant_segment.Segmenter(iter(wordsegment.UNIGRAMS.items()), bigrams)
    search = instant_segment.Search()

    def segment_line(line: str) -> str:
        # It accepts only lower-case ASCII letters and digits.
        is_clean = line.isascii() and line.isalnum()
        segmenter.segment(line.lower() if is_clean else wordsegment.clean(line), search)
        return " ".join(search)

    print("ready", flush=True)
    for request in sys.stdin:
        lines = json.loads(request)
        start = time.process_time()
        segmented_lines = list(map(segment_line, lines))
        print(json.dumps([segmented_lines, time.process_time() - start]), flush=True)


if __name__ == "__main__":
    serve_requests()
