"""`Spacer`: text to gaps, gaps to probabilities, and probabilities to text."""

import functools
import itertools
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, overload

import numpy as np

from kospace.batching import iter_batches, split_into_chunks
from kospace.core.dictionary_rules import apply_dictionary
from kospace.core.gap_flags import CHINESE, HARD
from kospace.core.gap_rules import apply_constraints, mark_protected_gaps
from kospace.core.gaps import (
    Gaps,
    compose_gaps,
    compute_line_lengths,
    find_character_ends,
    read_gaps,
    replace_text,
)
from kospace.core.script_patterns import normalize_width
from kospace.core.script_rules import mark_script_rules
from kospace.dictionary import Dictionary, DictionarySource, load_dictionary
from kospace.errors import KospaceError
from kospace.frames.columns import map_column, unwrap_column
from kospace.inference.config import CONFIG_FILE, check_threshold
from kospace.inference.embedded_english import predict_embedded_english
from kospace.inference.model import Model, find_model, list_shipped_models, load_shipped_model
from kospace.inference.prediction import Alternative, Edit, Prediction
from kospace.inference.routing import (
    AUTO_LANGUAGES,
    Route,
    detect_auto_scripts,
    get_rule_script,
    predict_routes,
)
from kospace.unwrapping import unwrap_text
from kospace.validation import check_text, pass_missing

type ModelName = str | os.PathLike[str]

DEFAULT_LONG_LINE_THRESHOLD = 90  # characters, as in Duan et al. (2018)
_BUILTIN_NAMES = frozenset(["auto", *list_shipped_models()])


class Word(NamedTuple):
    """One word of a spaced text.

    Attributes:
        text: The word.
        start: Its offset in the input.
        end: The offset just past it. The range may include spaces that `fix` removed.
    """

    text: str
    start: int
    end: int


class Spacer:
    """Restores the spaces in text. Instances are thread-safe and picklable.

    Args:
        model: "auto", which selects "ko" or "en" for each line; a shipped model's name; or a
            model directory.
        fix: Whether to remove incorrect spaces as well.
        dictionary: A path, or an iterable of entries, which are spaced as they are written.
        threshold: The probability that a space must exceed. By default, each model's own.
        long_model: A model of the same script for the lines that are longer than `long_over`.
        long_over: A length in characters.

    Raises:
        ModelError: A model is unknown or damaged.
        KospaceError: An argument's value or the dictionary is invalid.
    """

    _threshold: float | None

    def __init__(
        self,
        model: ModelName | Model = "auto",
        *,
        fix: bool = False,
        dictionary: DictionarySource | None = None,
        threshold: float | None = None,
        long_model: ModelName | None = None,
        long_over: int = DEFAULT_LONG_LINE_THRESHOLD,
        # For the service: by language, the models that other lines use instead of the shipped ones.
        _replacement_models: Mapping[str, ModelName | Model] | None = None,
    ) -> None:
        for value in (model, model if long_model is None else long_model):
            if not isinstance(value, str | os.PathLike | Model):
                raise TypeError(
                    f"model must be a name or a directory; received {type(value).__name__}"
                )
        if long_model is not None and "auto" in (model, long_model):
            raise KospaceError("with `long_model`, neither `model` nor `long_model` can be 'auto'")
        if operator.index(long_over) < 0:
            raise KospaceError(f"`long_over` must be at least 0; received {long_over}")
        self.fix, self.threshold, self._long_line_threshold = fix, threshold, long_over

        self._model: Model | None
        self._model_name: ModelName
        if isinstance(model, Model):
            self._model, self._model_name = model, model.name
        else:
            self._model = None if model == "auto" else Model(find_model(model))
            self._model_name = model
        self._dictionary = load_dictionary(dictionary)
        self.script = self._model.config.script if self._model else None
        self.language = self._model.language if self._model else None
        self._long_model = None if long_model is None else Model(find_model(long_model))
        if self._long_model and self._long_model.config.script != self.script:
            raise KospaceError(
                "`model` and `long_model` must have the same script; "
                f"received {self.script!r} and {self._long_model.config.script!r}"
            )
        self._replacement_models = {
            language: value if isinstance(value, Model) else Model(find_model(value))
            for language, value in (_replacement_models or {}).items()
        }
        # The script of every line, or None to detect it. A fine-tuned model is part of `auto`.
        self._fixed_script = None
        if self._model and self._model.config.base_language not in AUTO_LANGUAGES.values():
            self._fixed_script = get_rule_script(self._model)

    @property
    def model(self) -> ModelName:
        """The `model` argument. It is read-only: create another `Spacer` to change it."""
        return self._model_name

    @property
    def threshold(self) -> float | None:
        """The probability that a space must exceed. Assign None to restore each model's own."""
        if self._threshold is None and self._model:
            return self._model.config.threshold
        return self._threshold

    @threshold.setter
    def threshold(self, threshold: float | None) -> None:
        if threshold is not None:
            check_threshold(threshold)
        self._threshold = None if threshold is None else float(threshold)

    def __repr__(self) -> str:
        return f"Spacer({os.fspath(self.model)!r}, fix={self.fix}, threshold={self.threshold})"

    def __reduce__(self) -> tuple[Any, ...]:
        options: dict[str, Any] = {
            "fix": self.fix,
            "dictionary": self._dictionary,
            "threshold": self._threshold,
            "long_model": self._long_model and self._long_model.name,
            "long_over": self._long_line_threshold,
            "_replacement_models": {
                language: model.name for language, model in self._replacement_models.items()
            },
        }
        return functools.partial(Spacer, **options), (self._model.name if self._model else "auto",)

    @overload
    def space(self, text: str) -> str: ...
    @overload
    def space[Missing: float | None](self, text: Missing) -> Missing: ...
    def space(self, text: Any) -> Any:
        """Restore the spaces in one text.

        Args:
            text: Text of any length and any number of lines, or None, NaN or `pandas.NA`.

        Returns:
            The spaced text. A missing value is returned unchanged.

        Raises:
            TypeError: `text` is neither a `str` nor a missing value.
        """
        if not isinstance(text, str):
            return pass_missing(text)
        result = ""  # resized in place, whereas `join` would hold a long result twice
        for chunk, precedes_space in split_into_chunks(check_text(text), self._predict_chunk):
            result += self._predict_chunk(chunk).render_text() + " " * precedes_space
        return result

    @overload
    def space_many(self, texts: Iterable[str]) -> Iterator[str]: ...
    @overload
    def space_many[Missing: float | None](
        self, texts: Iterable[str | Missing]
    ) -> Iterator[str | Missing]: ...
    def space_many(self, texts: Iterable[Any]) -> Iterator[Any]:
        """Restore the spaces in many texts, in batches.

        Args:
            texts: Values that `space` accepts, or an Arrow array of them. They are read lazily.

        Returns:
            An iterator over the results of `space`, in order.

        Raises:
            TypeError: `texts` is a `str` or a data frame, or holds a value that `space` rejects.
        """
        if isinstance(texts, str | bytes):
            raise TypeError("space_many takes an iterable of texts; for one text, use space")
        texts = unwrap_column(texts)
        return itertools.chain.from_iterable(map(self._space_batch, iter_batches(texts)))

    def space_column[Column](self, column: Column) -> Column:
        """Restore the spaces in a column of a data frame.

        Args:
            column: A pandas or polars `Series`, or an Arrow `Array` or `ChunkedArray`, of strings
                or of string categories.

        Returns:
            A new column with the same type, index, name, dtype and missing values. A categorical
            column has spaced categories, and those that become equal are merged.

        Raises:
            TypeError: `column` is of another type, or holds a value that `space` rejects.
        """
        return map_column(column, self.space_many)

    def find_edits(self, text: str, language: str = "en") -> list[Edit]:
        """Locate and explain each change that `space` makes.

        Args:
            text: The input text.
            language: The language of the messages, "en" or "ko".

        Returns:
            The edits that turn `text` into `space(text)`, in order of offset.

        Raises:
            KospaceError: `language` is not supported.
            TypeError: `text` is not a `str`.
        """
        from kospace import proofreading  # its tables would slow the start-up of `space`

        return proofreading.find_edits(self, text, language)

    def words(self, text: str) -> list[Word]:
        """Split a text into words.

        Args:
            text: The input text.

        Returns:
            The words of `space(text)`, with their offsets in `text`.

        Raises:
            TypeError: `text` is not a `str`.
        """
        prediction = self.predict_gaps(text)
        is_last = prediction.get_spaced_gaps()
        starts = prediction.gaps.starts[np.roll(is_last, 1)].tolist()
        ends = find_character_ends(prediction.gaps)[is_last].tolist()
        return [
            Word(text[start:end].replace(" ", ""), start, end)
            for start, end in zip(starts, ends, strict=True)
        ]

    def probabilities(self, text: str) -> list[float]:
        """Return the probability of a space in each gap.

        Args:
            text: The input text.

        Returns:
            A value for each gap between two grapheme clusters that are not whitespace. A gap that
            cannot change has exactly 0 or 1.

        Raises:
            TypeError: `text` is not a `str`.
        """
        probabilities: list[float] = self.predict_gaps(text).probabilities[:-1].tolist()
        return probabilities

    def alternatives(self, text: str, n: int = 5) -> list[Alternative]:
        """Return the most likely spacings of a text.

        Args:
            text: The input text.
            n: The maximum number of spacings.

        Returns:
            The spacings in descending order of probability. The first is `space(text)`.

        Raises:
            KospaceError: `n` is less than 1.
            TypeError: `text` is not a `str`.
        """
        return self.predict_gaps(text).list_alternatives(n)

    def unwrap(self, lines: str | Iterable[str], *, dehyphenate: bool = False) -> str:
        """Join hard-wrapped lines into paragraphs, and restore their spaces.

        Args:
            lines: The wrapped text, or its lines.
            dehyphenate: Whether to remove the hyphens that only mark a line break inside a word.

        Returns:
            The spaced text, with each paragraph on one line.

        Raises:
            TypeError: A line is not a `str`.
        """
        if not isinstance(lines, str):
            lines = list(map(check_text, lines))
            terminated = (line + "\n" * (not line.endswith(("\n", "\r"))) for line in lines[:-1])
            lines = "".join([*terminated, *lines[-1:]])
        return unwrap_text(lines, self.predict_gaps, dehyphenate)

    def predict_gaps(self, text: str, remove_spaces: bool = False) -> Prediction:
        """Return the prediction for all of `text`. `remove_spaces` enables `fix` for this call."""
        text = check_text(text)
        predict_chunk = functools.partial(self._predict_chunk, remove_spaces=remove_spaces)
        probabilities, thresholds = [], []
        for chunk, precedes_space in split_into_chunks(text, predict_chunk):
            prediction = predict_chunk(chunk)
            if len(chunk) == len(text):
                return prediction.drop_inner_gaps()
            prediction.probabilities[-1:] = precedes_space or chunk[-1:].isspace()
            probabilities.append(prediction.probabilities)
            thresholds.append(prediction.thresholds)
        prediction = Prediction(read_gaps(text), 0)
        np.concatenate(probabilities, out=prediction.probabilities)
        np.concatenate(thresholds, out=prediction.thresholds)
        prediction.probabilities[-1:] = 1
        return prediction.drop_inner_gaps()

    def _predict_chunk(self, text: str, remove_spaces: bool = False) -> Prediction:
        """The path of the diagram in docs/architecture.md, from text to probabilities."""
        remove_spaces = remove_spaces or self.fix
        gaps = read_gaps(text)

        normalized_gaps = self._normalize_for_rules(gaps)
        flags = mark_protected_gaps(normalized_gaps, remove_spaces)
        if self._fixed_script is None:
            line_scripts = detect_auto_scripts(gaps, flags)
        else:
            line_scripts = bytearray((self._fixed_script,)) * gaps.line_count
        has_english = mark_script_rules(normalized_gaps, line_scripts, flags, remove_spaces)

        prediction = self._run_models(gaps, line_scripts)

        apply_constraints(flags, prediction)
        if has_english and (self._fixed_script is None or self.language == "ko"):
            predict_embedded_english(self._get_model("en"), flags, prediction)
        if self._dictionary:
            spaced, hard_mask = prediction.get_spaced_gaps(), flags & HARD != 0
            apply_dictionary(self._dictionary, gaps, prediction.probabilities, spaced, hard_mask)
        return prediction

    def _normalize_for_rules(self, gaps: Gaps) -> Gaps:
        """Let the rules' patterns match NFD like NFC, and in Chinese, full width like half."""
        gaps = compose_gaps(gaps)
        if self._fixed_script == CHINESE and (text := normalize_width(gaps.text)) is not gaps.text:
            return replace_text(gaps, text)
        return gaps

    def _run_models(self, gaps: Gaps, line_scripts: bytearray) -> Prediction:
        has_one_script = line_scripts and line_scripts.count(line_scripts[0]) == len(line_scripts)
        if (
            has_one_script
            and not self._long_model
            and (model := self._select_model(line_scripts[0]))
        ):
            return model.predict_gaps(gaps, self._threshold)
        routes: list[Route] = []
        for script in set(line_scripts):
            model = self._select_model(script)
            lines = np.frombuffer(line_scripts, np.uint8) == script
            if self._long_model and model is self._model:
                is_long = compute_line_lengths(gaps.line_ends) > self._long_line_threshold
                routes.append((self._long_model, lines & is_long))
                lines &= ~is_long
            if model:
                routes.append((model, lines))
        return predict_routes(gaps, routes, self._threshold)

    def _select_model(self, script: int) -> Model | None:
        if script == self._fixed_script:
            return self._model
        return self._get_model(AUTO_LANGUAGES[script]) if script in AUTO_LANGUAGES else None

    def _get_model(self, language: str) -> Model:
        if self._model and language == self.language:
            return self._model
        return self._replacement_models.get(language) or load_shipped_model(language)

    def _space_batch(self, batch: list[Any]) -> Iterator[Any]:
        texts = [text for text in batch if isinstance(text, str)]
        lines = iter(self.space("\n".join(texts)).split("\n"))
        for text in batch:
            if not isinstance(text, str):
                yield pass_missing(text)
            elif "\n" in text:
                yield "\n".join(itertools.islice(lines, text.count("\n") + 1))
            else:
                yield next(lines)


@overload
def space(
    text: str,
    *,
    model: ModelName = "auto",
    fix: bool = False,
    dictionary: DictionarySource | None = None,
) -> str: ...
@overload
def space[Missing: float | None](
    text: Missing,
    *,
    model: ModelName = "auto",
    fix: bool = False,
    dictionary: DictionarySource | None = None,
) -> Missing: ...
def space(
    text: Any,
    *,
    model: ModelName = "auto",
    fix: bool = False,
    dictionary: DictionarySource | None = None,
) -> Any:
    """Restore the spaces in one text, with a `Spacer` that is cached for the next call.

    Args:
        text: Text of any length and any number of lines, or None, NaN or `pandas.NA`.
        model: "auto", a shipped model's name, or a model directory.
        fix: Whether to remove incorrect spaces as well.
        dictionary: A path, or an iterable of entries, which are spaced as they are written.

    Returns:
        The spaced text. A missing value is returned unchanged.

    Raises:
        ModelError: `model` is unknown or damaged.
        KospaceError: `dictionary` is invalid.
        TypeError: `text` is neither a `str` nor a missing value.
    """
    return _get_spacer(model, fix, dictionary).space(text)


def find_edits(
    text: str,
    *,
    model: ModelName = "auto",
    dictionary: DictionarySource | None = None,
    language: str = "en",
) -> list[Edit]:
    """Locate and explain the missing and the incorrect spaces in one text.

    Args:
        text: Text of any length and any number of lines.
        model: "auto", a shipped model's name, or a model directory.
        dictionary: A path, or an iterable of entries, which are spaced as they are written.
        language: The language of the messages, "en" or "ko".

    Returns:
        The edits that turn `text` into `space(text, fix=True)`, in order of offset.

    Raises:
        ModelError: `model` is unknown or damaged.
        KospaceError: `dictionary` or `language` is invalid.
        TypeError: `text` is not a `str`.
    """
    return _get_spacer(model, True, dictionary).find_edits(text, language)


def _get_spacer(model: ModelName, fix: bool, dictionary: DictionarySource | None) -> Spacer:
    name = os.fspath(model)
    signature = None if name in _BUILTIN_NAMES else _get_file_signature(name)
    return _create_cached_spacer(name, fix, load_dictionary(dictionary), signature)


@functools.lru_cache(maxsize=8)
def _create_cached_spacer(
    model: str, fix: bool, dictionary: Dictionary | None, signature: object
) -> Spacer:
    """`signature` is only part of the cache key."""
    return Spacer(model, fix=fix, dictionary=dictionary)


def _get_file_signature(model: str) -> tuple[int, int] | None:
    """Return a value that changes when `model` is retrained, or resolves to another directory."""
    try:
        status = os.stat(os.path.join(model, CONFIG_FILE))
    except OSError:  # `Spacer` reports it
        return None
    return status.st_ino, status.st_mtime_ns
