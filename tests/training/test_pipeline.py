import pytest

import kospace
from kospace.evaluation.metrics import remove_spaces
from kospace.training import train
from kospace.training.data.splits import HELD_OUT_KEY
from tests.training.helpers import QUICK_SETTINGS, combine_phrases, write_lines

pytestmark = pytest.mark.slow


def test_language_in_another_alphabet(tmp_path):
    lines = combine_phrases(
        ["Ο φίλος μου", "Η δασκάλα", "Το παιδί", "Κανείς δεν"],
        ["θέλει", "αγοράζει", "βρήκε", "πουλάει"],
        ["φρέσκο ψωμί", "ένα ποδήλατο", "δύο βάρκες", "μήλα"],
        ["σήμερα.", "στην αγορά.", "τον χειμώνα."],
    )
    corpus = write_lines(tmp_path / "el.txt", lines)
    assert train(corpus, tmp_path / "model", settings=QUICK_SETTINGS).scores == {HELD_OUT_KEY: 1}
    assert kospace.space("Τοπαιδίβρήκεμήλα", model=tmp_path / "model") == "Το παιδί βρήκε μήλα"


def test_model_with_a_lexicon_fits_text_and_hashtags(english_manifest, tmp_path):
    assert train(english_manifest, tmp_path / "model").scores["dev.tsv"] == 1
    expected = "Our teacher found fresh bread in winter."
    assert kospace.space(remove_spaces(expected), model=tmp_path / "model") == expected
