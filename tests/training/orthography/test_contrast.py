import lzma
import random
from collections import Counter

import pytest

import kospace
from kospace import KospaceError
from kospace.evaluation.rules import (
    MARKED_HEADER,
    MarkedSentence,
    parse_marked_lines,
    read_marked_file,
)
from kospace.inference.model import Model
from kospace.training import train
from kospace.training.data.corpus import SiteKind
from kospace.training.orthography.contrast import (
    TemplateFamily,
    create_marked_corpus,
    exclude_sentences,
    generate_sentences,
    read_template_families,
    read_word_classes,
)
from kospace.training.orthography.templates import TemplateExpander
from kospace.training.orthography.vocabulary import KoreanVocabulary
from tests.helpers import ROOT, SENTENCES
from tests.training.helpers import write_lines

DATA_DIRECTORY = ROOT / "corpora" / "ko"
HEADWORDS = {
    "명사": "공부 발전 노래 마음 속 마음속 카스트로",
    "동사": "듣다 가다 돌아가다 공부하다 발전되다 발전시키다",
    "형용사": "덥다 깨끗하다",
}
WORD_LISTS = {
    "krdict_headwords": [
        f"{word}\t{part_of_speech}\t단어\t초급"
        for part_of_speech, words in HEADWORDS.items()
        for word in words.split()
    ],
    "stdict_words": [
        "마음속\t마음-속",
        "돌아가다\t돌아-가다",
        "카스트로\t카스트로",
        f"{'가' * 99}\t",
    ],
    "mecab_words": ["노래\tNNG\t\t"],
    "mecab_names": ["김하늘\tNNP\t인명\t"],
    "wikidata_multiword_names": ["라울 카스트로\tlabel\tQ5"],
}
EXAMPLES = ["노래를 듣다.", "날이 덥다.", "고운 노래.", "착한 마음.", "어제는 정말 더웠다."]
EXAMPLES += ["들었다 갔다 돌아갔다 공부했다 깨끗했다"]


@pytest.fixture(scope="module")
def lexicon_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("lexicon")
    for name, rows in WORD_LISTS.items():
        (directory / f"{name}.tsv.xz").write_bytes(lzma.compress("\n".join(rows).encode()))
    return directory


@pytest.fixture(scope="module")
def vocabulary(lexicon_directory):
    return KoreanVocabulary(lexicon_directory, EXAMPLES)


def test_both_forms_are_equally_common_and_families_follow_their_weights():
    families = {
        "a": TemplateFamily(space="열흘␣만에", closed="열흘‿만", weight=3),
        "b": TemplateFamily(space="할␣게", closed="할‿게"),
    }
    rng = random.Random(0)
    sentences = generate_sentences(families, TemplateExpander({}, {}, rng), 80, rng)
    counts = Counter(sentence.marked.rstrip(".") for sentence in sentences)
    assert counts == {"열흘␣만에": 30, "열흘‿만": 30, "할␣게": 10, "할‿게": 10}


def test_exclusion_ignores_spacing_and_punctuation():
    sentences = [MarkedSentence("a", "내가 할‿게."), MarkedSentence("a", "할␣게 많아")]
    assert exclude_sentences(sentences, ["내가할 게!"]) == sentences[1:]


def test_marked_corpus_has_the_correct_spacing():
    corpus = create_marked_corpus([MarkedSentence("a", "내가 할‿게"), MarkedSentence("a", "할␣게")])
    assert corpus.input_spaces.nonzero()[0].tolist() == [1, 3, 4, 5]
    assert (corpus.site_kinds == SiteKind.MARKED).nonzero()[0].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [("[ji", "templates.toml"), ("ji = 1", "ji must be a table"), ("[ji]\nspace = ''", "closed")],
)
def test_malformed_template_file_is_rejected(tmp_path, text, message):
    with pytest.raises(KospaceError, match=message):
        read_template_families(write_lines(tmp_path / "templates.toml", [text]))


def test_no_held_out_sentence_is_a_training_sentence():
    sentences = read_marked_file(DATA_DIRECTORY / "sentences.tsv")
    held_out = [sentence.correct for sentence in read_marked_file(DATA_DIRECTORY / "held_out.tsv")]
    assert exclude_sentences(sentences, held_out) == sentences


@pytest.mark.slow
def test_irregular_stems_follow_the_examples(vocabulary):
    slots = vocabulary.create_slots(random.Random(0))
    assert slots["vp"]("었+는") == "노래를 들었는"
    assert slots["ap"]("은") == "날이 더운"
    assert {"마음‿속", "돌아‿가", "돌아‿갔", "돌아‿갈"} <= vocabulary.list_compounds()


@pytest.mark.slow
def test_shipped_templates_give_valid_marked_sentences(vocabulary):
    rng = random.Random(0)
    word_classes = read_word_classes(DATA_DIRECTORY / "word_classes.toml")
    expander = TemplateExpander(word_classes, vocabulary.create_slots(rng), rng)
    families = read_template_families(DATA_DIRECTORY / "templates.toml")
    marked = [sentence.marked for sentence in generate_sentences(families, expander, 5000, rng)]
    rows = [f"a\t{text}" for text in marked if "␣" in text or "‿" in text]
    assert len(parse_marked_lines([MARKED_HEADER, *rows], "generated")) > 0.95 * len(marked)
    assert not set("(){}|") & set("".join(marked))


@pytest.mark.slow
@pytest.mark.parametrize("base", [None, "ko"])
def test_manifest_teaches_a_repair_from_its_templates(lexicon_directory, tmp_path, base):
    write_lines(tmp_path / "edited.txt", SENTENCES[::2] + EXAMPLES)
    write_lines(tmp_path / "noisy.txt", SENTENCES[1::2])
    write_lines(tmp_path / "classes.toml", ["days = '이틀|사흘|열흘'"])
    # The reverse of the orthography, so that the base model cannot know it.
    templates = ["[a]", "space = '(|{noun}) {days}␣쯤 {v:었+다}'", "closed = '{noun}‿도 {v:었+다}'"]
    write_lines(tmp_path / "templates.toml", templates)
    write_lines(tmp_path / "sentences.tsv", [MARKED_HEADER, "a\t하루␣쯤 쉬자"])
    write_lines(tmp_path / "rules.tsv", [MARKED_HEADER, "a\t마음 열흘␣쯤 들었다"])
    (tmp_path / "manifest.toml").write_text(
        f"""
        dev_rules = ['rules.tsv']
        recipe = {{ epochs = 1, min_steps = 200, batch_characters = 400, typists.typical = 0.6 }}
        fine_tuning = {{ anchor = 0, dense_rate = 0.001 }}
        student = {{ shape.filters = 32 }}
        sources = [
            {{ file = 'edited.txt', teacher_weight = 1, spacing = 'dictionary' }},
            {{ file = 'noisy.txt', proofread = true }},
        ]
        [teacher]
        style = 'edited.txt'
        recipe = {{ epochs = 1, min_steps = 100, batch_characters = 400 }}
        [orthography]
        lexicon = '{lexicon_directory}'
        templates = 'templates.toml'
        word_classes = 'classes.toml'
        sentences = 'sentences.tsv'
        line_count = 400
        """,
        "utf-8",
    )
    output = tmp_path / "model"
    assert train(tmp_path / "manifest.toml", output, base=base).scores["rules.tsv, repair"] == 1
    assert kospace.space("노래 도 들었다", model=output, fix=True) == "노래도 들었다"
    assert Model(output).config.base_language is None
    assert "| templates.toml | 400 lines | 1 | model-labelled" in (output / "README.md").read_text(
        "utf-8"
    )
