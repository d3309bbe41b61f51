import pytest

from kospace.inference.model import find_model
from tests.helpers import UNSEEN
from tests.training.helpers import assert_agrees_with_keras

pytestmark = pytest.mark.slow

TEXT_BY_LANGUAGE = {
    "ko": f"{UNSEEN} 처음 보는 낱말도 섞여 있는 문장이라면 어떨까?",
    "en": "What if it has a word like zorbling?",
    "zh": "这句话里有几个从来没见过的词。",
}


def test_new_model_agrees_with_keras(trained_model):
    assert_agrees_with_keras(trained_model, TEXT_BY_LANGUAGE["ko"], 0.08, 0.01)


@pytest.mark.parametrize("language", TEXT_BY_LANGUAGE)
def test_shipped_model_agrees_with_keras(language):
    assert_agrees_with_keras(find_model(language), TEXT_BY_LANGUAGE[language], 0.08, 0.01)
