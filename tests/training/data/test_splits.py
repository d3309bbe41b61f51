import gzip

from kospace.training.data.splits import HELD_OUT_KEY
from tests.helpers import SENTENCES
from tests.training.helpers import create_splits, write_lines


def test_directory_of_mixed_files_gives_each_line_once(tmp_path):
    directory = tmp_path / "corpus"
    (directory / "inner").mkdir(parents=True)
    (directory / "a.txt").write_bytes("\r\n".join(SENTENCES[:200]).encode("cp949"))
    table = "id,text\n" + "".join(f'1,"{line}  "\n' for line in SENTENCES[100:])
    (directory / "inner" / "b.csv.gz").write_bytes(gzip.compress(table.encode("utf-8-sig")))
    for name in (".DS_Store", "cover.png"):
        (directory / name).write_bytes(b"\0\1")
    splits = create_splits(tmp_path, sources=[{"file": directory, "columns": ["text"]}])
    (training_lines,), dev_lines = splits.group_lines_by_source(1), splits.dev_lines[HELD_OUT_KEY]
    assert len(dev_lines) == len(SENTENCES) // 10
    assert sorted(training_lines + dev_lines) == sorted(SENTENCES)


def test_dev_line_is_excluded_from_training_in_any_spacing(corpus_file, tmp_path):
    dev_file = write_lines(tmp_path / "dev.txt", [SENTENCES[0].replace(" ", "", 1)])
    splits = create_splits(tmp_path, sources=[{"file": corpus_file}], dev=[dev_file])
    (lines,) = splits.group_lines_by_source(1)
    assert SENTENCES[0] not in lines
    assert SENTENCES[1] in lines
