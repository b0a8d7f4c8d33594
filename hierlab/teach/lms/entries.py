"""Listing and reading the files of a download, which nobody has vouched for."""

import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hierlab.lessons.manifest import CourseError

from ..litter import LITTER

MAX_ENTRIES = 100_000
MAX_DEPTH = 20

DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_UNSAFE = re.compile(r'[<>:"|?*\\\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class Unreadable(CourseError):
    """A file that is listed, but cannot be had."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]
    problem: str = ""
    """Why it will not be read."""

    @property
    def name(self) -> str:
        return _UNSAFE.sub(lambda found: found[0] if found[0].isprintable() else "?", "/".join(self.parts))


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    """The files of a folder or a zip, or a single file, less what operating systems and Jupyter leave about."""
    if path.is_dir():
        yield _counted(_walk(path, ()), path.name)
    elif path.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise CourseError(f"{path} is not a whole zip file. Download it again.") from None
        with archive:
            yield zip_entries(archive, path.name)
    else:
        yield [_file(path.resolve(), (path.name,))]


def zip_entries(archive: zipfile.ZipFile, name: str) -> list[Entry]:
    entries = (
        _member(archive, info) for info in archive.infolist() if not info.orig_filename.endswith(("/", "\\"))
    )
    return _counted((entry for entry in entries if not any(map(LITTER.fullmatch, entry.parts))), name)


def safe_name(part: str) -> str:
    """A name that every file system takes."""
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", part)).rstrip(". ") or "_"
    # The end is kept, because it holds the extension.
    name = name.encode()[-200:].decode(errors="ignore")
    return f"_{name}" if DEVICE_NAME.match(name) else name


def _counted(entries: Iterator[Entry], name: str) -> list[Entry]:
    listed = []
    for entry in entries:
        listed.append(entry)
        if len(listed) > MAX_ENTRIES:
            raise Unreadable(f"{name} holds more than {MAX_ENTRIES:,} files, which is the limit")
    return listed


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    name = info.orig_filename
    if not info.flag_bits & _UTF8_NAME:  # macOS, for one, writes UTF-8 without saying so
        name = name.encode("cp437").decode("utf-8", "replace")
    parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".")) or ("_",)
    problem = ""
    if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
        problem = "its path leads outside the zip"
    elif stat.S_ISLNK(info.external_attr >> 16):
        problem = "it is a link"
    elif info.flag_bits & _ENCRYPTED:
        problem = "it has a password"
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        problem = "its kind of compression cannot be unpacked within a limit"
    elif len(parts) > MAX_DEPTH:
        problem = f"it is more than {MAX_DEPTH} folders deep"

    def read() -> bytes:
        try:
            with archive.open(info) as member:
                return member.read(info.file_size + 1)  # a bare read() would inflate past a false size
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise Unreadable("the zip is damaged there") from error

    return Entry(parts, info.file_size, read, problem)


def _walk(folder: Path, above: tuple[str, ...]) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        if LITTER.fullmatch(path.name):
            continue
        parts = (*above, path.name)
        try:
            if not stat.S_ISDIR(path.lstat().st_mode):
                yield _file(path, parts)
            elif len(parts) < MAX_DEPTH:
                yield from _walk(path, parts)
            else:
                yield Entry(parts, 0, bytes, f"it is more than {MAX_DEPTH} folders deep")
        except OSError as error:  # one student's closed folder must not stop the class
            yield Entry(parts, 0, bytes, f"it cannot be opened ({error.strerror})")


def _file(path: Path, parts: tuple[str, ...]) -> Entry:
    listed = path.lstat()
    problem = "" if stat.S_ISREG(listed.st_mode) else "it is a link, or not an ordinary file"
    return Entry(parts, listed.st_size, partial(_read_file, path, listed), problem)


def _read_file(path: Path, listed: os.stat_result) -> bytes:
    """In the exchange a student still owns their folder, and could swap a file for a link after the listing."""
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
        if not os.path.samestat(os.fstat(file.fileno()), listed):
            raise Unreadable("it changed while it was being collected")
        return file.read(listed.st_size)
