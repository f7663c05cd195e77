"""An export's folder. It appears whole, by one rename, and replaces nothing but an untouched earlier export."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from picsense.storage.errors import PicsenseError, UsageError
from picsense.storage.layout import EXPORT_MARKER


@contextmanager
def destination(out: Path, about: Mapping[str, object]) -> Iterator[Path]:
    """Yield a folder to fill. `about` is read afterwards, and goes into the marker with the list of files."""
    partial, earlier, lock = (
        out.with_name(f".{out.name}.picsense-{part}") for part in ("partial", "earlier", "lock")
    )
    try:
        check_replaceable(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock):
            try:
                _discard(partial, earlier)
                partial.mkdir()
                yield partial
                marker = json.dumps({**about, "files": _stamps(partial)}, ensure_ascii=False, indent=1)
                (partial / EXPORT_MARKER).write_text(marker, "utf-8")
                check_replaceable(out)
                if out.exists():
                    out.rename(earlier)
                partial.rename(out)
            finally:
                _discard(partial, earlier)
                lock.unlink(missing_ok=True)
    except OSError as error:
        raise PicsenseError(
            f"Could not write {out} ({error.strerror}); mend that, or name another folder."
        ) from error


def check_replaceable(out: Path) -> None:
    if Path.cwd().is_relative_to(out):
        raise UsageError("An export takes a folder of its own; name a new one inside this one.")
    written = {}
    with suppress(OSError, ValueError, KeyError, TypeError):
        written = json.loads((out / EXPORT_MARKER).read_bytes())["files"]
    others = [name for name, stamp in _stamps(out).items() if written.get(name) != stamp]
    if out.is_file() or others or (not written and (out / EXPORT_MARKER).exists()):
        which = f", such as {others[0]}" if others else ""
        raise UsageError(f"{out} has files that no export wrote{which}; name a new or empty folder.")


def is_untouched(folder: Path) -> bool:
    """Whether an export lies here, with no file changed or added."""
    with suppress(UsageError):
        check_replaceable(folder)
        return (folder / EXPORT_MARKER).exists()
    return False


def _stamps(folder: Path) -> dict[str, str]:
    """Each file's size and time, which tell whether someone has changed it since."""
    stamps = {}
    for parent, _, names in folder.walk():
        prefix = "".join(f"{part}/" for part in parent.relative_to(folder).parts)
        for name in names:
            status = os.lstat(f"{parent}/{name}")
            stamps[prefix + name] = f"{status.st_size} {status.st_mtime_ns}"
    stamps.pop(EXPORT_MARKER, None)
    return dict(sorted(stamps.items()))


def _discard(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
