"""Downloads a checkpoint and converts it, once. After that, nothing here touches the network."""

import io
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from picsense.storage.errors import PicsenseError, TransientError
from picsense.tasks.models.interface import Report

WEIGHTS_FILE = "model.safetensors"
PROBE_SECONDS = 10
MEGABYTE = 10**6


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder among the models, filled on first use. It appears by one rename, so it is whole or absent."""
    root = Path(os.environ.get("PICSENSE_MODELS") or user_cache_path("picsense") / "models")
    if (folder := root / name.replace("/", "--")).is_dir():
        return folder
    from filelock import FileLock

    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=root) as scratch:
            if not folder.is_dir():
                (built := Path(scratch, folder.name)).mkdir()
                fill(built)
                built.rename(folder)
    except OSError as error:
        raise PicsenseError(
            f"Cannot store the model {name} in {root} ({error.strerror}): "
            "set PICSENSE_MODELS to another folder, or use --features paper, which needs no model."
        ) from error
    return folder


@dataclass(frozen=True)
class Checkpoint:
    """Published weights on the Hugging Face Hub."""

    repository: str
    commit: str

    def fetch(self, name: str = WEIGHTS_FILE, report: Report | None = None) -> Path:
        """One of its files. With no `report`, the Hub's client shows its own progress bar."""
        import huggingface_hub as hub
        from huggingface_hub import constants
        from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]

        # Its variable is read on import, which the caller may have done.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        if isinstance(cached := hub.try_to_load_from_cache(self.repository, name, revision=self.commit), str):
            return Path(cached)
        try:
            # A download retries for half a minute or more; this one request fails at once.
            url = hub.hf_hub_url(self.repository, name, revision=self.commit)
            size = hub.get_hf_file_metadata(url, timeout=PROBE_SECONDS).size or 0
            if name == WEIGHTS_FILE:
                print(f"Downloading the model {self.repository}, once: {_in_words(size)}.", file=sys.stderr)
            bar = _bar_for(report) if report else None
            return Path(hub.hf_hub_download(self.repository, name, revision=self.commit, tqdm_class=bar))
        except (OSError, HTTPError) as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise TransientError(
                f"Cannot download the model {self.repository} from Hugging Face ({cause}): "
                "check the connection, or use --features paper, which needs no model."
            ) from error


def _in_words(size: int) -> str:
    megabytes = size / MEGABYTE
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes:.0f} MB"


def _bar_for(report: Report) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            report(int(self.n // MEGABYTE), int((self.total or 0) // MEGABYTE) or None)

    return Bar
