"""The base of the dialogue cleaners: bracketed annotations, speaker labels and punctuation."""

import html
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Iterator

from kospace.cleaning.base import Cleaner
from kospace.core.protected_spans import ENTITY
from kospace.core.token_particles import ENDING

ANNOTATION = (
    r"[(（](?:[^()（）]|\([^()]{0,100}+\)){0,400}+[)）]|\[[^\[\]]{0,400}+\]|【[^【】]{0,400}+】"
)
# Up to three words, as in `민수`, `손님 1`, `민수,지영` and `Dr. Kim`.
SPEAKER_NAME = r"[^\W\d_][\w.'’·,/&-]{0,19}+(?: [\w.'’·,/&-]{1,20}+){0,2}"
SPEAKER_LABEL = re.compile(
    rf"(?P<name>{SPEAKER_NAME}) *+(?P<annotations>(?:(?:{ANNOTATION}) *+)*+)(?:[:：](?!//)|\t)\s*+"
)
SENTENCE_END = re.compile(r"[.?!…~。？！][\"'”’)]*$")
_METADATA_KEY = re.compile(
    r"(?i)(?:제목|부제|극본|각본|원작|연출|감독|제작|작가|기획|출연|방송|장르|장소|일시|날짜|시간|배경|때|곳"
    r"|주제|안건|참석자?|자막|번역|싱크|음악|효과음?|title|date|time|place|location|written by|by)$"
)

_ANNOTATION_RUN = re.compile(
    rf"(?P<before>\S?)(?P<annotation>(?: *+(?:{ANNOTATION}))++)(?=(?P<after>[^\W_]{{0,6}}))"
)
_VOICE_OVER_MARKER = re.compile(r"(?i).(?:v\.?o|o\.?[sl]|n\.?a?r?|e|f|cont'?d)\.?.")
_MAX_UNCLOSED_LINES = 3
_SENTENCE_PUNCTUATION = re.compile(r"(?<!\d)[.,:]|[.,:](?!\d)|[?!…~;。，、？！—―]")


class DialogueCleaner(Cleaner):
    """Extracts utterances. Dialect, slang and typos are preserved.

    Args:
        punctuation: Whether to keep punctuation. Cho et al. (2018) remove it.
    """

    annotation_name = "stage direction"  # its key in `drop_counts`
    keeps_glosses = False  # as in `손실함수(loss)와`

    def __init__(self, *, punctuation: bool = True) -> None:
        super().__init__()
        self._keeps_punctuation = punctuation

    def clean_items(self, items: Iterable[str]) -> Iterator[str]:
        lines = (_normalize_line(line) for item in items for line in item.splitlines() or [""])
        for utterance in self._extract_utterances(list(_join_wrapped_annotations(lines))):
            text = _ANNOTATION_RUN.sub(self._remove_annotation, " ".join(utterance.split()))
            if not self._keeps_punctuation:
                text = _remove_punctuation(text)
            text = " ".join(text.split())
            if any(map(str.isalnum, text)):
                self.kept_count += 1
                yield text
            elif text or not _ANNOTATION_RUN.search(utterance):
                self.drop_counts["no words"] += bool(utterance.strip())

    @abstractmethod
    def _extract_utterances(self, lines: list[str]) -> Iterator[str]:
        """Yield the utterances in `lines`, which may still contain annotations."""

    def _remove_annotation(self, match: re.Match[str]) -> str:
        before, annotation, after = match.group("before", "annotation", "after")
        is_attached = before.isalnum() and annotation[0] != " "
        if self.keeps_glosses and is_attached and not _VOICE_OVER_MARKER.fullmatch(annotation):
            return match[0]
        self.drop_counts[self.annotation_name] += 1
        # `사과(과일)를` is one word, and `그래(웃으며)알았어` is two.
        is_one_word = is_attached and ENDING.fullmatch(after)
        return before + " " * bool(after and not is_one_word)


def is_metadata(name: str, line: str) -> bool:
    """Return whether `line`, labeled `name`, is a field such as `연출: 아무개` or `장소: 회의실`.

    A line that ends like a sentence is not, since a director can also be a speaker.
    """
    return bool(_METADATA_KEY.match(name)) and not re.search(r"[?!]|[가-힣a-z]\.+$", line)


def _normalize_line(line: str) -> str:
    """Decode HTML entities, remove zero-width characters, and convert to NFC and ASCII spaces."""
    line = re.sub(ENTITY, lambda entity: html.unescape(entity[0]), line)
    line = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", line))
    return re.sub(r"[^\S\t]", " ", line.replace("\u3000", "  ")).rstrip()


def _join_wrapped_annotations(lines: Iterable[str]) -> Iterator[str]:
    """Join the lines that one parenthesized annotation spans."""
    pending_lines: list[str] = []
    for line in lines:
        pending_lines.append(line)
        text = " ".join([pending_lines[0], *map(str.lstrip, pending_lines[1:])])
        if text.count("(") <= text.count(")"):
            yield text
        elif (
            line
            and len(pending_lines) <= _MAX_UNCLOSED_LINES
            and not (pending_lines[1:] and SPEAKER_LABEL.match(line))
        ):
            continue
        else:
            yield from pending_lines
        pending_lines = []
    yield from pending_lines


def _remove_punctuation(text: str) -> str:
    """Convert `네,'그거'는 3.5요.` to `네 그거는 35요`."""
    text = _SENTENCE_PUNCTUATION.sub(" ", text)
    return "".join(
        character for character in text if not unicodedata.category(character).startswith("P")
    )
