"""The syntax of machine-readable tokens: addresses, paths, identifiers, codes and placeholders.

Every pattern runs in linear time: a repetition is possessive or stops where its own opening
delimiter recurs. No pattern matches across a line end.
"""

import functools
import re
from collections.abc import Iterator

type TokenSpan = tuple[str, int, int]  # its kind, start and end

# A CJK letter, approximated as any non-Latin letter: a class that lists the CJK ranges takes
# milliseconds to compile at each use. Jamo such as `ㅋ` are excluded, since they are emoticons.
CJK = r"[^\W\0-\u024fㄱ-ㆎ]"
_CJK_OR_DIGIT = rf"(?:{CJK}|[0-9])"

# Top-level domains that are recognized even in text without spaces.
COMMON_DOMAINS = (
    "com|org|net|edu|gov|info|biz|io|ai|app|dev|wiki|xyz|tv|fm|ly|gl|kr|uk|jp|cn|tw|de|fr|eu|ru"
)
_OTHER_DOMAINS = (
    "academy|agency|art|asia|bank|blog|cafe|capital|center|chat|city|cloud|club|codes|coffee"
    "|community|company|consulting|coop|design|digital|education|email|events|example|finance"
    "|fun|games|global|group|guru|health|host|int|internal|international|jobs|land|life|link|live"
    "|local|localhost|market|media|mil|mobi|museum|name|network|news|online|page|photography"
    "|photos|press|pro|run|school|services|shop|site|social|software|solutions|space|store|studio"
    "|systems|team|tech|technology|test|tools|top|travel|video|vip|website|work|world|zone"
    "|bar|beauty|best|bike|bio|business|camp|care|cash|cat|church|clinic|coach|cool|earth|energy"
    "|estate|expert|family|farm|fashion|fit|fitness|foundation|fund|gallery|garden|gift|golf|guide"
    "|help|house|icu|inc|ink|institute|kitchen|law|legal|lol|love|ltd|marketing|menu|moe|money"
    "|music|ninja|one|pics|pizza|plus|pub|report|rest|restaurant|rocks|sale|science|security"
    "|support|today|tours|town|trade|training|university|ventures|wine|works|yoga"
)
# File extensions that are recognized even in text without spaces.
COMMON_EXTENSIONS = (
    "txt|pdf|docx?|xlsx?|pptx?|hwpx?|[ct]sv|jsonl?|xml|ya?ml|toml|ini|cfg|log|md|html?|css|php|py"
    "|js|ts|java|cpp|sh|exe|dll|apk|zip|gz|tar|png|jpe?g|gif|svg|mp[34]|wav|avi|srt"
)
_OTHER_EXTENSIONS = (
    "7z|aac|alz|ass|bak|bat|bin|bmp|bz2|[ch]|cell|class|conf|crt|dat|deb|dmg|dwg|egg|eml|env|eps"
    "|epub|flac|gradle|heic|hpp|ico|img|ipynb|iso|jar|[jt]sx|key|lock|m4[av]|mjs|mkv|mov|msi"
    "|npy|npz|od[pst]|ogg|onnx|[ot]tf|parquet|pem|pkg|pkl|properties|proto|ps1|psd|pyc|rar|rpm"
    "|rst|rtf|scss|show|smi|sql|sqlite3?|swift|tex|tgz|tiff?|tmp|vtt|vue|wasm|web[mp]|whl|wm[av]"
    "|woff2?|xls[bm]|zst|ai|c[cs]|db|go|kt|p[lt]|r[bs]|so"
)
_EXTENSION = f"{COMMON_EXTENSIONS}|{_OTHER_EXTENSIONS}"
_DOMAIN = f"{COMMON_DOMAINS}|{_OTHER_DOMAINS}"
# No script change separates a particle from `.한국`, and `다.` ends a sentence.
_CJK_DOMAIN = r"(?<![다요]\.)한국(?:에서|으로|[은을이에의])?|中国"
_TOP_LEVEL_DOMAIN = f"(?:{_DOMAIN}|{_DOMAIN.upper()}|[a-z]{{2}}|{_CJK_DOMAIN})"
_HOST = rf"(?:(?:[A-Za-z0-9-]++|{CJK}(?:{_CJK_OR_DIGIT}|-)*+)\.)++{_TOP_LEVEL_DOMAIN}"
_URL_TEXT = r"[!#-;=?-~\w·]"  # all of printable ASCII but `"<>`, and any letter
_NAME = "[A-Za-z_$][A-Za-z0-9_$]*+"
_HEX = "[0-9A-Fa-f]"

_PLACEHOLDER = r"""
    \{\{\{?[^{}\n\r\t]*+\}\}\}?                         # {{name}}, {{ user.name | upper }}
  | [$\#%@]\{[^{}\n\r\t]++\}                            # ${NAME}, #{name}
  | \{%[^{}\n\r\t]++(?<=%)\}                            # {% if name %}
  | \{\w[\w.:!,<>^+%\[\] -]*+\}                         # {name}, {0}, {price:,.2f}
  | <%(?:[^%<\n\r\t]|%(?!>)|<(?!%))*+%>                 # <%= name %>
  | \$\([A-Za-z_][^()\n\r\t]*+\)                        # $(NAME)
  | \$[A-Z_][A-Z0-9_]+(?![a-z])                         # $NAME
  | (?<!\d)%[A-Za-z_]\w++%                              # %NAME%
  | (?<![\d몇])%(?!에서|부터)[^\W!-~]\w++(?<![\d몇])%    # %이름%, but not `몇%에서몇%`
  | (?<!\d)%(?:\(\w++\)|\d\$)?[-+0]?\d*+(?:\.\d++)?l{0,2}[sdifx@]  # %s, %(name)s, %1$s, %.2f
"""

# The abbreviations of case types in Korean court case numbers.
_CASE_TYPE = (
    "가[합단소]|고[합단정약]|구[합단]|[드느][합단]|헌[가나다라마바사아]|카[합단기명확]|타[경채기]"
    "|[회하][합단]|개회|하면|차전|형제|초기|재[다두도나누노]|다카|[나다라마노도로모누두르므스허후그]"
)
_PLATE_LETTER = "[가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주아바사자배하허호]"
_NOT_QUANTITY = r"(?![\d억만천원년명개여]|[.,]\d)"  # `12조3456억` is an amount

PLATE_REGION = "서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|제주|[충전경][남북]"
# The abbreviations of provinces, and of case types and procedures, in China.
_PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"
_CHINESE_CASE_TYPE = "[民刑行商知赔][一二三四]?[初终再申特辖监抗更他提]++|执[异复恢保监]?|破"

# Both prefilters open with a character class, so the regex engine skips prose at full speed.
# Every delimited token contains a match of this one.
TOKEN_SIGN = re.compile(
    r"""[0-9.:/\\@\#_$%{=(\[>-](?:
        (?<=[0-9])(?:[A-Za-z]|(?<=[A-Za-z].)|-[A-Za-z])  # a digit beside a letter
      # A dot before a domain, an extension or a method, or in an IPv4 address:
      | (?<=\.)(?:[a-z]|[A-Z]{2}|[A-Z][A-Za-z]*+\(|한국|中国|(?<=\d.)\d++\.\d++\.\d)
      | (?<=:)(?:[:+]|(?<=[a-z].)\d)                   # a port, `::` or `tel:+`
      # An option, a code or the prefix of an API key:
      | (?<=-)(?:-[A-Za-z]|(?<=[A-Za-z].)\d|(?<=[spr]k-)|(?<=xox.-)|(?<=glpat-))
      | (?<=\()(?:\)|(?<=[a-z].)[a-z"']) | (?<=->)     # a call or member access
      | (?<=[a-z]\[)["']                               # a subscript
      | (?<=[/\\@\#_$%{=])(?<!\d%)                   # any other sign, except in `50%`
    )""",
    re.VERBOSE,
)
# Every self-delimiting token starts at a match of this one.
SELF_DELIMITING_START = re.compile(
    rf"""[0-9{{$\#%@<:(（{_PROVINCES}](?:
        (?<=[{{$%<]) | (?<=[\#@])(?=\{{)                # a placeholder
      | (?<=:)(?=[a-z])                                 # an emoji shortcode
      | (?<![!-~])(?=[A-Z]) | (?<=[(（])(?=[0-9]{{4}})  # a Chinese number plate or case number
      | (?<=[0-9])(?<![0-9].)(?=[0-9]*+(?:              # the first digit of:
            [^\W!-~]{{1,2}}[ ]?[0-9]                    # a Korean case number or number plate
          | (?:-[0-9]{{2}}-[0-9]{{2}})?T                # a timestamp
          | (?:\.[0-9]++)?[eE]))                        # a scientific number
    )""",
    re.VERBOSE,
)

# Tokens whose own syntax shows both ends, so that they are found in text without spaces too.
SELF_DELIMITING_TOKEN = rf"""
    (?P<placeholder>{_PLACEHOLDER})
  | (?P<shortcode>(?<![A-Za-z0-9:])(?::[a-z][a-z0-9_+-]*+:)++(?![A-Za-z0-9/]))
  | (?P<case_number>(?:(?:19|20)\d\d(?:{_CASE_TYPE})\d++|\d\d(?:{_CASE_TYPE})\d{{3,}}+)
        {_NOT_QUANTITY}
      | [(（]\d{{4}}[)）]{CJK}{{1,5}}\d{{0,4}}(?:{_CHINESE_CASE_TYPE})(?:字第)?\d++号)
  | (?P<number_plate>[1-9]?\d\d{_PLATE_LETTER}[ ]?\d{{4}}{_NOT_QUANTITY})
  | (?P<chinese_plate>(?<![最全更])[{_PROVINCES}][A-Z]·?(?=[A-Z]{{0,2}}\d)  # `最新` is a word
        (?:[DF]?[A-Z0-9]{{5}}[DF]?|[A-Z0-9]{{4}}[挂学警港澳])(?![A-Za-z0-9]))
  | (?P<timestamp>\d{{4}}-?\d\d-?\d\dT\d\d(?::?\d\d){{1,2}}(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?)
  | (?P<scientific_number>\d++(?:\.\d++[eE][+-]?|[eE][+-])\d++)
"""
# These may start with a letter, so they are searched for only near a hexadecimal run.
HEXADECIMAL_TOKEN = rf"""
    (?P<uuid>{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}})
  | (?P<mac_address>{_HEX}{{2}}(?P<separator>[:-])(?:{_HEX}{{2}}(?P=separator)){{4}}{_HEX}{{2}})
  | (?P<hash>[0-9a-f]{{32,}}+|[0-9A-F]{{32,}}+)
"""

# Tokens that are recognized only as a whole string. The group name is the token's kind.
_DELIMITED_TOKEN = rf"""
    (?P<url>
        (?:[a-z][a-z0-9.-]*+[+:](?!/))*+                # git+ssh://, jdbc:mysql://
        (?![\w.-]{{2,}}?(?i:https?|ftp|file)://)        # not `visithttps://`
        [A-Za-z][A-Za-z0-9.-]*+://
        (?:{_HOST}|[A-Za-z0-9._~%:@\[\]${{}}-]*+)(?:[/?\#;]{_URL_TEXT}*+)?
      | (?:mailto:(?=[^@]++@)|data:(?=[a-z]++/)|magnet:\?|(?:urn|arn|doi|sha\d++):|tel:(?=[+\d]))
        {_URL_TEXT}++
      | (?i:arxiv):(?:[A-Za-z.-]++/)?[\d.]++(?:v\d++)?
      | [A-Za-z0-9._-]++@(?:{_HOST}:|[A-Za-z0-9.-]++:(?=[~/]))  # git@host.com:user/repository
        (?![a-z]*+:?//){_URL_TEXT}++
      | (?:DOI:)?10\.\d{{4,}}+/{_URL_TEXT}++            # a DOI
    )
  | (?P<email>(?:[A-Za-z0-9][A-Za-z0-9._%+'-]*+|{CJK}++)@{_HOST})
  | (?P<site>(?![A-Za-z]+?www\.){_HOST}(?::\d++)?(?:[/?\#]{_URL_TEXT}*+)?
      | (?:localhost|\d++(?:\.\d++){{3}})(?::\d++)?/{_URL_TEXT}*+)
  | (?P<path>
        (?:[A-Za-z]:|~[a-z]*+|\.\.?|\${_NAME}|{_PLACEHOLDER})[/\\]{_URL_TEXT}*+
      | /(?=[A-Za-z._]|\w++/\w){_URL_TEXT}++
      | \\\\{_URL_TEXT}++
    )
  | (?P<file>[\w.][\w.()\[\]{{}}$%&+~/\\*·-]*\.(?:{_EXTENSION}|{_EXTENSION.upper()})
        (?:\.\d++|(?::\d++)++)?                         # app.log.1, main.py:12
      | \.[a-z][a-z0-9._/-]{{2,}}+)                        # .gitignore
  | (?P<relative_path>(?!-)[A-Za-z0-9._-]++(?:
        (?:\\[\w.$()-]++)++\\? | (?:/[A-Za-z0-9._@:-]++){{2,}}+/? | (?:/[A-Za-z0-9._-]++)*+/))
  | (?P<tag>\#\d*+[^\W\d]\w*+|@(?:[A-Za-z0-9_]++(?:[./-][a-z0-9_]++)*+|{CJK}++))
  | (?P<option>--[A-Za-z][A-Za-z0-9_.-]*+(?:={_URL_TEXT}*+)?|-[A-Z][a-z.]*+[:=\d][!-~]*+)
  | (?P<variable>\$(?:{_NAME}|{CJK}++) | %{CJK}\w*+%
      | (?:{_PLACEHOLDER})(?:[/:._-]*+(?:{_PLACEHOLDER}))++  # {{year}}-{{month}}
      | [A-Z][A-Z0-9_]++=[!-~]++                        # NAME=value
      | \??[A-Za-z_]++=[\w%+.-]*+(?:&[A-Za-z_]++=[\w%+.-]*+)++)  # a query string
  | (?P<version>
        (?:[a-z][a-z0-9._-]*+(?:@\^?|[=~<>]=|:)|(?:[a-z]++-)++|[vV^~])?\d++(?:\.\d++)++
        (?:[-+.]?(?:a|b|rc|dev|post|alpha|beta)\d++|[-+][A-Za-z][A-Za-z0-9.+_-]*+(?<=\d)
          | [-.](?i:alpha|beta|rc|dev|snapshot|release|final|alpine|slim|nightly|preview))++
      | (?:[a-z][a-z0-9._-]*+(?:@\^?|[=~<>]=)|[vV])\d++(?:\.\d++)++)
  | (?P<ip_address>\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?:[:/]\d++)?
      | (?=[^:]*+:[^:]*+:)(?=.*?\d)[0-9A-Fa-f:.]++(?:%[a-z0-9]++|/\d++)?)
  | (?P<key>
        0[xX]{_HEX}++ | (?=[A-Fa-f]*+\d)(?=\d*+[A-Fa-f])(?:[0-9a-f]{{7,}}+|[0-9A-F]{{7,}}+)
      | eyJ[A-Za-z0-9_.=-]{{8,}}+                       # a JSON Web Token
      | (?:[A-Za-z0-9+/_-]{{4}}){{2,}}[A-Za-z0-9+/_-]{{2}}(?:==|[A-Za-z0-9+/_-]=)  # padded base64
      | (?:[spr]k-|xox[a-z]-|glpat-|AKIA|AIza)[A-Za-z0-9_-]{{16,}}+)  # prefixes of API keys
  | (?P<identifier>
        (?=[^_]*+_++[^\W_]|_)(?!_[^_]++_\Z)             # snake_case, but not _emphasis_
        [A-Za-z0-9_]++(?:[.-][A-Za-z0-9_]++)*+
      | {_CJK_OR_DIGIT}++(?:_{_CJK_OR_DIGIT}++)++
      | {_NAME}(?:(?:::|->){_NAME})++                   # std::vector
      | (?:com|org|net|io|java|javax|android|os|sys|np|pd|plt|torch|self|console|document|window)
        (?:\.[a-z_][A-Za-z0-9_]*+)(?:\.{_NAME})*+       # a name in a common namespace
      | [a-z]{{1,10}}+\.[a-z]{{2,6}}+(?:[A-Z][a-z]++){{2,}}+  # user.getFullName
      | [a-z]{{2,8}}+\.[a-z][a-z0-9]{{1,7}}+(?:\.{_NAME})++  # settings.database.hostname
    )
  | (?P<call>
        (?=[A-Za-z0-9$]*+(?:_|(?:\.|::|->)[A-Za-z_]|\(\))|[a-z]{{1,8}}+(?:[A-Z][a-z]++)++\(
          | [a-z][A-Za-z0-9]{{0,15}}+\[(?:["']|\w++\]\.[a-z]))  # items[0].name, row["name"]
        {_NAME}(?:(?:\.|::|->){_NAME})*+[(\[][!-~]*(?:[)\]]|\.[a-z_][A-Za-z0-9_]*+))
"""
_DOTTED_NAME = rf"{_NAME}(?:\.[a-z]{_NAME}){{2,}}+(?:\.{_NAME})*+"
# An unknown top-level domain is valid after `@`, unless it is a common one with words appended.
_ANY_EMAIL = r"[A-Za-z0-9._%+'-]++@(?:[A-Za-z0-9-]++\.)*+(?!com|org|net|edu|gov)[a-z][a-z0-9-]++"


@functools.cache
def compile_verbose(pattern: str) -> re.Pattern[str]:
    """Compile on first use, so that text without tokens does not pay for `pattern` at start-up."""
    return re.compile(pattern, re.VERBOSE)


def scan_tokens(start: re.Pattern[str], token: str, text: str) -> Iterator[TokenSpan]:
    """Yield the named group of each match of `token` at a character that `start` matches."""
    if first := start.search(text):
        search, index = _compile_scanner(start.pattern, token).search, first.start()
        while match := search(text, index):
            kind = match.lastgroup or ""
            token_start, index = match.span(kind)
            yield kind, token_start, index


@functools.cache
def _compile_scanner(start: str, token: str) -> re.Pattern[str]:
    """The regex engine skips prose at full speed only if a pattern opens with a character class."""
    return compile_verbose(f"{start}(?<=(?={token}).)")


def classify_token(text: str, is_spaced: bool) -> str | None:
    """Return the kind of token that all of `text` is, or None.

    `is_spaced` means that a space or another script separates `text` from other words in its line.
    That makes run-together prose unlikely, so looser syntax is accepted.
    """
    if match := compile_verbose(_DELIMITED_TOKEN).fullmatch(text):
        return match.lastgroup
    if is_spaced and compile_verbose(_ANY_EMAIL).fullmatch(text):
        return "email"
    if is_spaced and compile_verbose(_DOTTED_NAME).fullmatch(text):
        return "identifier"
    return None
