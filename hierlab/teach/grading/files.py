"""Reading what a student handed in. It is never changed, and a link in it is never followed."""

import hashlib
import os
from pathlib import Path

from hierlab.teach.litter import visible_files
from hierlab.teach.results import Outcome

MOST_BYTES = 256 * 2**20
MOST_FILES = 1000


class Ungradable(Exception):
    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


def _paths(folder: Path) -> list[Path]:
    return [path for path in visible_files(folder) if not path.is_symlink()]


def _too_much(paths: list[Path]) -> bool:
    return len(paths) > MOST_FILES or sum(path.stat().st_size for path in paths) > MOST_BYTES


def fingerprint(folder: Path) -> str:
    """A hash of the names and contents of a folder's files."""
    paths, digest = _paths(folder), hashlib.sha256()
    refused = _too_much(paths)
    for path in paths:
        content = str(path.stat().st_size).encode() if refused else path.read_bytes()
        digest.update(os.fsencode(path.relative_to(folder).as_posix()) + hashlib.sha256(content).digest())
    return digest.hexdigest()


def read_files(folder: Path) -> dict[str, bytes]:
    """The folder's files by name, oldest first."""
    if _too_much(paths := _paths(folder)):
        raise Ungradable(
            Outcome.UNREADABLE, f"It is over the limit of {MOST_BYTES >> 20} MB or {MOST_FILES:,} files."
        )
    paths.sort(key=lambda path: path.stat().st_mtime)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
