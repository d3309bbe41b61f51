"""The inputs of a training run, and the recipe that they resolve to."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from kospace.core.lexicon import check_window_size
from kospace.errors import KospaceError
from kospace.inference.config import WEIGHTS_FILE
from kospace.inference.model import Model
from kospace.optional_dependencies import check_installed
from kospace.settings import merge_settings
from kospace.training import presets
from kospace.training.frameworks import get_keras_modules
from kospace.training.manifest import Manifest, StudentSettings, WordListSettings
from kospace.training.progress import ProgressCallback
from kospace.training.recipes import BaseRecipe, PaperRecipe, Recipe, apply_settings, get_recipe
from kospace.training.runtime import RuntimeOptions
from kospace.training.trainers.character_vectors import read_vectors

_MAX_WORD_LIST_CHARACTERS = 50_000_000  # counting words loads the whole corpus into memory
# A base model's weights are valid only for its own values of these keys.
_ARCHITECTURE_KEYS = {"grams", "shape", "windowing", "vectors", "vector_size", "system", "tag_set"}
_ARCHITECTURE_KEYS |= {"width", "layers"}


@dataclass(frozen=True)
class TrainingJob:
    manifest: Manifest
    base_model: Model | None
    progress_callback: ProgressCallback
    feedback_lines: dict[str, str] = field(default_factory=dict)  # the input, by corrected line
    runtime: RuntimeOptions = field(default_factory=RuntimeOptions)

    def check_settings(self) -> None:
        """Raise `KospaceError` for each error that is detectable before the corpus is read."""
        manifest, base_model, recipe = self.manifest, self.base_model, self.resolve_recipe()
        has_unsupported_base = base_model and manifest.fine_tuning_overrides is None
        if not manifest.is_streamable and (has_unsupported_base or isinstance(recipe, PaperRecipe)):
            raise KospaceError(
                "[teacher], [orthography], [encoder], [lexicon] and [word_list] require the "
                "default recipe, without `base` unless there is a [fine_tuning]"
            )
        self.resolve_student_recipe(recipe)
        self.resolve_hashtag_student_recipe(recipe)
        if manifest.teacher and self.feedback_lines:
            raise KospaceError(
                "`feedback` cannot be used with a [teacher]; fine-tune the trained model on it"
            )
        if manifest.lexicon:
            try:
                check_window_size(recipe.windowing.size)
            except ValueError as error:
                raise KospaceError(str(error)) from None
        if base_model and not (base_model.file_directory / WEIGHTS_FILE).is_file():
            raise KospaceError(f"{base_model.directory} has no {WEIGHTS_FILE} to fine-tune from")
        for extra, module_names in self.get_required_modules().items():
            check_installed(extra, *module_names)
        if isinstance(recipe, PaperRecipe) and not base_model and recipe.vectors_file:
            read_vectors(Path(recipe.vectors_file))

    def get_required_modules(self) -> dict[str, list[str]]:
        """Return the optional modules that the run imports, by the extra that installs them."""
        manifest, recipe = self.manifest, self.resolve_recipe()
        module_names = ["onnx", "matplotlib.figure"]
        if isinstance(recipe, PaperRecipe) and not self.base_model and not recipe.vectors_file:
            module_names.append("fasttext")
        if self.runtime.log_directory:
            module_names.append("tensorboard.summary.writer.record_writer")
        modules = get_keras_modules(*module_names)
        if manifest.teacher or manifest.orthography:
            modules["kiwi"] = ["kiwipiepy"]
        if manifest.encoder:
            modules["encoder"] = ["torch", "transformers"]
        if manifest.lexicon and (manifest.lexicon.language or manifest.lexicon.foreign_languages):
            modules["wordfreq"] = ["wordfreq"]
        if manifest.word_list:
            is_used = {"jieba": manifest.word_list.jieba, "opencc": manifest.word_list.traditional}
            modules["chinese"] = list(filter(is_used.get, is_used))
        return modules

    def resolve_recipe(self, script: str = "other") -> BaseRecipe:
        """Apply the base model's recipe or the preset for `script`, then the user's overrides."""
        overrides = self.manifest.recipe_overrides
        if self.base_model is None:
            recipe = get_recipe(overrides.get("name", "default"))
            preset = presets.get_script_preset(recipe.name, script)
            return apply_settings(apply_settings(recipe, preset), overrides)

        config = self.base_model.config
        name = config.recipe.get("name", "default")
        if overrides.get("name", name) != name:
            raise KospaceError(
                f"the recipe must be the base model's, {name}; received {overrides['name']!r}"
            )
        for key in sorted(_ARCHITECTURE_KEYS & overrides.keys()):
            raise KospaceError(f"fine-tuning cannot change {key}; received {overrides[key]!r}")
        thresholds = {"threshold": config.threshold, "tag_threshold": config.hashtag_threshold}
        preset = merge_settings(config.recipe | thresholds, presets.get_fine_tuning_preset(name))
        if not self.manifest.sources:
            preset = merge_settings(preset, presets.get_feedback_preset(name))
        return apply_settings(apply_settings(get_recipe(name), preset), overrides)

    def resolve_student_recipe(self, recipe: BaseRecipe) -> Recipe | None:
        """Return the recipe that distills a model of `recipe`, if the manifest has a student."""
        return self._apply_student(recipe, self.manifest.student, "student")

    def resolve_hashtag_student_recipe(self, recipe: BaseRecipe) -> Recipe | None:
        student = self.manifest.hashtags.student if self.manifest.hashtags else None
        return self._apply_student(recipe, student, "tags.student")

    def _apply_student(
        self, recipe: BaseRecipe, student: StudentSettings | None, key: str
    ) -> Recipe | None:
        if student is None:
            return None
        if self.base_model or not isinstance(recipe, Recipe):
            raise KospaceError(f"a [{key}] requires the default recipe, without `base`")
        if "row" in student.layer_size_overrides:
            raise KospaceError(
                f"{key}.shape.row cannot be set, since a student reuses the embedding table; "
                f"received {student.layer_size_overrides['row']!r}"
            )
        try:
            return apply_settings(recipe, presets.STUDENT | student.to_table())
        except KospaceError as error:
            raise KospaceError(f"[{key}]: {error}") from None

    def adapt_to_corpus(self, script: str, character_count: int) -> TrainingJob:
        """Add a word list for a Chinese corpus, whose accuracy it improves substantially."""
        if self.base_model or not self.manifest.is_streamable or script != "chinese":
            return self
        if character_count > _MAX_WORD_LIST_CHARACTERS or self.resolve_recipe().name != "default":
            return self
        manifest = self.manifest.model_copy(update={"word_list": WordListSettings()})
        return replace(self, manifest=manifest)
