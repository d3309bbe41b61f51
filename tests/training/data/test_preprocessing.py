import shutil

from kospace.core.characters import to_text
from kospace.training.data.augmentation import STRAY_SPACE
from kospace.training.data.corpus import FOLD_COUNT
from kospace.training.data.preprocessing import create_damaged_corpus
from kospace.training.manifest import HashtagSettings
from tests.training.helpers import preprocess_manifest


def test_held_out_hashtag_is_removed_from_every_source(english_manifest, tmp_path):
    settings = HashtagSettings(count=8, held_out=1)
    data = preprocess_manifest(english_manifest, tmp_path, hashtags=settings)
    _, tweets, _, hashtags, *_ = data.corpora
    assert (to_text(tweets.code_points), len(hashtags)) == ("themarketisquiet", 0)


def test_stray_spaces_are_only_in_the_input():
    corpus = create_damaged_corpus([f"a{STRAY_SPACE}b c", "d e"], fold_index=3)
    assert to_text(corpus.code_points) == "abcde"
    assert corpus.input_spaces.tolist() == [1, 1, 1, 1, 1]
    assert corpus.targets.tolist() == [0, 1, 1, 1, 1]
    assert (corpus.line_ends.tolist(), set(corpus.fold_indices)) == ([3, 5], {3})


def test_prose_and_identifiers_are_generated_from_a_manifest(english_manifest, tmp_path):
    path = shutil.copytree(english_manifest.parent, tmp_path / "data") / english_manifest.name
    settings = 'prose.count = 80\ntags.identifiers = 50\ntags.abbreviations = "words.txt"\n'
    path.write_text(settings + path.read_text().replace("weight = 3", 'spacing = "careful"'))
    path.with_name("words.txt").write_text("zzq\n")
    (tmp_path / "work").mkdir()
    corpora = preprocess_manifest(path, tmp_path / "work").corpora
    identifiers, *prose = corpora[-1 - FOLD_COUNT :]
    assert "zzq" in to_text(identifiers.code_points)
    assert identifiers.is_hashtag.all()
    assert [len(corpus.line_ends) for corpus in prose] == [10] * FOLD_COUNT
