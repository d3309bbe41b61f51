"""Extracts the dialogue of meeting minutes, interviews and chat logs that have speaker labels."""

import re
from collections.abc import Iterator

from kospace.cleaning.dialogue import (
    ANNOTATION,
    SENTENCE_END,
    SPEAKER_LABEL,
    SPEAKER_NAME,
    DialogueCleaner,
    is_metadata,
)

_TIME = r"(?:오[전후] ?)?\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?: ?[AaPp][Mm])?"
_DATE = r"\d{1,4}[년./-] ?\d{1,2}[월./-] ?\d{1,4}[일.]?,? "
_TIMESTAMP = re.compile(rf"[\[(]?(?:{_DATE})?{_TIME}(?: ?(?:-+>?|~) ?{_TIME})?[\])]?[\s,-]*+")
_BULLET = "[◯○◎●〇]"
# In minutes, the label is a title and a name before two spaces, or else the first two words.
_BULLETED_LABEL = re.compile(
    rf"{_BULLET} ?(?P<name>\S++(?: \S++){{0,4}}(?=  |\t)|\S++(?: \S++)?)\s*+"
)
_ATTENDANCE_HEADING = re.compile(
    rf"{_BULLET} ?(?:출석|참석|청가|결석|배석|불참|출장|서명|의안|보고|기타)"
)
_INTERJECTION = re.compile(rf"\({_BULLET}[^―–—]{{1,60}}+[―–—](?P<speech>.*)\)")
_CHAT_LABEL = re.compile(
    rf"\[(?P<name>[^\[\]]{{1,30}}+)\] ?(?:\[{_TIME}\]|:|(?=\S))\s*+"
    rf"|{SPEAKER_NAME}? +[\[(]?{_TIME}[\])]?(?::\s*+|$)"
)
_CHAT_EVENT = re.compile(
    r"-{3,}.*-{3,}|.*님(?:이 들어왔|이 나갔|을 초대(?:했|하였))습니다\.?"
    r"|\d{4}년 \d\d?월 \d\d?일 .요일"
)
_ATTACHMENT = re.compile(r"사진(?: \d+장)?|동영상|이모티콘|삭제된 메시지입니다\.|<Media omitted>")


class TranscriptCleaner(DialogueCleaner):
    annotation_name = "note"
    keeps_glosses = True

    def _extract_utterances(self, lines: list[str]) -> Iterator[str]:
        is_minutes = sum(1 for line in lines if re.match(_BULLET, line)) > 1
        is_in_turn = False  # an unlabeled line continues the last speaker's turn
        for line in filter(None, lines):
            text = line.lstrip()
            if timestamp := _TIMESTAMP.match(text):
                self.drop_counts["time stamp"] += 1
                text = text[timestamp.end() :]
            label = _BULLETED_LABEL.match(text) if is_minutes else _match_label(text)
            is_heading = label and is_metadata(label["name"] or "", text)
            if is_heading or _ATTENDANCE_HEADING.match(text) or _CHAT_EVENT.fullmatch(text):
                self.drop_counts["heading or note"] += 1
                is_in_turn = False
            elif interjection := _INTERJECTION.fullmatch(text):
                self.drop_counts["speaker name"] += 1
                yield interjection["speech"]
            elif label:
                self.drop_counts["speaker name"] += 1
                is_in_turn = True
                if _ATTACHMENT.fullmatch(speech := text[label.end() :]):
                    self.drop_counts["attachment"] += 1
                else:
                    yield speech
            elif timestamp or (is_in_turn and not (is_minutes and _is_agenda_item(line))):
                yield text
            else:
                self.drop_counts["heading or note"] += 1


def _match_label(text: str) -> re.Match[str] | None:
    text = re.sub(_BULLET, " ", text[:1]) + text[1:]
    start = len(text) - len(text.lstrip())
    return _CHAT_LABEL.match(text, start) or SPEAKER_LABEL.match(text, start)


def _is_agenda_item(line: str) -> bool:
    """In minutes, speech is indented or ends as a sentence does."""
    return not (line[0].isspace() or SENTENCE_END.search(line) or re.fullmatch(ANNOTATION, line))
