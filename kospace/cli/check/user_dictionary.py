"""The dictionaries of a project, and adding an entry to one."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from kospace.core.token_particles import CERTAIN_PARTICLE
from kospace.dictionary import MAX_ENTRY_LENGTH, load_dictionary_files
from kospace.errors import KospaceError
from kospace.io.reading import open_text
from kospace.io.writing import open_atomic_writer
from kospace.proofreading import Edit

_WORD = re.compile(r"\w*+")
_TRAILING_PARTICLE = re.compile(rf"(?<=.)(?:{CERTAIN_PARTICLE}|[은을의에])+\Z")


class DictionaryFiles:
    """`paths`, and `default_path` if it exists. An entry goes to the first `.txt` file of them."""

    def __init__(self, paths: Sequence[Path], default_path: Path) -> None:
        self._paths, self._default_path = paths, default_path
        self.target = next((path for path in paths if path.suffix.lower() == ".txt"), default_path)

    def list_paths(self) -> list[Path]:
        return [*self._paths, *[self._default_path] * os.path.isfile(self._default_path)]

    def add_entry(self, entry: str) -> None:
        """Append `entry` to `target`, in its encoding and with its line ends.

        Raises:
            KospaceError: The dictionary would be invalid or lack `entry`. It is left as it was.
        """
        entry = " ".join(entry.split())
        original = self.target.read_bytes() if self.target.exists() else None
        self._write_target(self._encode_with_entry(entry) if original else f"{entry}\n".encode())
        try:
            dictionary = load_dictionary_files(self.list_paths())
            if not dictionary or entry not in dictionary.entries:
                raise KospaceError(f"{self.target}: {entry!r} would not be read as an entry")
        except KospaceError:
            if original is None:
                self.target.unlink()
            else:
                self._write_target(original)
            raise

    def _encode_with_entry(self, entry: str) -> bytes:
        with open_text(self.target, None) as stream:
            text = "".join(stream)
            line_end = "\r\n" if "\r\n" in text else "\n"
            separator = "" if text[-1:] in "\r\n" else line_end
            return stream.encode_edited(f"{text}{separator}{entry}{line_end}")

    def _write_target(self, content: bytes) -> None:
        with open_atomic_writer(self.target) as stream:
            stream.write(content)


def suggest_entry(text: str, edit: Edit) -> str:
    """Return the words on both sides of `edit` as they are written, without a final particle."""
    limit = MAX_ENTRY_LENGTH // 2 - 1
    left = next(_WORD.finditer(text[max(edit.start - limit, 0) : edit.start][::-1]))[0][::-1]
    right = next(_WORD.finditer(text, edit.end, edit.end + limit))[0]
    # Without a word on one side, the entry takes the punctuation, so that it spans the gap.
    left, right = left or text[edit.start - 1], _TRAILING_PARTICLE.sub("", right) or text[edit.end]
    return f"{left}{'' if edit.replacement else ' '}{right}"
