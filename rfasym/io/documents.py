"""The envelope of every stored JSON file: a format name and a version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rfasym.core.errors import InputError, quoted
from rfasym.io.atomic import PathLike

MAX_BYTES = 4 * 2**30


def as_document(kind: str, version: int, content: dict[str, Any]) -> str:
    document = {"format": f"rfasym-{kind}", "version": version, **content}
    return json.dumps(document, allow_nan=False) + "\n"


@contextmanager
def opened(path: PathLike, kind: str, newest: int) -> Iterator[dict[str, Any]]:
    """The parsed file. A fault in its content, here or in the caller's block, names the file."""
    name = quoted(path, 200)
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{name} is larger than 4 GiB; store smaller results")
        document = json.loads(Path(path).read_text(encoding="utf-8-sig"))
        if document["format"] != f"rfasym-{kind}":
            raise ValueError(f"its format is {quoted(document['format'])}")
        if document["version"] > newest:
            raise InputError(f"{name} has format version {document['version']}; upgrade rfasym")
        yield document
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"can't read {name}: {error.strerror}; check the path") from error
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise InputError(
            f"{name} is not a whole rfasym {kind} in JSON ({error}); give a .json that rfasym wrote"
        ) from error
