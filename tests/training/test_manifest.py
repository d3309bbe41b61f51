import pytest

from kospace import KospaceError
from kospace.inference.beam_search import TAG_SETS
from kospace.training.job import TrainingJob
from kospace.training.manifest import read_manifest
from tests.helpers import ROOT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title = 'x'", "sources is required"),
        ("sources = 'b'", "sources must be a list; received 'b'"),
        ("sources = ['b']", "sources[0] must be a table; received 'b'"),
        ("sources = [{file = 1}]", "sources[0].file must be a path; received 1"),
        ("sources = [{path = 'b'}]", "unknown setting sources[0].path; expected one of file, kind"),
        (
            "sources = [{file = 'b', weight = -1}]",
            "sources[0].weight must be greater than or equal to 0; received -1",
        ),
        ("sources = [{file = 'b', share = inf}]", "sources[0].share must be a finite number"),
        ("sources = [{file = 'b', proofread = 1}]", "sources[0].proofread must be a valid boolean"),
        ("sources = [{file = 'b', encoding = 'x'}]", "sources[0].encoding must be a text codec"),
        ("sources = [{file = 'b', kind = 'poems'}]", "sources[0].kind must be one of text, tweets"),
        ("sources = [{file = 'b', weight = 0}]", "at least one source must have a weight"),
        ("sources = [{file = 'b', proofread = true}]", "requires a [teacher]"),
        ("sources = [{file = 'b', kind = 'tags'}]", "require a [lexicon]"),
        ("sources = [{file = 'b'}]\nlexicon = {}\nprose = {}", 'text with spacing = "careful"'),
        ("sources = []\ntags = {count = 0, student.shape = {}}", "count must be at least 8"),
        ("sources = [{file = 'b', kind = 'words'}]", "requires a [word_list]"),
        ("sources = [{file = 'b'}]\nteacher.style = 'c'", "teacher.style must be the file of"),
        (
            "sources = [{file = 'b'}]\nteacher = {style = 'b', recipe.shape.row = 0}",
            "teacher.recipe.shape.row must be greater than 0; received 0",
        ),
    ],
)
def test_error_names_the_key_on_one_line(tmp_path, text, message):
    path = tmp_path / "manifest.toml"
    path.write_text(text)
    with pytest.raises(KospaceError) as raised:
        read_manifest(path)
    assert str(raised.value).startswith(f"{path}: ")
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("path", sorted(ROOT.glob("corpora/*.toml")), ids=lambda path: path.name)
def test_shipped_manifest_resolves_to_a_recipe(path):
    job = TrainingJob(read_manifest(path), None, print)
    recipe = job.resolve_recipe()
    assert recipe.name == job.manifest.recipe_overrides.get("name", "default")
    assert bool(job.resolve_student_recipe(recipe)) == bool(job.manifest.student)


@pytest.mark.parametrize("name", ["ko", "en", "zh"])
def test_shipped_model_uses_only_open_training_text(name):
    card = (ROOT / "models" / name / "README.md").read_text("utf-8")
    for source in read_manifest(ROOT / "corpora" / f"{name}.toml").sources:
        assert source.path.parts[0] == ("raw" if source.kind == "raw" else "train")
        data_licence = source.licence.rpartition("(repository LICENSE);")[2]
        assert not any(term in data_licence for term in ("GPL", "NOT OPEN", "evaluation only"))
        assert source.path.name in card


@pytest.mark.parametrize(
    ("name", "script", "expected"),
    [
        ("cho2018_ko", "other", {"system": "korean", "vector_size": 100}),
        ("cho2018_en", "latin", {"system": "english", "vector_size": 100}),
        *(
            (f"duan2018_{tag_set.lower()}", "chinese", {"tag_set": tag_set, "width": 300})
            for tag_set in TAG_SETS
        ),
    ],
)
def test_paper_manifest_has_the_published_size(name, script, expected):
    manifest = read_manifest(ROOT / "corpora" / f"{name}.toml")
    table = TrainingJob(manifest, None, print).resolve_recipe(script).to_table()
    assert {key: table[key] for key in expected} == expected
    assert {source.path.parts[0] for source in manifest.sources} == {"train"}
