"""The constraints on each gap, as bit flags, and the script of each line."""

HARD = 1  # the gap keeps its input spacing
SOFT = 2  # so does this one, unless a dictionary entry overrides it
FORCED = 4  # the gap gets a space, unless it is HARD
BIASED = 512  # the network decides, with its odds scaled toward the input spacing

# Intermediate bits, which record the regular expression matches that contain the gap.
IN_TOKEN = 8
BETWEEN_NUMBERS = 16
IN_CODE = 32
IN_LATIN_RUN = 64
IN_JOINED_LATIN = 128
BEFORE_LATIN = 256
BESIDE_GREEK = 1024
IN_AMBIGUOUS_WORD = 2048
IN_AMBIGUOUS_SEPARATOR = 4096
IN_EMBEDDED_ENGLISH = (
    8192  # between two Latin letters that the English model reads, in a Korean line
)

# Scripts. A line in OTHER is not changed. In script detection, a tie goes to the lowest value.
OTHER, LATIN, HANGUL, CHINESE = range(4)
