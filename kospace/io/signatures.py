"""Naming the binary data in a file that is read as text."""

import re

from kospace.errors import KospaceError

_COMPRESSED = "{} data, not text; decompress it, or end the file's name with {}"
_MESSAGES_BY_SIGNATURE = {
    rb"PK\x03\x04": "a ZIP archive, not text; extract it, or if it is a .docx, .hwpx or .xlsx "
    "file, correct its extension",
    rb"\x1f\x8b\x08": _COMPRESSED.format("gzip", ".gz"),
    rb"BZh[1-9]1AY&SY": _COMPRESSED.format("bzip2", ".bz2"),
    rb"\xfd7zXZ\x00": _COMPRESSED.format("xz", ".xz"),
    rb"\x28\xb5\x2f\xfd": _COMPRESSED.format("Zstandard", ".zst"),
    rb"PAR1\x15": "a Parquet file, not text; correct its extension",
    rb"%PDF-\d\.\d[\r\n]": "a PDF file, not text; export its text first",
    rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "a binary or encrypted Office file, not text; "
    "save it as .docx, .hwpx or .xlsx",
}


def check_text_signature(head: bytes, name: str) -> None:
    """Raise `KospaceError` if `head`, the start of a file, is that of a known binary format."""
    for signature, message in _MESSAGES_BY_SIGNATURE.items():
        if re.match(signature, head):
            raise KospaceError(f"{name}: {message}")
