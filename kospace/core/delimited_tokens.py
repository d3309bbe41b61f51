"""Finding the tokens in one field, which is a maximal run of non-whitespace characters.

`is_spaced` means that a space or a change of script separates the field from other words in its
line. Without that evidence the field may be a whole run-together sentence.
"""

import re
from collections.abc import Iterator

from kospace.core.protected_spans import Span
from kospace.core.token_codes import is_code
from kospace.core.token_particles import CERTAIN_PARTICLE, is_particle
from kospace.core.token_syntax import (
    CJK,
    HEXADECIMAL_TOKEN,
    TOKEN_SIGN,
    TokenSpan,
    classify_token,
    compile_verbose,
)

_OPENING_PUNCTUATION = "([<\"'`*“‘«「『《〈【（•※"
_CLOSING_PUNCTUATION = ")]>\"'`*”’»」』》〉】）.,;:!?…。，；：！？、"
_FULL_WIDTH_PUNCTUATION = "「『《〈【（」』》〉】）。，；：！？、“”"
_SENTENCE_PUNCTUATION = re.compile("[.!?:。！？]")
_ENCLOSED_TEXT = re.compile(
    r"""[(\[<“‘«「『《〈【（]([^()\[\]<>“”‘’«»「」『』《》〈〉【】（）]++)[)\]>”’»」』》〉】）]
      | "([^"]++)" | `([^`]++)` | (?<![A-Za-z])'([^']++)'""",
    re.VERBOSE,
)
_LABEL = re.compile(f"(?:[A-Za-z_-]++|{CJK}++)[:=：]")  # `email:`, `첨부:`
_UNBALANCED_PARENTHESIS = re.compile(r"(?:[^()]++|\([^()]*+\))*+\)")  # it ends a URL
_LIST_SEPARATOR = re.compile("[,;|]")
# Punctuation directly after a CJK letter belongs to the sentence, unless it starts a path.
_NON_CJK_RUN = re.compile(r"(?:[A-Za-z0-9_$%@#{(\[\"'~\\-]|/(?=[a-z]++/))[!-~]++")
# In run-together text, `ISO4217` and `2018FIFA` are more often two words than a code.
_ACRONYM_AND_NUMBER = re.compile(r"\W*+(?:[A-Z]++\d{1,4}|\d{1,4}[A-Z]++)\W*+")
_CJK_LETTER = re.compile(CJK)
_CJK_SUFFIX = re.compile(f"(?<!{CJK}){CJK}++\\Z")

_HEXADECIMAL_SIGN = re.compile("[0-9](?:[0-9A-Fa-f]{7}|[0-9A-Fa-f]{0,3}[:-][0-9A-Fa-f]{2,4}[:-])")
_MAX_SUFFIX_LENGTH = 5  # a longer CJK suffix is run-together text, not a particle or a noun

# Evidence that CJK text within a candidate token is prose.
_SENTENCE_END = (
    "(?:니다|[습합됩입]니까|[세어아해에예네나까고지게데]요|[았었였했갔왔됐겠있없한된는]다)"
)
_ENDS_WITH_SENTENCE = re.compile(rf"{_SENTENCE_END}[~^ㄱ-ㆎ]*+\Z")
_PROSE = re.compile(
    rf"""\.[a-z]++(?:{CERTAIN_PARTICLE}|[에을은와과])   # a.pdf를보고b.pdf
      | /(?:{CERTAIN_PARTICLE})
      | {CJK}https?://
      | {_SENTENCE_END}(?:[.!?,]{CJK}|\.[a-z]{{2}}\Z)
      | [은는을를][A-Za-z]{{3}}                         # 파일은report.pdf
      | (?:[A-Za-z]|[0-9](?!年))[\u3400-\u9fff]++\Z     # /guide了解详情""",
    re.VERBOSE,
)
_COMPONENT_SEPARATOR = re.compile(r"[/\\&]|\.(?=[A-Za-z0-9])")
_PROSE_IN_LAST_COMPONENT = re.compile(f"[A-Za-z0-9](?:{CERTAIN_PARTICLE}|[에을은])")  # /guide에서
_PROSE_IN_UNSPACED_LINE = re.compile(
    rf"""\A{CJK}+?(?:{CERTAIN_PARTICLE}|[에의한된낸린일\u3400-\u9fff])[A-Za-z]{{3}}
      | [a-z]{CJK}++\Z""",
    re.VERBOSE,
)
_CJK_AFTER_ASCII = re.compile(f"[A-Za-z0-9]{CJK}++\\Z")
_CJK_QUERY_VALUE = re.compile(f"={CJK}++\\Z")  # a search query may be a sentence
_CLAUSE_SIGN = re.compile(f"[은는을를\u3400-\u9fff]|{CERTAIN_PARTICLE}")
_LATIN_SENTENCE = re.compile(r"""["'(“]?[A-Z][a-z'].*[.!?:]["')”]*+""")
# A sentence before an address or a file name. Each alternative needs both grammar and a length
# that names seldom have, since a name may be a phrase too: `Ilovepizza.com`, `감사합니다.hwp`.
_LEADING_SENTENCE = rf"""
    (?=[A-Z][A-Za-z']{{23}})(?:
        Please | Thank(?:s|you)for | (?:If|Can|Could|Would|Did|Do|Have)you | Th(?:is|ere)(?:is|are)
      | (?:I|You|We|They|He|She|It)(?:'|ha(?:d|s|ve)|was|were|will|would|should|just|found|got|sent
          | saw|bought|ordered|think) | (?:You|We|They)(?:are|can) | Iam | Ican | Feelfree
      | For(?:more|any|further) | (?:Send|Email|Contact|Visit|Reach|Let|Checkout)(?:us|me|y?our|the)
    )[a-z]
  | [A-Z](?=[a-z]{{39}}[a-z]*+(?:@|\.(?:com|org|net)\Z))(?>[a-z]*?(?:the|you|with|this)){{2}}
  | (?={CJK}{{14}})(?:
        (?>{CJK}+?[은는을를]){CJK}+?(?:[습합됩입랍립]니[다까]|세요)
      | {CJK}*?(?:(?<![申邀聘提])请(?:[查参见看阅您]|下载|打开|点击|填写|联系|发送|访问|大家)|详见))
"""

# Tokens of these kinds may start with any CJK word, so a run-together sentence can match them.
_OPEN_START_KINDS = frozenset(["email", "site", "file", "identifier", "list"])
# A single `_` or `/` can make a run-together sentence match one of these kinds.
_WEAK_KINDS = frozenset(["relative_path", "identifier"])


def find_tokens_in_field(field: str, is_spaced: bool) -> Iterator[TokenSpan]:
    """Yield `field` as one token if it is one, or else the tokens delimited within it."""
    if token := _match_token(field, is_spaced):
        kind, start, end = token
        core = field[start:end].lstrip(_FULL_WIDTH_PUNCTUATION)  # in Chinese, each is a word
        yield kind, end - len(core), end - len(core) + len(core.rstrip(_FULL_WIDTH_PUNCTUATION))
        return
    for enclosed in _ENCLOSED_TEXT.finditer(field):
        group = enclosed.lastindex or 0
        yield from _match_substring(field, *enclosed.span(group), is_spaced=False)
    if not field.isascii() and _CJK_LETTER.search(field):
        for run in _NON_CJK_RUN.finditer(field):
            if not _ACRONYM_AND_NUMBER.fullmatch(run[0]):
                yield from _match_substring(field, *run.span(), is_spaced=True)
    if _HEXADECIMAL_SIGN.search(field):
        for match in compile_verbose(HEXADECIMAL_TOKEN).finditer(field):
            yield str(match.lastgroup), *match.span()


def _match_substring(field: str, start: int, end: int, is_spaced: bool) -> Iterator[TokenSpan]:
    """Yield the token that `field[start:end]` is, if any, without the punctuation around it."""
    substring = field[start:end]
    if TOKEN_SIGN.search(substring) and (token := _match_token(substring, is_spaced)):
        kind, token_start, token_end = token
        core_start, core_end = _strip_punctuation(substring[:token_end])
        yield kind, start + max(token_start, core_start), start + core_end


def _match_token(field: str, is_spaced: bool) -> TokenSpan | None:
    """Match `field` as an optional label, a token or list of tokens, and an optional CJK suffix.

    The span includes the punctuation around the token, but neither the label nor the suffix.
    """
    if not is_spaced and _LATIN_SENTENCE.fullmatch(field):
        return None
    label = _LABEL.match(field)
    suffix = None if field.isascii() else _CJK_SUFFIX.search(field.rstrip(_CLOSING_PUNCTUATION))
    for start in (0, label.end()) if label else (0,):
        for end in (len(field), suffix.start()) if suffix else (len(field),):
            core_start, core_end = _strip_punctuation(field[start:end])
            core = field[start + core_start : start + core_end]
            kind = _classify_item(core, is_spaced) or _classify_list(core)
            if kind and not _is_prose(field, start + core_start, start + core_end, kind, is_spaced):
                is_assignment = field[start - 1 : start] == "="
                return kind, 0 if is_assignment else start, end
    return None


def _strip_punctuation(text: str) -> Span:
    """Return the span of `text` without outer punctuation, keeping brackets that it opened."""
    start = len(text) - len(text.lstrip(_OPENING_PUNCTUATION))
    end = max(len(text.rstrip(_CLOSING_PUNCTUATION)), start)
    if end < len(text):
        core = text[start:end]
        open_count = core.count("(") + core.count("[") - core.count(")") - core.count("]")
        for index in range(end, len(text)):
            if open_count > 0 and text[index] in ")]":
                open_count, end = open_count - 1, index + 1
    return start, end


def _classify_item(text: str, is_spaced: bool) -> str | None:
    kind = classify_token(text, is_spaced) or ("code" if is_code(text) else None)
    return None if kind in ("url", "site") and _UNBALANCED_PARENTHESIS.match(text) else kind


def _classify_list(text: str) -> str | None:
    """Return "list" if `text` is several tokens with only separators between them."""
    items = _LIST_SEPARATOR.split(text)
    kinds = (_classify_item(item, is_spaced=False) for item in items)
    is_list = len(items) > 1 and all(kind and kind not in _WEAK_KINDS for kind in kinds)
    return "list" if is_list else None


def _is_prose(field: str, start: int, end: int, kind: str, is_spaced: bool) -> bool:
    """Return whether `field[start:end]`, although a valid `kind`, contains run-together prose."""
    token, trailing_text = field[start:end], field[end:]
    ends_sentence = bool(_SENTENCE_PUNCTUATION.search(trailing_text))
    if (
        not is_spaced
        and kind in _OPEN_START_KINDS
        and compile_verbose(_LEADING_SENTENCE).match(token)
    ):
        return True
    if not _CJK_LETTER.search(token):
        if kind == "tag":  # a post often starts with a mention, so it needs a space after it
            return not is_spaced
        return not is_spaced and ends_sentence and kind in _WEAK_KINDS
    last_component = _COMPONENT_SEPARATOR.split(token)[-1]
    if kind != "tag" and (_PROSE.search(token) or _PROSE_IN_LAST_COMPONENT.search(last_component)):
        return True
    if _ENDS_WITH_SENTENCE.search(token) and not _CJK_QUERY_VALUE.search(token):
        return not is_spaced or bool(_CJK_AFTER_ASCII.search(token))
    if not is_spaced and _PROSE_IN_UNSPACED_LINE.search(token):
        return True
    if kind not in _OPEN_START_KINDS or not _CJK_LETTER.match(token):
        return False
    # The token starts with CJK text, so only its context shows whether that is a sentence.
    suffix = trailing_text.strip(_CLOSING_PUNCTUATION)
    if is_spaced:
        return len(suffix) > _MAX_SUFFIX_LENGTH and bool(_CLAUSE_SIGN.search(token))
    if suffix and not is_particle(suffix):
        return True
    return bool((suffix or ends_sentence) and _CLAUSE_SIGN.search(token))
