"""From a path to its format, its bytes and their encoding."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Literal

from kgguard.errors import InputError

Format = Literal["delimited", "workbook", "jsonlines", "parquet"]

_FORMATS: dict[str, Format] = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".tab": "delimited",
    ".txt": "delimited",
    ".xlsx": "workbook",
    ".jsonl": "jsonlines",
    ".ndjson": "jsonlines",
    ".parquet": "parquet",
}
SUFFIXES = tuple(_FORMATS)
"""How the name of a table ends, in lower case and before any `.gz`."""

# One code page for each script. Given the choice, chardet takes short Windows-1252 files for
# Windows-1250, which turns A Coruña into A Coruńa.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030", "cp932", "cp949"),
)


def suffix_of(path: Path) -> str:
    """The one of `SUFFIXES` that the name ends with."""
    name = path.name.lower().removesuffix(".gz")
    for suffix in SUFFIXES:
        if name.endswith(suffix):
            return suffix
    raise InputError(f"{path}: the name of a table ends in one of {', '.join(SUFFIXES)}")


def format_of(path: Path) -> Format:
    return _FORMATS[suffix_of(path)]


def read_bytes(path: Path) -> bytes:
    """The file's contents, unpacked if they are gzip, whatever the name says. Never empty."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if data.startswith(b"\x1f\x8b"):
        data = _unpack(data, path)
    if not data or data.isspace():
        raise InputError(f"{path}:1: the file is empty")
    return data


def _unpack(packed: bytes, path: Path) -> bytes:
    data = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(packed)) as stream:
            while chunk := stream.read1(1 << 20):
                data.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        line = data.getvalue().count(b"\n") + 1
        raise InputError(f"{path}:{line}: the gzip data is broken or cut off: {error}") from None
    return data.getvalue()


def encoding_of(data: bytes, name: str) -> str:
    """The name of a codec that decodes all of `data`, in lower case."""
    import chardet

    encoding = chardet.detect(
        data, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        raise InputError(f"{name}:1: this is not text in a known encoding; save it as UTF-8")
    return encoding.lower().replace("ascii", "utf-8")


def encoding_notes(encoding: str, name: str) -> tuple[str, ...]:
    """A note for an encoding that is a guess, as all but Unicode's are."""
    if encoding.startswith("utf"):
        return ()
    return (f"{name}: read as {encoding}; if accents look wrong, save it as UTF-8.",)


def write_bytes(data: bytes, path: Path) -> None:
    """Write a file, gzipped if its name says so. The same data gives the same bytes."""
    packed = path.name.lower().endswith(".gz")
    path.write_bytes(gzip.compress(data, compresslevel=6, mtime=0) if packed else data)
