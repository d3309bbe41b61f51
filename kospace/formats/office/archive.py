"""Reading the members of a ZIP archive within limits, and copying it with some replaced."""

import os
import shutil
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kospace.errors import KospaceError
from kospace.formats.office.signatures import (
    ENCRYPTED_MESSAGE,
    describe_non_archive,
    describe_other_archive,
)
from kospace.formats.office.xml_parts import Splice, XmlPart

# These three also keep the output within the limits of ZIP without its 64-bit extension.
MAX_MEMBER_COUNT = 20_000
MAX_ARCHIVE_BYTES = 2_000_000_000
MAX_EXPANDED_BYTES = 1_000_000_000  # of all members that are parsed
MAX_COMPRESSION_RATIO = 200
MIN_RATIO_CHECK_BYTES = 32_000_000  # repetitive documents below this size exceed the ratio

_MAX_DIRECTORY_BYTES = 500 * MAX_MEMBER_COUNT
_COPY_BLOCK_BYTES = 1 << 20
_DEFLATE_LEVEL = 3  # Office also favours speed; the default level takes twice as long
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)

# Sections 4.3.7, 4.3.12, 4.3.16 and 4.4.4 of PKWARE's APPNOTE.TXT.
_LOCAL_SIGNATURE, _CENTRAL_SIGNATURE, _END_SIGNATURE = b"PK\3\4", b"PK\1\2", b"PK\5\6"
_SHARED_FIELDS = struct.Struct("<5H3L2H")  # of a local and a central header
_CENTRAL_FIELDS = struct.Struct("<3H2L")
_END_FIELDS = struct.Struct("<4H2LH")
_ENCRYPTED_FLAG, _DATA_DESCRIPTOR_FLAG, _UTF8_FLAG = 0x1, 0x8, 0x800
_ZIP_VERSION = 20
_ZIP64_MARKER = 0xFFFFFFFF


class Archive:
    """An open archive. Member names are matched without regard to case, as Office does."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        self._file = file
        self._expanded_byte_count = self._compressed_byte_count = 0
        self._byte_count = file.seek(0, os.SEEK_END)
        if description := describe_non_archive(file):
            raise self.create_error(description)
        self._validate_directory_size()
        try:
            self._zip_file = zipfile.ZipFile(file)
        except _ZIP_ERRORS:
            raise self.create_error(
                "damaged: the ZIP archive is truncated, or its directory is invalid"
            ) from None
        self.members = {member.filename.lower(): member for member in self._zip_file.infolist()}
        self._validate_members(self._zip_file.infolist())

    def create_error(self, message: str) -> KospaceError:
        return KospaceError(f"{self.path}: {message}")

    def create_type_error(self, expected_suffix: str) -> KospaceError:
        return self.create_error(describe_other_archive(self.members, expected_suffix))

    def read_part(self, name: str) -> XmlPart:
        if (member := self.members.get(name.lower())) is None:
            raise self.create_error(f"damaged: the member {name!r} is missing")
        self._expanded_byte_count += member.file_size
        self._compressed_byte_count += member.compress_size
        if self._expanded_byte_count > MAX_EXPANDED_BYTES:
            raise self.create_error(
                f"its XML expands to more than the limit of {MAX_EXPANDED_BYTES:,} bytes"
            )
        ratio_limit = MAX_COMPRESSION_RATIO * self._compressed_byte_count
        if self._expanded_byte_count > max(ratio_limit, MIN_RATIO_CHECK_BYTES):
            raise self.create_error(
                f"its XML expands to {self._expanded_byte_count:,} bytes, more than the limit of "
                f"{MAX_COMPRESSION_RATIO} times its compressed size"
            )
        try:
            with self._zip_file.open(member) as stream:
                # Without a size, a member that understates its own is expanded in full.
                data = stream.read(member.file_size + 1)
        except _ZIP_ERRORS:
            raise self._create_member_error(member) from None
        return XmlPart(self.path, member.filename, data)

    def write_copy(self, output: BinaryIO, splices: Mapping[XmlPart, list[Splice]]) -> None:
        """Write the archive to `output`, which need not be seekable, with `splices` applied.

        `zipfile` cannot copy a member without recompressing it, so the headers are written here.
        """
        edited_parts = {part.name: part for part in splices if splices[part]}
        if not edited_parts:
            self._file.seek(0)
            shutil.copyfileobj(self._file, output)
            return
        directory, offset = bytearray(), 0
        for member in self.members.values():
            if (part := edited_parts.get(member.filename)) is None:
                blocks = self._read_compressed_blocks(member)
                checksum_and_sizes = member.CRC, member.compress_size, member.file_size
            else:
                data = part.apply_splices(splices[part])
                is_stored = member.compress_type == zipfile.ZIP_STORED
                compressed = (
                    data if is_stored else zlib.compress(data, _DEFLATE_LEVEL, -zlib.MAX_WBITS)
                )
                blocks = iter([compressed])
                checksum_and_sizes = zlib.crc32(data), len(compressed), len(data)
            name = member.orig_filename.encode(
                "utf-8" if member.flag_bits & _UTF8_FLAG else "cp437"
            )
            fields = _pack_shared_fields(member, checksum_and_sizes, len(name))
            directory += _CENTRAL_SIGNATURE + bytes([_ZIP_VERSION, member.create_system]) + fields
            directory += _CENTRAL_FIELDS.pack(
                len(member.comment), 0, member.internal_attr, member.external_attr, offset
            )
            directory += name + member.comment
            header = _LOCAL_SIGNATURE + fields + name
            output.write(header)
            for block in blocks:
                output.write(block)
            offset += len(header) + checksum_and_sizes[1]
        count, comment = len(self.members), self._zip_file.comment
        end_fields = _END_FIELDS.pack(0, 0, count, count, len(directory), offset, len(comment))
        output.write(bytes(directory) + _END_SIGNATURE + end_fields + comment)

    def _validate_directory_size(self) -> None:
        """Check the limits that must hold before `zipfile` loads the whole directory."""
        if self._byte_count > MAX_ARCHIVE_BYTES:
            raise self.create_error(f"larger than the limit of {MAX_ARCHIVE_BYTES:,} bytes")
        self._file.seek(max(0, self._byte_count - (1 << 17)))
        _, signature, end_record = self._file.read().rpartition(_END_SIGNATURE)
        if signature and len(end_record) >= _END_FIELDS.size:
            directory_size = _END_FIELDS.unpack_from(end_record)[4]
            if _MAX_DIRECTORY_BYTES < directory_size < self._byte_count:
                raise self._create_member_count_error()

    def _validate_members(self, members: list[zipfile.ZipInfo]) -> None:
        if len(members) > MAX_MEMBER_COUNT:
            raise self._create_member_count_error()
        if len(members) > len(self.members):
            raise self.create_error("damaged: two members of the ZIP archive have the same name")
        if sum(member.compress_size for member in members) > self._byte_count:
            raise self.create_error("damaged: the members of the ZIP archive overlap")
        for member in members:
            if member.flag_bits & _ENCRYPTED_FLAG:
                raise self.create_error(ENCRYPTED_MESSAGE)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self.create_error(
                    f"the member {member.filename!r} must be stored or deflated; "
                    f"its compression method is {member.compress_type}"
                )
            is_in_file = 0 <= member.header_offset < self._byte_count
            if not is_in_file or member.file_size >= _ZIP64_MARKER:
                raise self._create_member_error(member)

    def _read_compressed_blocks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        self._file.seek(member.header_offset)
        signature, fields = self._file.read(4), self._file.read(_SHARED_FIELDS.size)
        if signature != _LOCAL_SIGNATURE or len(fields) < _SHARED_FIELDS.size:
            raise self._create_member_error(member)
        *_, name_length, extra_length = _SHARED_FIELDS.unpack(fields)
        self._file.seek(name_length + extra_length, os.SEEK_CUR)
        remaining_count = member.compress_size
        while remaining_count:
            if not (block := self._file.read(min(remaining_count, _COPY_BLOCK_BYTES))):
                raise self._create_member_error(member)
            remaining_count -= len(block)
            yield block

    def _create_member_error(self, member: zipfile.ZipInfo) -> KospaceError:
        return self.create_error(f"damaged: the member {member.filename!r} cannot be extracted")

    def _create_member_count_error(self) -> KospaceError:
        return self.create_error(f"has more than the limit of {MAX_MEMBER_COUNT:,} ZIP members")


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with path.open("rb") as file:
        yield Archive(path, file)


def _pack_shared_fields(
    member: zipfile.ZipInfo, checksum_and_sizes: tuple[int, int, int], name_length: int
) -> bytes:
    year, month, day, hour, minute, second = member.date_time
    return _SHARED_FIELDS.pack(
        _ZIP_VERSION,
        member.flag_bits & ~_DATA_DESCRIPTOR_FLAG,
        member.compress_type,
        hour << 11 | minute << 5 | second // 2,
        (year - 1980) << 9 | month << 5 | day,
        *checksum_and_sizes,
        name_length,
        0,  # no extra fields: those of ZIP64 would be stale
    )
