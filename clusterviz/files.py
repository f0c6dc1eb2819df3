"""Reading and writing the user's files, with errors in the user's words."""

import os
import secrets
from pathlib import Path
from typing import BinaryIO

from clusterviz.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(source: PathLike | BinaryIO) -> bytes:
    """All of a file, given its path or a binary file object, whose position is left as it was."""
    if isinstance(source, str | os.PathLike):
        try:
            return Path(source).expanduser().read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    if not source.seekable():
        return source.read()
    position = source.tell()
    source.seek(0)
    content = source.read()
    source.seek(position)
    return content


def check_target(path: PathLike, *inputs: PathLike | None) -> Path:
    """Refuse a path that cannot be written, or that is one of the `inputs`."""
    target = Path(path).expanduser()
    if target.is_dir() or not target.parent.is_dir():
        cause = "it is a folder" if target.is_dir() else "its folder does not exist"
        raise InputError(f"Cannot write {path}: {cause}. Choose another path.")
    if target.exists() and any(i and os.path.exists(i) and target.samefile(i) for i in inputs):
        raise InputError(f"{path} is the input, and writing there would lose it. Choose another name.")
    return target


def write_whole(path: PathLike, content: bytes, *inputs: PathLike | None) -> None:
    """Write a file whole or not at all, and never over one of the `inputs`."""
    target = check_target(path, *inputs).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(content)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
    finally:
        if draft.exists():
            draft.unlink()
