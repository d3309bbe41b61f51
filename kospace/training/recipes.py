"""Every setting of a training run. The key for `--set` is a field's alias, or else its name."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from kospace.core.features import NgramSpec
from kospace.core.windows import Windowing
from kospace.errors import KospaceError
from kospace.inference.beam_search import TAG_SETS
from kospace.inference.config import MAX_EDIT_ODDS
from kospace.settings import (
    SettingsModel,
    TupleSetting,
    merge_settings,
    parse_settings,
    require_choice,
)

_MAX_TABLE_ROWS = 20_000_000
_MAX_LAYER_SIZE = 4096
_MIN_CHO_WINDOW_SIZE = 10  # the two convolution and pooling stages leave nothing of a shorter one

# The settings that a value of `tag_set` or `system` implies, unless they are given as well.
_IMPLIED_SETTINGS: dict[str, dict[str, float]] = {
    "BE": {"rate": 0.0012, "dropout": 0.39},
    "BEMS": {"rate": 0.002, "dropout": 0.45},
    "english": {"threshold": 0.35, "tag_threshold": 0.35},
    "korean": {"threshold": 0.5, "tag_threshold": 0.5},
}

type LayerSize = Annotated[int, Field(gt=0, le=_MAX_LAYER_SIZE)]
type PathString = Annotated[
    str, BeforeValidator(lambda path: os.fspath(path) if isinstance(path, os.PathLike) else path)
]


class WindowingSettings(SettingsModel):
    """How long lines are split. See `Windowing`."""

    size: int = Field(default=100, gt=0)
    overlap: int = Field(default=30, ge=0)
    fixed_stride: bool = Field(default=False, alias="hopping")

    @model_validator(mode="after")
    def _check_overlap(self) -> Self:
        self.to_windowing()
        return self

    def to_windowing(self) -> Windowing:
        return Windowing(self.size, self.overlap, self.fixed_stride)


class NgramSettings(SettingsModel):
    """An n-gram column of the embedding table. See `NgramSpec`."""

    start_offset: int = Field(alias="first")
    end_offset: int = Field(alias="last")  # inclusive
    bucket_count: int = Field(alias="rows", gt=0)

    @model_validator(mode="after")
    def _check_offsets(self) -> Self:
        self.to_spec()
        return self

    def to_spec(self) -> NgramSpec:
        return NgramSpec(self.start_offset, self.end_offset, self.bucket_count)


class LayerSizes(SettingsModel):
    embedding_size: LayerSize = Field(default=16, alias="row")
    projection: LayerSize = 64
    filters: LayerSize = 80
    downsampled_size: LayerSize = Field(default=32, alias="summary")
    stride: LayerSize = 4  # characters per LSTM step
    lstm: LayerSize = 24
    hidden: LayerSize = 64


class SpacingNoiseConfig(SettingsModel):
    """The relative frequency of each kind of input spacing. Sampling depends on the field order."""

    spaceless: float = Field(default=0.54, ge=0)
    correct: float = Field(default=0.10, ge=0)
    # The source's own spacing, which has real errors if the source was relabelled.
    original: float = Field(default=0.14, ge=0)
    deletion: float = Field(default=0.10, ge=0, alias="hurried")
    insertion_and_deletion: float = Field(default=0.06, ge=0, alias="sloppy")
    morphemes: float = Field(default=0.03, ge=0)  # speech recognition: a space after each morpheme
    syllables: float = Field(default=0.03, ge=0)  # OCR: a space after each syllable
    # Text extracted from a PDF: a few words are fragmented, and a few spaces are deleted.
    pdf_noise: float = Field(default=0.0, ge=0, alias="scanned")
    # A careful writer, who makes mistakes almost only at the sites that [orthography] marks.
    typical: float = Field(default=0.0, ge=0)
    damaged: float = Field(default=0.0, ge=0)  # any gap is flipped, at a rate of up to a half
    # An otherwise correct line in which a few words are split once or run together.
    sparse: float = Field(default=0.0, ge=0)
    # OCR of an alphabet: as `sparse`, and some runs of words have spaces between their letters.
    letter_spaced: float = Field(default=0.0, ge=0)

    @model_validator(mode="after")
    def _check_total(self) -> Self:
        if not any(self.to_table().values()):
            raise ValueError("at least one value must be greater than 0; received only zeros")
        return self


class BaseRecipe(SettingsModel):
    """The settings that all recipes share."""

    name: str = "default"
    seed: int = Field(default=0, ge=0, lt=2**32)
    epochs: float = Field(default=3.0, gt=0)
    min_steps: int = Field(default=300, gt=0)  # a small corpus needs more epochs than a large one
    minutes: float = Field(default=0.0, ge=0)  # the time limit; 0 for none
    # The run stops after this many consecutive validations that are worse than an earlier one.
    # With 0 it never stops early, and keeps the last weights instead of the best.
    early_stopping_checks: int = Field(default=6, ge=0, alias="patience")
    batch_characters: int = Field(default=6000, gt=0)
    # The fraction of lines whose punctuation is removed.
    punctuation_dropout: float = Field(default=0.0, ge=0, lt=1, alias="unpunctuated")
    checkpoint_steps: int = Field(default=3000, gt=0)
    windowing_settings: WindowingSettings = Field(default=WindowingSettings(), alias="windowing")
    threshold: float = Field(default=0.5, gt=0, lt=1)
    hashtag_threshold: float = Field(default=0.5, gt=0, lt=1, alias="tag_threshold")

    @property
    def windowing(self) -> Windowing:
        return self.windowing_settings.to_windowing()


class Recipe(BaseRecipe):
    """The default recipe."""

    punctuation_dropout: float = Field(default=0.08, ge=0, lt=1, alias="unpunctuated")
    ngram_settings: TupleSetting[NgramSettings] = Field(
        alias="grams",
        default=(
            NgramSettings(first=0, last=0, rows=30_011),
            NgramSettings(first=-1, last=0, rows=100_003),
            NgramSettings(first=0, last=1, rows=130_003),
            NgramSettings(first=-1, last=1, rows=280_001),
            NgramSettings(first=0, last=2, rows=260_003),
            NgramSettings(first=-1, last=2, rows=400_009),
        ),
    )
    layer_sizes: LayerSizes = Field(default=LayerSizes(), alias="shape")
    spacing_noise: SpacingNoiseConfig = Field(default=SpacingNoiseConfig(), alias="typists")
    dense_learning_rate: float = Field(default=0.002, ge=0, alias="dense_rate")
    embedding_learning_rate: float = Field(default=0.04, ge=0, alias="table_rate")
    # Adagrad's: with it, only large gradients move the embedding of a rare n-gram.
    initial_accumulator_value: float = Field(default=0.01, gt=0, alias="table_prior")
    # In fine-tuning, the L2 penalty on an embedding's distance from the base model's.
    base_l2_weight: float = Field(default=0.0, ge=0, alias="anchor")
    character_dropout: float = Field(default=0.0, ge=0, lt=1)
    # The rate for bigrams. Longer n-grams have twice this rate.
    ngram_dropout: float = Field(default=0.1, ge=0, lt=0.5, alias="gram_dropout")
    # The loss weight of the gaps where a spaced input is already correct.
    agreement_loss_weight: float = Field(default=1.6, ge=0, alias="caution")
    # At inference, the factors on the odds of an edit without and with other errors near it.
    clean_edit_odds: float = Field(default=1.0, gt=0, le=MAX_EDIT_ODDS)
    damaged_edit_odds: float = Field(default=1.0, gt=0, le=MAX_EDIT_ODDS)

    @model_validator(mode="after")
    def _check_table_size(self) -> Self:
        row_count = sum(ngram.bucket_count for ngram in self.ngram_settings)
        if not 0 < row_count <= _MAX_TABLE_ROWS:
            raise ValueError(
                f"grams must have 1 to {_MAX_TABLE_ROWS:,} rows in total; received {row_count:,}"
            )
        return self

    @property
    def ngrams(self) -> tuple[NgramSpec, ...]:
        return tuple(ngram.to_spec() for ngram in self.ngram_settings)

    def limit_bucket_counts(self, character_count: int) -> Self:
        """Return a copy with no more buckets than a corpus of `character_count` could use."""
        max_buckets = 2 * character_count + 1
        ngrams = tuple(
            ngram.model_copy(update={"bucket_count": min(ngram.bucket_count, max_buckets)})
            for ngram in self.ngram_settings
        )
        return self.model_copy(update={"ngram_settings": ngrams})


class PaperRecipe(BaseRecipe):
    # A text file or fastText .bin model of character vectors; empty to train them with fastText.
    vectors_file: PathString = Field(default="", alias="vectors")
    vector_size: int = Field(default=100, gt=0, lt=_MAX_LAYER_SIZE)
    learning_rate: float = Field(default=0.0005, gt=0, alias="rate")
    dropout: float = Field(default=0.3, ge=0, lt=1)


class ChoRecipe(PaperRecipe):
    """Table 1 of Cho et al. (2018)."""

    name: str = "cho2018"
    epochs: float = Field(default=15.0, gt=0)  # the paper's 30 hours, at 2 hours per epoch
    windowing_settings: WindowingSettings = Field(
        default=WindowingSettings(hopping=True), alias="windowing"
    )
    # The preset for text in Latin letters is "english".
    variant: Annotated[str, require_choice(("korean", "english"))] = Field(
        default="korean", alias="system"
    )
    batch_windows: int = Field(default=128, gt=0)

    @model_validator(mode="after")
    def _check_window_size(self) -> Self:
        if self.windowing.size < _MIN_CHO_WINDOW_SIZE:
            raise ValueError(
                f"windowing.size must be at least {_MIN_CHO_WINDOW_SIZE} for cho2018; "
                f"received {self.windowing.size}"
            )
        return self


class DuanRecipe(PaperRecipe):
    """Table 6 of Duan et al. (2018)."""

    name: str = "duan2018"
    epochs: float = Field(default=30.0, gt=0)
    batch_characters: int = Field(default=1200, gt=0)
    # A sentence fits in one window. Only a far longer line is split, to bound the memory use.
    windowing_settings: WindowingSettings = Field(
        default=WindowingSettings(size=2000, overlap=100), alias="windowing"
    )
    vector_size: int = Field(default=300, gt=0, lt=_MAX_LAYER_SIZE)
    learning_rate: float = Field(default=0.001, gt=0, alias="rate")
    dropout: float = Field(default=0.6, ge=0, lt=1)
    tag_set: Annotated[str, require_choice(TAG_SETS)] = "01"
    # Of each LSTM direction, and of the biaffine scorer's inputs.
    hidden_size: int = Field(default=300, gt=0, lt=_MAX_LAYER_SIZE, alias="width")
    layer_count: int = Field(default=3, gt=0, lt=20, alias="layers")


RECIPES: dict[str, BaseRecipe] = {
    recipe.name: recipe for recipe in (Recipe(), ChoRecipe(), DuanRecipe())
}


def get_recipe(name: object) -> BaseRecipe:
    if not isinstance(name, str) or name not in RECIPES:
        raise KospaceError(f"the recipe must be one of {', '.join(RECIPES)}; received {name!r}")
    return RECIPES[name]


def apply_settings[T: BaseRecipe](recipe: T, settings: Mapping[str, Any]) -> T:
    """Return `recipe` with `settings` applied. A nested table changes only the keys that it has."""
    choice = settings.get("tag_set" if isinstance(recipe, DuanRecipe) else "system")
    implied = _IMPLIED_SETTINGS.get(str(choice), {}) if isinstance(recipe, PaperRecipe) else {}
    return parse_settings(type(recipe), merge_settings(recipe.to_table() | implied, settings))
