import random

import pytest
from hypothesis import HealthCheck, settings

import kospace
from tests.helpers import SENTENCES

pytest.register_assert_rewrite("tests.formats.helpers")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spacer():
    return kospace.Spacer()


@pytest.fixture(scope="session")
def fixer():
    return kospace.Spacer(fix=True)


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "sentences.txt"
    pairs = zip(SENTENCES, random.Random(0).sample(SENTENCES, len(SENTENCES)), strict=True)
    path.write_text("\n".join([*SENTENCES, *map(" ".join, pairs)]), "utf-8")
    return path
