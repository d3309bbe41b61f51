import numpy as np
import pytest

from kospace.evaluation.rules import MarkedSentence
from kospace.training.data.corpus import Corpus, SiteKind
from kospace.training.orthography.contrast import create_marked_corpus
from kospace.training.orthography.rule_labels import RuleLabeler, mark_optional_gaps

pytestmark = pytest.mark.slow


def label_text(text, is_reliable=True):
    return RuleLabeler(["도와‿주", "마음‿속"]).label_corpus(Corpus.from_text(text), is_reliable)


def find_gaps(mask):
    return mask.nonzero()[0].tolist()


def test_certain_site_corrects_the_target_and_keeps_the_input():
    corpus = label_text("제 7조\n30만원을 냈다", is_reliable=False)
    expected = Corpus.from_text("제7조\n30만 원을 냈다")
    assert np.array_equal(corpus.targets, expected.targets)
    assert find_gaps(corpus.input_spaces != expected.input_spaces) == [0, 5]
    assert find_gaps(corpus.site_kinds == SiteKind.RULE) == [0, 4, 5]


@pytest.mark.parametrize(
    ("is_reliable", "expected"), [(True, SiteKind.RULE), (False, SiteKind.DOUBTFUL)]
)
def test_ambiguous_site_is_doubtful_only_in_an_unreliable_source(is_reliable, expected):
    corpus = label_text("걷는데 좋다", is_reliable)
    assert (corpus.site_kinds[1], corpus.targets[1]) == (expected, 0)


def test_auxiliary_is_optional_unless_the_dictionary_has_one_word():
    corpus = label_text("읽어 주세요\n도와주세요\n마음속")
    assert find_gaps(corpus.optional_mask) == [1]
    assert find_gaps(corpus.site_kinds == SiteKind.COMPOUND) == [6, 11]


def test_only_dictionary_text_has_conventions():
    corpus = label_text("읽어 주세요\n읽어주세요")
    assert find_gaps(mark_optional_gaps(corpus, True).site_kinds == SiteKind.CONVENTION) == [1]
    assert not mark_optional_gaps(corpus, False).site_kinds.any()


def test_marked_gap_overrides_the_table():
    corpus = create_marked_corpus([MarkedSentence("a", "이건 제␣1장입니다")])
    labelled = RuleLabeler([]).label_corpus(corpus, is_reliable=True)
    assert (labelled.site_kinds[2], labelled.targets[2]) == (SiteKind.MARKED, 1)
