"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from rfasym.core.errors import InputError, quoted

PathLike: TypeAlias = str | os.PathLike[str]

_MOST_LINKS = 40


def _unwritable(path: PathLike, cause: object) -> InputError:
    return InputError(f"can't write {quoted(path, 200)}: {cause}; choose another path")


def _descriptor(path: PathLike) -> int | None:
    """The open file that a path such as /dev/stdout or /dev/fd/3 stands for."""
    link, descriptors = Path(path), os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if link.name.isdecimal() and os.path.realpath(link.parent) == descriptors:
            return int(link.name)
        if not os.path.islink(link):
            break
        link = link.parent / link.readlink()
    return None


def _obstacle(path: PathLike) -> str | None:
    if (descriptor := _descriptor(path)) is not None:
        os.stat(path)  # Is it open at all, and then, for writing?
        os.write(descriptor, b"")
        return None
    folder = Path(os.path.realpath(path)).parent
    if not os.path.isdir(folder):
        return "its folder does not exist"
    try:
        old = os.stat(Path(path))
    except FileNotFoundError:
        pass
    else:
        if stat.S_ISDIR(old.st_mode):
            return "it is a folder"
        if not os.access(Path(path), os.W_OK):
            return "permission denied"
        if not stat.S_ISREG(old.st_mode):
            return None
        around = folder.stat()
        if around.st_mode & stat.S_ISVTX and os.geteuid() not in (0, old.st_uid, around.st_uid):
            return "in this folder only its owner may replace it"
    if not os.access(folder, os.W_OK):
        return "its folder is read-only"
    import tempfile

    tempfile.TemporaryFile(dir=folder).close()  # Permissions do not tell of every refusal.
    return None


def check_writable(path: PathLike) -> None:
    """Refuse a hopeless destination before the work that would fill it."""
    try:
        obstacle = _obstacle(path)
    except OSError as error:
        obstacle = error.strerror
    if obstacle:
        raise _unwritable(path, obstacle)


@contextmanager
def _drafted(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".rfasym-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once it is complete. A stream is written as it is."""
    check_writable(path)
    try:
        if (descriptor := _descriptor(path)) is not None:
            # Opening it anew would empty the file behind it, which the shell may be appending to.
            with open(descriptor, "wb", closefd=False) as file:
                yield file
        elif os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as file:  # A pipe or /dev/null must not be replaced.
                yield file
        else:
            with _drafted(Path(os.path.realpath(path))) as draft:
                yield draft
    except BrokenPipeError:
        raise  # The reader has had enough, which is no fault of the path.
    except OSError as error:
        raise _unwritable(path, error.strerror) from error
