"""Extracts the dialogue of a drama script or a screenplay."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from kospace.cleaning.dialogue import (
    ANNOTATION,
    SPEAKER_LABEL,
    SPEAKER_NAME,
    DialogueCleaner,
    is_metadata,
)

_SCENE_HEADING = re.compile(
    r"""(?ix) [<\[(\#\s]*+(?: (?:s|씬|신|scene|장면)\s?[\#/.]?\s?\d | \#\s?\d | (?:INT|EXT)\b[./ ]
      | 제\s?\d{1,3}\s?[막장회화부](?!\w) ) | \#\s?\d | \d{1,3}(?:-\d{1,2})?\s?[.)/](?!\d)"""
)
_TRANSITION_MARKER = re.compile(
    r"""(?ix) [-<\[(\s]*+(?:
        (?:(?:jump|smash|match)\ )?(?:cut|dissolve|wipe)(?:\ (?:to|in|back))? | fade[\ -](?:in|out)
      | f\.?[io] | o\.l | ins(?:ert)? | flash\ ?(?:back|cut) | montage | (?:the\ )?end | title
      | 인서트 | 회상(?:\ ?끝)? | 플래[시쉬]\ ?(?:백|컷) | 몽타[주쥬] | 암전 | 컷\ ?투 | 디졸브 | 끝
    )\s*+(?:$|[-.:>\])/–—(\t])"""
)
_CAST_LIST = re.compile(r"(?i)\W*+(?:등장\s?인물|나오는\s?사람들?|인물\s?소개|cast|characters)\W*$")
_NARRATOR = re.compile(r"(?i)(?:내레이|나레이|narrat)\w*|해설자?|지문|na?r?\.?")
_NARRATION_MARKER = re.compile(r"(?i)[(\[（]\s*+(?:[내나]레이션|narration|n\.?a?r?\.?)\s*+[)\]）,]")
# `민수 (웃으며) 대사` and `민수  대사`. `민수(32)` gives an age, so it starts a stage direction.
_UNDELIMITED_LABEL = re.compile(
    rf"(?P<name>{SPEAKER_NAME}?)"
    rf"(?: *+(?![(（]\s?(?:[남여][,/ ]*)?\d)(?P<annotations>{ANNOTATION}) *+|  ++)(?=\S)"
)
_PARTICLE = re.compile(r",|(?<=\))[이가은는의과와]\s")
_NAME_ONLY_LINE = re.compile(
    rf"(?P<name>{SPEAKER_NAME})(?<![.,]) *+(?P<annotations>(?:{ANNOTATION})?)"
)
# Directions are in the plain present tense, or are fragments: `문을 연다.`, `앉아 있는데...`
_SYLLABLES_WITH_FINAL_N = "".join(map(chr, range(ord("간"), ord("힣"), 28)))
_DIRECTION_ENDING = re.compile(
    rf"(?:[{_SYLLABLES_WITH_FINAL_N}있없]다|있고|있는데|모습|보이고)[.…]*$"
)


class DramaCleaner(DialogueCleaner):
    def _extract_utterances(self, lines: list[str]) -> Iterator[str]:
        lines = self._remove_cast_list(lines)
        speakers = _find_speakers(lines)
        indents_directions = any(
            not previous and line[:1].isspace() and _DIRECTION_ENDING.search(line)
            for previous, line in itertools.pairwise(lines)
        )
        is_in_turn = is_narrated = False  # of the last labeled speaker
        label_indent: int | None = None  # a continuation line is indented further than this
        for line in lines:
            text = line.lstrip()
            indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
            if not text:
                is_in_turn = False
            elif reason := _classify_heading(text):
                self.drop_counts[reason] += 1
                is_in_turn = False
            elif label := _match_label(text, speakers):
                speech = text[label.end() :]
                is_in_turn, label_indent = (
                    True,
                    indent if re.sub(ANNOTATION, "", speech).strip() else None,
                )
                is_narrated = bool(
                    _NARRATOR.fullmatch(label["name"])
                    or _NARRATION_MARKER.search(label["annotations"] or "")
                    or _NARRATION_MARKER.match(speech)
                )
                self.drop_counts["narration" if is_narrated else "speaker name"] += 1
                if not is_narrated:
                    yield speech
            elif is_in_turn and (
                label_indent is None
                or (
                    indent > label_indent
                    and not _is_stage_direction(text, speakers, indents_directions)
                )
            ):
                if not is_narrated:
                    yield text
            else:
                self.drop_counts["stage direction"] += 1
                is_in_turn = False

    def _remove_cast_list(self, lines: list[str]) -> list[str]:
        """`민수: 32세, 회사원` looks like dialogue, but comes before the first scene."""
        first_scene = next(
            (index for index, line in enumerate(lines) if _SCENE_HEADING.match(line.lstrip())), 0
        )
        if not any(map(_CAST_LIST.match, lines[:first_scene])):
            return lines
        self.drop_counts["title or cast"] += sum(map(bool, lines[:first_scene]))
        return lines[first_scene:]


def _classify_heading(text: str) -> str | None:
    if _SCENE_HEADING.match(text):
        return "scene heading"
    if _TRANSITION_MARKER.match(text):
        return "marker"
    label = SPEAKER_LABEL.match(text)
    return "title or cast" if label and is_metadata(label["name"], text) else None


def _find_speakers(lines: list[str]) -> set[str]:
    """Return the names before a colon or a tab, and those that recur in other label layouts."""
    texts = [text for text in map(str.lstrip, lines) if not _classify_heading(text)]
    speakers = {label["name"] for label in map(SPEAKER_LABEL.match, texts) if label}
    undelimited_counts: Counter[str] = Counter()
    for previous, text, following in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
        if label := _UNDELIMITED_LABEL.match(text):
            undelimited_counts[label["name"]] += not _DIRECTION_ENDING.search(text)
        elif following and not previous and (label := _NAME_ONLY_LINE.fullmatch(text)):
            undelimited_counts[label["name"]] += 1
    return speakers | {name for name, count in undelimited_counts.items() if count > 1}


def _match_label(text: str, speakers: set[str]) -> re.Match[str] | None:
    if label := SPEAKER_LABEL.match(text):
        return label
    if (label := _NAME_ONLY_LINE.fullmatch(text)) and label["name"] in speakers:
        return label
    if not (label := _UNDELIMITED_LABEL.match(text)) or _PARTICLE.match(text, label.end()):
        return None
    is_new_speaker = (
        label["annotations"] and " " not in label["name"] and not _DIRECTION_ENDING.search(text)
    )
    return label if label["name"] in speakers or is_new_speaker else None


def _is_stage_direction(text: str, speakers: set[str], indents_directions: bool) -> bool:
    """Distinguish a direction from a continuation, for an indented line after dialogue."""
    first_word = re.split(r"[\s,(]", text, maxsplit=1)[0]
    if _DIRECTION_ENDING.search(text):
        return indents_directions or bool({first_word, first_word[:-1]} & speakers)
    return first_word in speakers and not text.endswith(("?", "!"))
