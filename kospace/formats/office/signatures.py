"""Naming the real type of a file whose content does not match its extension."""

import mmap
from collections.abc import Collection
from typing import BinaryIO

ENCRYPTED_MESSAGE = "encrypted; save a copy without its password or rights protection"

_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_HWP_SIGNATURE = b"HWP Document File"
_HWP_MESSAGE = "a binary .hwp file; open it in Hancom Office and save it as .hwpx"
_MESSAGES_BY_STREAM = {
    "EncryptedPackage".encode("utf-16-le"): ENCRYPTED_MESSAGE,
    _HWP_SIGNATURE: _HWP_MESSAGE,
    "WordDocument".encode("utf-16-le"): "a binary .doc file; open it in Word and save it as .docx",
    "Workbook".encode("utf-16-le"): "a binary .xls file; open it in Excel and save it as .xlsx",
}
_MESSAGES_BY_PREFIX = {
    _HWP_SIGNATURE: _HWP_MESSAGE,  # version 3 is not a compound file
    b"%PDF": "a PDF file, despite its extension; export its text first",
    b"{\\rtf": "an RTF file, despite its extension; open it in Word and save it as .docx",
}
_TYPES_BY_MEMBER = {
    "word/document.xml": "a .docx file",
    "xl/workbook.xml": "an .xlsx file",
    "xl/workbook.bin": "an .xlsb file",
    "ppt/presentation.xml": "a .pptx file",
    "contents/section0.xml": "an .hwpx file",
    "content.xml": "an OpenDocument file",
}


def describe_non_archive(file: BinaryIO) -> str | None:
    """Return why `file` is not a ZIP archive, or None if it starts as one."""
    file.seek(0)
    prefix = file.read(64)
    if prefix.startswith(b"PK"):
        return None
    if not prefix:
        return "the file is empty"
    if prefix.startswith(_COMPOUND_FILE_SIGNATURE):
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            for stream_name, message in _MESSAGES_BY_STREAM.items():
                if data.find(stream_name) >= 0:
                    return message
    for signature, message in _MESSAGES_BY_PREFIX.items():
        if prefix.startswith(signature):
            return message
    return "not a ZIP archive: it has the wrong extension, or is encrypted by DRM software"


def describe_other_archive(member_names: Collection[str], expected_suffix: str) -> str:
    """Return the error for an archive that is not `expected_suffix`. Names are in lowercase."""
    for member_name, description in _TYPES_BY_MEMBER.items():
        if member_name in member_names and expected_suffix not in description:
            return f"{description}, not {expected_suffix}; correct its extension"
    return f"a ZIP archive without the main part of {expected_suffix} files"
