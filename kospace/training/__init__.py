"""Training a model on one's own text."""

from kospace.training.api import train
from kospace.training.keras_api import compute_keras_inputs, export_keras_model, load_keras_model
from kospace.training.pipeline import Outcome

__all__ = ["Outcome", "compute_keras_inputs", "export_keras_model", "load_keras_model", "train"]
