"""The models that the service offers, by the names that requests use."""

import os
from collections.abc import Sequence
from typing import Any

from kospace import KospaceError, Spacer
from kospace.inference.model import Model, find_model, list_shipped_models, load_shipped_model

_WARM_UP_TEXT = "가나다\nabc"  # loads the model of each language that `auto` selects


class ModelRegistry:
    """Loads `model_arguments`, the values of `--model`: built-in names or model directories.

    Built-in names alone restrict the service to those models. With a directory, or without
    arguments, every built-in name is served as well. The first fine-tuned model of a language
    replaces the shipped one in `auto`, and takes the language's name unless an argument has it.
    """

    def __init__(self, model_arguments: Sequence[str]) -> None:
        builtin_names = ["auto", *list_shipped_models()]
        self._models: dict[str, Model | str] = {}
        self._fine_tuned_models: dict[str, Model] = {}
        for argument in dict.fromkeys(model_arguments):
            if argument in builtin_names:
                self._add_model(argument, _load_builtin_model(argument))
                continue
            model = Model(find_model(argument))
            self._add_model(os.path.basename(os.path.abspath(argument)), model)
            if model.language:
                self._fine_tuned_models.setdefault(model.language, model)
        if not model_arguments or not set(model_arguments) <= set(builtin_names):
            for name in builtin_names:
                model_or_name = self._fine_tuned_models.get(name) or _load_builtin_model(name)
                self._models.setdefault(name, model_or_name)
        for name in self._models:
            self.create_spacer(name).space(_WARM_UP_TEXT)

    @property
    def names(self) -> list[str]:
        """The names that a request may use. The first is the default."""
        return list(self._models)

    def resolve_name(self, name: str | None) -> str:
        """Return `name`, or the default for None. Raise `KospaceError` if it is not served."""
        if name is None:
            return self.names[0]
        if name not in self._models:
            raise KospaceError(f"unknown model; this server has {', '.join(self._models)}")
        return name

    def create_spacer(self, name: str | None, **options: Any) -> Spacer:
        """Return a `Spacer` for the model `name`, with `options` as its keyword arguments."""
        model = self._models[self.resolve_name(name)]
        return Spacer(model, _replacement_models=self._fine_tuned_models, **options)

    def _add_model(self, name: str, model: Model | str) -> None:
        if name in self._models:
            raise KospaceError(f"two models would both be named {name!r}; rename one directory")
        self._models[name] = model


def _load_builtin_model(name: str) -> Model | str:
    return name if name == "auto" else load_shipped_model(name)
