import pytest

import kospace
from kospace.evaluation.metrics import remove_spaces
from kospace.training import train
from kospace.training.data.splits import HELD_OUT_KEY
from tests.helpers import SENTENCES
from tests.training.helpers import CHINESE_SENTENCES, write_lines

pytestmark = pytest.mark.slow


def test_teacher_relabels_a_noisy_source(corpus_file, tmp_path):
    lines = (line.replace("살 수", "살수").replace("안 먹", "안먹") for line in SENTENCES)
    write_lines(tmp_path / "noisy.txt", lines)
    (tmp_path / "manifest.toml").write_text(
        f"""
        recipe = {{ epochs = 1, min_steps = 150, batch_characters = 400 }}
        sources = [
            {{ file = '{corpus_file}', weight = 0, teacher_weight = 1 }},
            {{ file = 'noisy.txt', proofread = true, licence = 'A | B' }},
        ]
        [teacher]
        style = '{corpus_file}'
        recipe = {{ epochs = 1, min_steps = 150, batch_characters = 400 }}
        """,
        "utf-8",
    )
    train(tmp_path / "manifest.toml", tmp_path / "model")
    expected = "나는 가끔 국수를 살 수 있다."
    assert kospace.space(remove_spaces(expected), model=tmp_path / "model") == expected
    assert r"| model-labelled | A \| B |" in (tmp_path / "model" / "README.md").read_text("utf-8")


def test_encoder_labels_raw_text_for_a_model_with_a_word_list(tmp_path):
    """The encoder is a random one in a local directory, so nothing is downloaded."""
    import transformers

    characters = sorted(set("".join(CHINESE_SENTENCES)) - {" "})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path / "bert")
    write_lines(tmp_path / "bert" / "vocab.txt", tokens)
    write_lines(tmp_path / "gold.txt", CHINESE_SENTENCES[::2])
    write_lines(tmp_path / "raw.txt", map(remove_spaces, CHINESE_SENTENCES[1::2]))
    (tmp_path / "manifest.toml").write_text(
        f"""
        sources = [{{ file = "gold.txt", weight = 0 }}, {{ file = "raw.txt", kind = "raw" }}]
        encoder = {{ model = '{tmp_path / "bert"}', layers = 1, epochs = 20, rate = 0.01 }}
        word_list = {{}}
        recipe = {{ epochs = 1, min_steps = 120, batch_characters = 400 }}
        """
    )
    options = {"work": tmp_path / "work", "tensorboard": tmp_path / "logs", "device": "cpu"}
    outcome = train(tmp_path / "manifest.toml", tmp_path / "model", **options)
    assert outcome.scores[HELD_OUT_KEY] > 0.9
    assert {path.name for path in (tmp_path / "logs").iterdir()} == {"encoder", "model"}

    for path in (tmp_path / "work").glob("labels-*.npy"):
        path.unlink()
    messages = []
    train(tmp_path / "manifest.toml", tmp_path / "again", report=messages.append, **options)
    assert "labelling raw.txt" in messages
    assert not any(message.startswith("fine-tuning") for message in messages)
