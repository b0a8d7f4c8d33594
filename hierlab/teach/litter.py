"""Telling a folder's real files from those that nobody meant to put there."""

import re
from pathlib import Path

LITTER = re.compile(
    r"__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|\.ipynb_checkpoints|__pycache__|\.git"
)
"""What operating systems and tools leave about."""


def visible_files(folder: Path) -> list[Path]:
    """All but hidden files, and those in hidden folders or in litter. Some may be links."""
    found = []
    for place, folders, names in folder.walk():
        folders[:] = [name for name in folders if not name.startswith(".") and not LITTER.fullmatch(name)]
        found += [place / name for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.is_file())
