"""A pretrained encoder, fine-tuned on a small gold corpus to label a large raw one."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import transformers

from kospace.array_types import Codes, Floats
from kospace.core.characters import normalize_case
from kospace.core.windows import Windowing, batch_windows, predict_lines
from kospace.io.writing import open_atomic_writer
from kospace.training.data.corpus import Corpus
from kospace.training.manifest import EncoderSettings
from kospace.training.progress import ProgressCallback
from kospace.training.runtime import RuntimeOptions
from kospace.training.tensorboard_log import TensorBoardLog

_WINDOWING = Windowing(200, 30)
_TRAINING_BATCH_CHARACTERS = 600
_PREDICTION_BATCH_CHARACTERS = 2000
_WARM_UP_FRACTION = 0.06
_SUBSTITUTIONS = str.maketrans("“”‘’—…", "「」『』-⋯")  # marks that BERT's vocabulary lacks


class TransformerTeacher(torch.nn.Module):
    """Each character is one token, and each gap is classified from the states on its two sides."""

    def __init__(self, settings: EncoderSettings, allows_gpu: bool) -> None:
        super().__init__()
        torch.manual_seed(0)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._settings, self._rng = settings, np.random.default_rng(0)
        self._device = torch.device("cuda" if allows_gpu and torch.cuda.is_available() else "cpu")
        tokenizer = transformers.AutoTokenizer.from_pretrained(settings.model)
        self._boundary_token_ids = tokenizer.cls_token_id, tokenizer.sep_token_id
        code_points = np.arange(0x10000, dtype=np.uint32)
        # Full-width forms become ASCII; other characters keep their case and accents.
        is_full_width = code_points > 0xFF00
        normalized = np.where(is_full_width, normalize_case(code_points), code_points).tolist()
        vocabulary, unknown_id = tokenizer.get_vocab(), tokenizer.unk_token_id
        self._token_ids = np.array(
            [vocabulary.get(chr(c).translate(_SUBSTITUTIONS), unknown_id) for c in normalized]
        )
        self.body = transformers.AutoModel.from_pretrained(
            settings.model, num_hidden_layers=settings.layer_count
        )
        # Frozen, so that characters outside the gold text stay in the same embedding space.
        self.body.get_input_embeddings().requires_grad_(False)
        hidden_size = self.body.config.hidden_size
        self.head = torch.nn.Sequential(
            torch.nn.Linear(2 * hidden_size, 256), torch.nn.GELU(), torch.nn.Linear(256, 1)
        )
        self.to(self._device)

    def forward(self, code_points: Codes) -> torch.Tensor:
        token_ids = self._token_ids.take(code_points, mode="clip")
        token_ids = np.pad(token_ids, [[0, 0], [1, 1]], constant_values=self._boundary_token_ids)
        with torch.autocast(self._device.type, torch.bfloat16):
            states = self.body(torch.from_numpy(token_ids).to(self._device)).last_hidden_state
            return self.head(torch.cat([states[:, 1:-1], states[:, 2:]], 2))[..., 0].float()

    def train_epochs(self, corpus: Corpus) -> Iterator[float]:
        """Train, and yield the loss per gap after each epoch."""
        batches = list(batch_windows(corpus.line_ends, _WINDOWING, _TRAINING_BATCH_CHARACTERS))
        step_count = math.ceil(self._settings.epochs * len(batches))
        optimizer = torch.optim.AdamW(self.parameters(), self._settings.learning_rate, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(
            optimizer, _WARM_UP_FRACTION * step_count, step_count
        )
        self.train()
        for start_step in range(0, step_count, len(batches)):
            loss_sum, gap_count = 0.0, 0
            for index in self._rng.permutation(len(batches))[: step_count - start_step]:
                positions, output_mask = batches[index]
                targets, sample_weights = (
                    torch.tensor(values, dtype=torch.float32, device=self._device)
                    for values in (corpus.targets[positions], output_mask)
                )
                loss = torch.nn.functional.binary_cross_entropy_with_logits(
                    self(corpus.code_points[positions]), targets, sample_weights, reduction="sum"
                )
                (loss / _TRAINING_BATCH_CHARACTERS).backward()
                torch.nn.utils.clip_grad_norm_(self.parameters(), 1)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                loss_sum, gap_count = loss_sum + loss.item(), gap_count + int(output_mask.sum())
            yield loss_sum / gap_count

    def predict_spaces(self, corpus: Corpus) -> Floats:
        self.eval().bfloat16()
        with torch.inference_mode():
            return predict_lines(
                lambda positions: self(corpus.code_points[positions]).sigmoid().cpu().numpy(),
                corpus.line_ends,
                _WINDOWING,
                _PREDICTION_BATCH_CHARACTERS,
            )


def fine_tune_encoder(
    settings: EncoderSettings,
    gold: Corpus,
    weights_path: Path,
    runtime: RuntimeOptions,
    progress_callback: ProgressCallback,
) -> TransformerTeacher:
    """Fine-tune an encoder on `gold`, unless its weights are cached in `weights_path`."""
    encoder = TransformerTeacher(settings, allows_gpu=runtime.device != "cpu")
    if weights_path.exists():
        encoder.load_state_dict(torch.load(weights_path, "cpu", weights_only=True))
        return encoder
    progress_callback(f"fine-tuning {settings.model}")
    log = TensorBoardLog(runtime.log_directory, "encoder")
    log.start_run(0)
    for epoch, loss in enumerate(encoder.train_epochs(gold), 1):
        log.add_scalars(epoch, {"encoder/loss_by_epoch": loss})
        progress_callback(f"encoder loss {loss:.4f}")
    with open_atomic_writer(weights_path) as stream:
        torch.save(encoder.state_dict(), stream)
    return encoder
