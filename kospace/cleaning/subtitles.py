"""Extracts the dialogue from the cues of a subtitle file."""

import re
from collections.abc import Iterator

from kospace.cleaning.dialogue import SPEAKER_LABEL, DialogueCleaner
from kospace.core.characters import ALPHANUMERIC, has_property, is_wide, to_code_points

_CREDIT = re.compile(
    r"(?i)https?://|www\.|\w@\w+\.\w"
    r"|^\W*+(?:한글\s?)?(?:자막|번역|싱크|감수|검수)[\w &/]{0,12}?(?::|by\b)"
    r"|\b(?:translat|subtitl|sync|caption|correct|encod|ripp)\w*+ (?:by\b|:)"
)
_MUSIC = re.compile("[♪♫♬♩]")
_NEW_SPEAKER = re.compile(r"(?:^|\s)(?:[-–—‐](?!\d)|>>)\s*+")
# Above this fraction of Korean or Chinese lines, the other lines are a translation track.
_MIN_CJK_LINE_FRACTION = 0.2


class SubtitleCleaner(DialogueCleaner):
    annotation_name = "sound or aside"
    keeps_glosses = True

    def _extract_utterances(self, lines: list[str]) -> Iterator[str]:
        texts = list(filter(None, map(str.strip, lines)))
        is_cjk_track = sum(map(_has_wide_letter, texts)) > _MIN_CJK_LINE_FRACTION * len(texts)
        previous = ""
        for text in texts:
            if text == previous:
                self.drop_counts["repeat"] += 1
            elif _CREDIT.search(text):
                self.drop_counts["credit"] += 1
            elif _MUSIC.search(text):
                self.drop_counts["music"] += 1
            elif is_cjk_track and not _has_wide_letter(text) and any(map(str.isalpha, text)):
                self.drop_counts["other language"] += 1
            else:
                for turn in _NEW_SPEAKER.split(text) if _NEW_SPEAKER.match(text) else [text]:
                    yield self._remove_speaker_label(turn)
            previous = text

    def _remove_speaker_label(self, turn: str) -> str:
        label = SPEAKER_LABEL.match(turn)
        if label and (" " not in label["name"] or label["name"].isupper()):
            self.drop_counts["speaker name"] += 1
            return turn[label.end() :]
        return turn


def _has_wide_letter(text: str) -> bool:
    code_points = to_code_points(text)
    return bool((is_wide(code_points) & has_property(code_points, ALPHANUMERIC)).any())
