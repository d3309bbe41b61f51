"""The request and response bodies of the API.

A response class's `title` and `__qualname__` set its name in `/openapi.json`. Generated clients
depend on that name.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kospace.inference.config import check_threshold
from kospace.proofreading import LANGUAGES, RULES

# Lengths are in code points. JSON needs at most 6 bytes for one, so the feedback on the longest
# text (the text twice, and a space in every gap) fits in `MAX_BODY_BYTES`.
MAX_REVIEW_LENGTH = 80_000
MAX_SUGGEST_LENGTH = 10_000


def _reject_lone_surrogates(text: str) -> str:
    try:
        text.encode()
    except UnicodeError:
        raise ValueError("contains a lone surrogate") from None
    return text


def _validate_threshold(threshold: float) -> float:
    check_threshold(threshold)
    return threshold


Threshold = Annotated[float, Field(gt=0, lt=1), AfterValidator(_validate_threshold)]
Text = Annotated[str, AfterValidator(_reject_lone_surrogates)]
ReviewText = Annotated[
    str, Field(max_length=MAX_REVIEW_LENGTH), AfterValidator(_reject_lone_surrogates)
]
SuggestText = Annotated[
    str, Field(max_length=MAX_SUGGEST_LENGTH), AfterValidator(_reject_lone_surrogates)
]
# Fits the longest review text with a space in every gap.
CorrectedText = Annotated[
    str, Field(max_length=2 * MAX_REVIEW_LENGTH), AfterValidator(_reject_lone_surrogates)
]
# Collecting an error for every item of a 1 MB list would block the event loop.
Texts = Annotated[list[Text], Field(fail_fast=True)]
DictionaryEntries = Annotated[
    Texts | None, Field(description="Entries whose spacing is kept, besides the server's own.")
]
ModelName = Annotated[Text | None, Field(description="One of `/v1/models`; by default the first.")]


class _Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class SpacerOptions(_Request):
    model: ModelName = None
    fix: bool = Field(False, description="Also remove incorrect spaces.")
    dictionary: DictionaryEntries = None
    threshold: Threshold | None = Field(
        None, description="The probability that a space must exceed; by default the model's own."
    )


class SpaceRequest(SpacerOptions):
    text: Text | Texts = Field(examples=["오늘날씨가참좋네요"])


class SpaceResponse(BaseModel, title="SpaceAnswer"):
    __qualname__ = "SpaceAnswer"
    text: str | list[str]


class CheckRequest(SpacerOptions):
    text: ReviewText = Field(examples=["만난지 1년이 됐다"])
    fix: bool = Field(True, description="Also report incorrect spaces.")
    language: Literal[*LANGUAGES] = Field(  # type: ignore[valid-type]
        "en", description="The language of the messages."
    )
    ignore: list[Literal[*RULES]] = Field(  # type: ignore[valid-type]
        [], fail_fast=True, description="The rules whose findings are omitted."
    )


class Finding(BaseModel):
    """A spacing mistake. Replacing `text[start:end]` with `replacement` corrects it."""

    start: int = Field(description="The start offset in the input, in code points.")
    end: int = Field(description="The end offset. It equals `start` where a space is missing.")
    replacement: str = Field(description="One space, or the empty string.")
    rule: str = Field(examples=["bound-noun"])
    message: str = Field(description="One sentence that gives the reason.")
    confidence: float = Field(description="How likely the input is to be wrong here, up to 1.")


class CheckResponse(BaseModel):
    text: str = Field(description="The input with every finding corrected.")
    findings: list[Finding] = Field(description="In order of offset.")


class SuggestRequest(SpacerOptions):
    text: SuggestText = Field(examples=["아버지가방에들어가신다"])
    n: int = Field(5, ge=1, le=20, description="The maximum number of alternatives.")


class Gap(BaseModel):
    """The position between two consecutive non-whitespace characters."""

    start: int = Field(description="The first character's end offset, in code points.")
    end: int = Field(description="The second character's start offset, in code points.")
    probability: float = Field(
        description="The probability of a space; 0 or 1 if the gap is fixed."
    )
    space: bool


class Alternative(BaseModel):
    text: str
    score: float


class SuggestResponse(BaseModel, title="SuggestAnswer"):
    __qualname__ = "SuggestAnswer"
    text: str
    gaps: list[Gap]
    alternatives: list[Alternative]


class HashtagRequest(_Request):
    text: Text | Texts = Field(examples=["#ilookreallygood"], description="One hashtag or a list.")
    expand: bool = Field(False, description="Read each text as a tweet, and split its tags.")
    dictionary: DictionaryEntries = None


class FeedbackRequest(_Request):
    text: ReviewText = Field(examples=["아버지가방에들어가신다"], description="The input text.")
    corrected: CorrectedText = Field(
        examples=["아버지가 방에 들어가신다"], description="`text` with the confirmed spacing."
    )
    model: ModelName = None
    id: str | None = Field(
        None,
        pattern="^f[0-9a-f]{32}$",
        description="A random ID chosen by the client. An entry with the same ID is replaced, "
        "so a retry stores no second copy. By default the server generates one.",
    )


class FeedbackResponse(BaseModel, title="Receipt"):
    __qualname__ = "Receipt"
    id: str = Field(description="The ID for `DELETE /v1/feedback/{id}`.")


class ModelsResponse(BaseModel, title="Models"):
    __qualname__ = "Models"
    models: list[str]


class HealthResponse(BaseModel, title="Health"):
    __qualname__ = "Health"
    status: str
    version: str


class ErrorResponse(BaseModel, title="Refusal"):
    __qualname__ = "Refusal"
    detail: str = Field(description="The error message.")
