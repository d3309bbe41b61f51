"""The schema of a manifest file, which lists a model's sources and the stages that train it."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from kospace.cleaning import CLEANERS
from kospace.errors import KospaceError
from kospace.formats.registry import FORMATS
from kospace.io.reading import check_encoding, read_file
from kospace.settings import (
    PathSetting,
    SettingsModel,
    TupleSetting,
    parse_settings,
    require_choice,
)
from kospace.training.data.corpus import FOLD_COUNT
from kospace.training.recipes import Recipe

_SOURCE_KINDS = ("text", "tweets", "names", "tags", "raw", "words")
_SPACING_QUALITIES = ("mixed", "careful", "dictionary")


class Source(SettingsModel):
    path: PathSetting = Field(alias="file")  # a file or a directory
    kind: Annotated[str, require_choice(_SOURCE_KINDS)] = "text"
    columns: TupleSetting[str] = ()
    file_format: Annotated[str | None, require_choice(FORMATS)] = Field(
        default=None, alias="format"
    )
    encoding: str | None = None
    cleaner_name: Annotated[str | None, require_choice(CLEANERS)] = Field(
        default=None, alias="clean"
    )
    sample_fraction: float = Field(default=1.0, ge=0, alias="share")  # lines are selected by hash
    weight: float = Field(default=1.0, ge=0)  # passes per epoch
    teacher_weight: float = Field(default=0.0, ge=0)
    # Its spacing is unreliable, so the teacher replaces it with pseudo-labels.
    relabel: bool = Field(default=False, alias="proofread")
    # How far [orthography] trusts its labels at rule sites. [prose] skips "mixed" sources.
    spacing: Annotated[str, require_choice(_SPACING_QUALITIES)] = "mixed"
    origin: str = ""
    licence: str = "none stated"
    credit: str = ""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        try:
            check_encoding(encoding)
        except KospaceError:
            raise PydanticCustomError("encoding", "Input should be a text codec's name") from None
        return encoding

    @property
    def is_gold(self) -> bool:
        """Whether its lines are spaced."""
        return self.kind not in ("raw", "words")


class TeacherConfig(SettingsModel):
    # The source whose spacing conventions the pseudo-labels follow.
    reference_source: PathSetting = Field(alias="style")
    recipe: Recipe = Recipe()


class OrthographySettings(SettingsModel):
    """Korean rule sites and contrast data. Only `lexicon` is relative to the manifest's `data`."""

    lexicon_directory: PathSetting = Field(alias="lexicon")
    templates_file: PathSetting = Field(alias="templates")
    word_classes_file: PathSetting = Field(alias="word_classes")
    sentences_file: PathSetting = Field(alias="sentences")  # in the marked format
    # Marked sentences that are neither trained on nor used to select a checkpoint.
    held_out_file: PathSetting | None = Field(default=None, alias="held_out")
    line_count: int = Field(default=100_000, ge=0)  # of expanded templates
    template_weight: float = Field(default=1.0, ge=0)
    sentence_weight: float = Field(default=10.0, ge=0)

    def resolve_files(self, directory: Path) -> Self:
        files = {name: directory / path for name, path in self if name.endswith("_file") and path}
        return self.model_copy(update=files)


class StudentSettings(SettingsModel):
    layer_size_overrides: dict[str, Any] = Field(alias="shape")
    epochs: float = Field(default=0.7, gt=0)


class EncoderSettings(SettingsModel):
    model: str  # a name on the Hugging Face hub, or a directory
    layer_count: int = Field(default=6, ge=0, alias="layers")  # only the lowest layers, for speed
    epochs: float = Field(default=1.5, ge=0)
    learning_rate: float = Field(default=0.0001, ge=0, alias="rate")


class LexiconSettings(SettingsModel):
    language: str = ""  # wordfreq's list for this language is merged with the sources' counts
    # Further wordfreq lists, for names and loanwords, and the number of words to take from each.
    foreign_languages: TupleSetting[str] = Field(default=(), alias="foreign")
    max_foreign_words: int = Field(default=30_000, ge=0, alias="foreign_words")
    max_words: int = Field(default=900_000, ge=0, alias="words")
    max_bigrams: int = Field(default=1_700_000, ge=0, alias="pairs")
    # The number of common words whose likeliest misspellings are added as rare words.
    misspelled_word_count: int = Field(default=0, ge=0, alias="misspelled")


class WordListSettings(SettingsModel):
    jieba: bool = False  # merge its dictionary with the words of the sources
    traditional: bool = False  # map traditional characters to simplified ones, by OpenCC's table


class HashtagKinds(SettingsModel):
    """The relative frequency of each kind of synthetic hashtag."""

    span: float = Field(default=0.33, ge=0)  # a few consecutive words of the text
    name: float = Field(default=0.17, ge=0)
    word: float = Field(default=0.12, ge=0)
    unknown: float = Field(default=0.035, ge=0)  # an out-of-vocabulary word
    blend: float = Field(default=0.01, ge=0)  # one word's prefix and another's suffix: `glamping`
    acronym: float = Field(default=0.02, ge=0)
    camel: float = Field(default=0.015, ge=0)  # a word like `eBay`, alone or beside another
    compound: float = Field(default=0.15, ge=0)  # a sequence of words, names, acronyms and numbers
    variant: float = Field(default=0.125, ge=0)  # a labelled hashtag with one word replaced
    foreign: float = Field(default=0.025, ge=0)


class HashtagSettings(SettingsModel):
    count: int = Field(default=1_000_000, ge=0)  # of synthetic hashtags
    kinds: HashtagKinds = HashtagKinds()
    # This fraction of real hashtags is excluded from training, with the tweets that contain them.
    held_out_fraction: float = Field(default=0.0, ge=0, alias="held_out")
    identifier_count: int = Field(default=0, ge=0, alias="identifiers")  # of synthetic ones
    # Their abbreviations, separated by whitespace. The path is relative to the manifest.
    abbreviations_file: PathSetting | None = Field(default=None, alias="abbreviations")
    student: StudentSettings | None = None  # smaller layers, distilled and used only for hashtags

    @model_validator(mode="after")
    def _check_student(self) -> Self:
        if self.student and self.count < FOLD_COUNT:
            raise ValueError(
                f"with a student, count must be at least {FOLD_COUNT}; received {self.count}"
            )
        return self

    def resolve_files(self, directory: Path) -> Self:
        path = self.abbreviations_file
        return self.model_copy(update={"abbreviations_file": path and directory / path})


class ProseKinds(SettingsModel):
    """The relative frequency of each kind of synthetic line."""

    typos: float = Field(default=0.42, ge=0)
    misread: float = Field(default=0.05, ge=0)  # OCR's confusions of letters: `modcl`, `rnodel`
    hyphenated: float = Field(default=0.06, ge=0)  # words that were hyphenated at a line end
    split: float = Field(default=0.05, ge=0)  # a word that the input splits in two: `with out`
    rare: float = Field(default=0.07, ge=0)  # rare, derived and unknown words
    names: float = Field(default=0.1, ge=0)  # unknown names, as in an encyclopedia
    title: float = Field(default=0.1, ge=0)  # one or two rare words alone
    formula: float = Field(default=0.12, ge=0)
    citation: float = Field(default=0.03, ge=0)


class ProseSettings(SettingsModel):
    count: int = Field(default=100_000, ge=0)  # of synthetic lines
    kinds: ProseKinds = ProseKinds()


class Manifest(SettingsModel):
    sources: TupleSetting[Source]
    title: str = "A spacing model"
    description: str = ""  # Markdown for the model card
    data_directory: PathSetting = Field(default=Path(), alias="data")  # the base of relative paths
    # Without any dev file, some training lines are held out.
    dev_files: TupleSetting[PathSetting] = Field(default=(), alias="dev")
    dev_hashtag_files: TupleSetting[PathSetting] = Field(default=(), alias="dev_tags")
    dev_rule_files: TupleSetting[PathSetting] = Field(default=(), alias="dev_rules")
    dev_pair_files: TupleSetting[PathSetting] = Field(default=(), alias="dev_pairs")
    recipe_overrides: dict[str, Any] = Field(default_factory=dict, alias="recipe")
    # Further overrides for a run from a base model, which may then have a teacher; `student` is
    # ignored in such a run.
    fine_tuning_overrides: dict[str, Any] | None = Field(default=None, alias="fine_tuning")
    teacher: TeacherConfig | None = None
    orthography: OrthographySettings | None = None
    student: StudentSettings | None = None  # the smaller layers that are distilled and exported
    encoder: EncoderSettings | None = None
    lexicon: LexiconSettings | None = None
    word_list: WordListSettings | None = None
    hashtags: HashtagSettings | None = Field(default=None, alias="tags")
    prose: ProseSettings | None = None  # English lines that are rewritten from the careful sources

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        kinds = {source.kind for source in self.sources}
        if self.sources and not any(source.weight for source in self.sources):
            raise ValueError("at least one source must have a weight above 0; received only zeros")
        if self.lexicon is None and (self.hashtags or kinds & {"tweets", "names", "tags"}):
            raise ValueError("[tags] and sources of kind tags, names or tweets require a [lexicon]")
        has_careful_text = any(s.kind == "text" and s.spacing != "mixed" for s in self.sources)
        if self.prose and not (self.lexicon and has_careful_text):
            raise ValueError('[prose] requires a [lexicon], and text with spacing = "careful"')
        if "words" in kinds and not self.word_list:
            raise ValueError("a source of kind words requires a [word_list]")
        if ("raw" in kinds) != bool(self.encoder) or (self.encoder and "text" not in kinds):
            raise ValueError(
                "an [encoder] and a source of kind raw require each other, and one of kind text"
            )
        if self.lexicon and (self.teacher or self.encoder or self.word_list):
            raise ValueError("a [lexicon] cannot be used with [teacher], [encoder] or [word_list]")
        return self

    @model_validator(mode="after")
    def _check_korean_stages(self) -> Self:
        has_korean_stage = self.orthography or self.fine_tuning_overrides is not None
        if has_korean_stage and (self.lexicon or self.encoder or self.word_list):
            raise ValueError(
                "[orthography] and [fine_tuning] cannot be used with [lexicon], [encoder] or "
                "[word_list]"
            )
        if self.orthography and not any(source.spacing == "dictionary" for source in self.sources):
            raise ValueError('[orthography] requires a source with spacing = "dictionary"')
        return self

    @model_validator(mode="after")
    def _check_teacher(self) -> Self:
        if self.teacher is None:
            if any(source.relabel for source in self.sources):
                raise ValueError("a source with proofread = true requires a [teacher]")
            return self
        if self.encoder or self.word_list:
            raise ValueError("a [teacher] cannot be used with [encoder] or [word_list]")
        reference = self.teacher.reference_source
        if not any(source.path == reference and source.teacher_weight for source in self.sources):
            raise ValueError(
                "teacher.style must be the file of a source with a teacher_weight above 0; "
                f"received {str(reference)!r}"
            )
        return self

    @property
    def is_streamable(self) -> bool:
        """Whether no stage needs the whole corpus in memory."""
        return not any((self.teacher, self.orthography, self.encoder, self.lexicon, self.word_list))


def read_manifest(path: Path) -> Manifest:
    """Read a TOML manifest, and resolve `data` and its other own files relative to it."""
    text = read_file(path, "utf-8")
    try:
        manifest = parse_settings(Manifest, tomllib.loads(text))
    except ValueError as error:
        raise KospaceError(f"{path}: {error}") from None
    orthography = manifest.orthography and manifest.orthography.resolve_files(path.parent)
    hashtags = manifest.hashtags and manifest.hashtags.resolve_files(path.parent)
    data_directory = path.parent / manifest.data_directory
    return manifest.model_copy(
        update={"data_directory": data_directory, "orthography": orthography, "hashtags": hashtags}
    )
