"""The files of a folder that are the user's own."""

import os
from pathlib import Path

from picsense.crawler.local.files import File, lies_under
from picsense.crawler.local.reading import Reading
from picsense.storage.layout import EXPORT_MARKER, MARKER
from picsense.storage.records import NOT_READ, Skip

# Of Windows, macOS, Linux, Synology, QNAP, NetApp, Buffalo and Lightroom, in lower case. A dot hides others.
SYSTEM_FOLDERS = frozenset(
    (
        *("$recycle.bin", "recycler", "system volume information", "found.000"),
        *("__macosx", "network trash folder", "temporary items", "lost+found", "__pycache__"),
        *("@eadir", "#recycle", "#snapshot", "@tmp", "@sharebin", "@recycle", "@recently-snapshot"),
        *("@__thumb", "@transcode", "~snapshot", "trashbox", "network recycle bin"),
    )
)
LITTER = frozenset((".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory", "icon\r"))


def is_litter(name: str) -> bool:
    """What a file manager leaves behind, and nobody would miss. A Mac keeps a file's attributes in `._NAME`."""
    return name.lower() in LITTER or name.startswith(("._", "~$"))


def why_hidden(name: str) -> str | None:
    if name.startswith("."):
        return f"{NOT_READ}: hidden"
    if name.lower() in SYSTEM_FOLDERS or name.endswith(".lrdata"):
        return f"{NOT_READ}: a system's folder or bin"
    return None


def walk(root: Path, reading: Reading) -> tuple[list[File], list[Skip]]:
    """The files in order, without hidden ones, collections and exports. No link leads out of the root."""
    files: list[File] = []
    skips: list[Skip] = []
    waiting = [(str(root), "")]
    while waiting:
        location, folder = waiting.pop()
        try:
            with os.scandir(location) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            reading.spare(url := Path(location).as_uri())
            skips.append(Skip(url, f"unreadable: {error.strerror}"))
            continue
        if MARKER in entries or (EXPORT_MARKER in entries and folder):
            if Path(location) != reading.files.folder.resolve():
                skips.append(Skip(Path(location).as_uri(), f"{NOT_READ}: a collection or an export"))
            continue
        inner = []
        for name, entry in sorted(entries.items()):
            if is_litter(name):
                continue
            if reason := why_hidden(name) or _why_not_followed(entry, root, reading):
                skips.append(Skip(Path(entry.path).as_uri(), reason))
            elif entry.is_dir(follow_symlinks=False):
                inner.append((entry.path, f"{folder}{name}/"))
            else:
                files.append(File.on_disk(entry.path, folder + name))
        waiting += reversed(inner)
    return files, skips


def _why_not_followed(entry: os.DirEntry[str], root: Path, reading: Reading) -> str | None:
    if not entry.is_symlink():
        return None
    if not lies_under(path := Path(entry.path), root):
        reading.spare(path.as_uri())
        return "outside the folder: a link; give its target as a source of its own"
    return f"{NOT_READ}: a link to a folder that is read under its own name" if path.is_dir() else None


def visible(members: list[File], pack: File) -> tuple[list[File], list[Skip]]:
    """The same for the files in a zip or tar file."""
    files, skips = [], {}
    for file in members:
        names = file.path.removeprefix(pack.path).split("/")[1:]
        depth = next((depth for depth, name in enumerate(names) if why_hidden(name)), None)
        if is_litter(file.name):
            continue
        if depth is None:
            files.append(file)
        else:
            url = file.url.rsplit("/", len(names) - depth - 1)[0]
            skips[url] = Skip(url, str(why_hidden(names[depth])))
    return files, list(skips.values())
