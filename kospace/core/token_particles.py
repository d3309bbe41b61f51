"""Korean particles that follow a machine-readable token without a space."""

import re
from collections.abc import Iterator

from kospace.core.protected_spans import Span
from kospace.core.token_syntax import CJK, TokenSpan

# Particles, titles and the copula, which attach to the preceding word.
ENDINGS = """
    은 는 이 가 을 를 에 에서 에게 의 도 만 과 와 로 으로 부터 까지 처럼 보다 한테 께 께서 랑 하고
    야 아 님 씨 들 이다 입니다 예요 이에요 였다 이었다 라는 라고 나 든 밖에 조차 마다 뿐 요
""".split()  # noqa: SIM905
ENDING = re.compile(f"(?:{'|'.join(ENDINGS)})+")
# The length is bounded because `ENDING` is ambiguous, and would backtrack on a long run.
_PARTICLE_CANDIDATE = re.compile(f"{CJK}{{1,8}}+(?!{CJK})")
_COUNTER = re.compile("[개건명원년월일시분초회번점장]")  # `{count}개`
CERTAIN_PARTICLE = "에서|에게|으로|[를는]|입니다"  # no noun starts with these
_PARTICLE_PREFIX = re.compile(f"{CERTAIN_PARTICLE}|[을님]")


def find_attached_particles(text: str, tokens: list[TokenSpan]) -> Iterator[Span]:
    """Yield spans that keep a Korean particle attached to the token before it."""
    for kind, _, end in tokens:
        if kind in ("markup", "escape_sequence") or text[end : end + 1].isascii():
            continue
        suffix = _PARTICLE_CANDIDATE.match(text, end)
        if suffix and is_particle(suffix[0]):
            yield end - 1, suffix.end()
        elif _PARTICLE_PREFIX.match(text, end):
            yield end - 1, end + 1


def is_particle(suffix: str) -> bool:
    """Return whether `suffix` has only particles, optionally after a counter."""
    if not _PARTICLE_CANDIDATE.fullmatch(suffix):
        return False
    particles = suffix[1:] if _COUNTER.match(suffix) else suffix
    return not particles or bool(ENDING.fullmatch(particles))
