import os

import pytest

from kospace.training import train
from tests.training.helpers import ENGLISH_SENTENCES, QUICK_SETTINGS, write_lines

# As `import_frameworks` does, for the tests that import PyTorch before they call it.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture(scope="session")
def trained_model(corpus_file, tmp_path_factory):
    directory = tmp_path_factory.mktemp("trained") / "model"
    train(corpus_file, directory, settings=QUICK_SETTINGS)
    return directory


@pytest.fixture(scope="session")
def english_manifest(tmp_path_factory):
    directory = tmp_path_factory.mktemp("english")
    lines_by_file = {
        "text.txt": ENGLISH_SENTENCES,
        "tweets.txt": ["RT @a: fresh bread today #soyummy", "the market is quiet http://a.io/b"],
        "names.txt": ["Lake Quorrin", "Old Market"],
        "hashtags.tsv": ["OldMan\tOld Man", "redapples\tred apples"],
        "dev.tsv": ["freshapples\tfresh apples", "teacher\tteacher"],
    }
    for name, lines in lines_by_file.items():
        write_lines(directory / name, lines)
    (directory / "manifest.toml").write_text(
        """
        dev_tags = ["dev.tsv"]
        lexicon = {}
        tags.count = 2000
        recipe = { epochs = 1, min_steps = 300, batch_characters = 400 }
        sources = [
            { file = "text.txt", weight = 3 },
            { file = "tweets.txt", kind = "tweets" },
            { file = "names.txt", kind = "names" },
            { file = "hashtags.tsv", kind = "tags" },
        ]
        """
    )
    return directory / "manifest.toml"
