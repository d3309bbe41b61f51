"""The command's own sentences in each language. Those of the findings come with the edits."""

import locale
import os
from typing import NamedTuple


class Messages(NamedTuple):
    no_findings: str
    findings: str
    corrections: str
    failures: str
    action_prompt: str
    action_help: str
    entry_prompt: str
    entry_added: str
    entry_ineffective: str


MESSAGES = {
    "en": Messages(
        no_findings="No findings in {checked:,} file{checked_s}.",
        findings="{found:,} finding{found_s} in {files:,} of {checked:,} file{checked_s}.",
        corrections="Corrected {corrected:,}.",
        failures="{failed:,} error{failed_s}.",
        action_prompt="[y] accept, [n] skip, [d] add to the dictionary, [a] accept all, [q] quit: ",
        action_help="Type y, n, d, a (the rest of this file) or q (save and quit), then Enter.",
        entry_prompt="Entry [{entry}]: ",
        entry_added="Added {entry} to {path}.",
        entry_ineffective="The entry does not remove this finding.",
    ),
    "ko": Messages(
        no_findings="파일 {checked:,}개에서 고칠 곳을 찾지 못했습니다.",
        findings="파일 {checked:,}개 중 {files:,}개에서 {found:,}건을 찾았습니다.",
        corrections="{corrected:,}건을 고쳤습니다.",
        failures="오류가 {failed:,}건 있습니다.",
        action_prompt="[y] 고치기, [n] 건너뛰기, [d] 사전에 추가, [a] 모두 고치기, [q] 끝내기: ",
        action_help="y, n, d, a(이 파일의 나머지), q(저장하고 끝내기) 중 하나를 입력하세요.",
        entry_prompt="추가할 말 [{entry}]: ",
        entry_added="{path}에 추가했습니다: {entry}",
        entry_ineffective="추가한 말이 이곳에는 적용되지 않습니다.",
    ),
}


def detect_language() -> str:
    """Return "ko" for a Korean locale, and "en" for any other."""
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of those, and names the locale `Korean_Korea`.
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    language = name.lower().replace("-", "_").replace(".", "_").replace(":", "_").partition("_")[0]
    return "ko" if language in ("ko", "korean") else "en"


def format_counts(template: str, **counts: int) -> str:
    """Fill in `counts`. `{NAME_s}` is the English plural suffix for the count `NAME`."""
    suffixes = {f"{name}_s": "s" * (count != 1) for name, count in counts.items()}
    return template.format(**counts, **suffixes)
