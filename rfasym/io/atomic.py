"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from rfasym.core.errors import InputError, quoted

PathLike: TypeAlias = str | os.PathLike[str]


def _unwritable(path: PathLike, cause: object) -> InputError:
    return InputError(f"can't write {quoted(path, 200)}: {cause}; choose another path")


def check_writable(path: PathLike) -> None:
    """Refuse a hopeless destination before the work that would fill it."""
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise _unwritable(path, "it is a folder")
    if not os.path.isdir(target.parent):
        raise _unwritable(path, "its folder does not exist")
    if not os.access(target if os.path.exists(target) else target.parent, os.W_OK):
        raise _unwritable(path, "permission denied")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once it is complete."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".rfasym-{os.urandom(6).hex()}.tmp")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:  # A pipe or /dev/null must not be replaced.
                yield device
            return
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error
    finally:
        if os.path.exists(draft):
            draft.unlink()
