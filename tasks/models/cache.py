"""Downloads a model and converts it, once. After that, nothing here touches the network."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from picsense.storage.errors import PicsenseError
from picsense.tasks.models.catalogue import ModelId

ENCODER_FILE = "encoder.onnx"
CHECKPOINT_FILES = ("config.json", "model.safetensors")
GRAPH_VERSION = 2  # raise it when architectures.py or graph.py writes a different graph
PROBE_SECONDS = 10


def model_folder(model: ModelId, extras: Sequence[str] = ()) -> Path:
    """The folder that holds the model's ENCODER_FILE and the `extras` of its repository."""
    root = Path(os.environ.get("PICSENSE_MODELS") or user_cache_path("picsense") / "models")
    folder = root / f"{str(model).replace('/', '--')}--v{GRAPH_VERSION}"
    if folder.is_dir():
        return folder
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _install(model, extras, folder)
    except OSError as error:
        raise PicsenseError(
            f"Cannot store the model {model.repository} in {root} ({error.strerror}): "
            "set PICSENSE_MODELS to another folder, or use --features paper, which needs no model."
        ) from error
    return folder


def _install(model: ModelId, extras: Sequence[str], folder: Path) -> None:
    """The folder appears by one rename, so it is whole or absent."""
    from picsense.tasks.models.architectures import build_encoder

    config, weights, *others = _download(model, [*CHECKPOINT_FILES, *extras])
    with TemporaryDirectory(dir=folder.parent) as scratch:
        built = Path(scratch, folder.name)
        built.mkdir()
        (built / ENCODER_FILE).write_bytes(build_encoder(model, config, weights))
        for file in others:
            shutil.copyfile(file, built / file.name)
        built.rename(folder)


def _download(model: ModelId, names: Sequence[str]) -> list[Path]:
    from huggingface_hub import (
        constants,
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )
    from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]

    constants.HF_HUB_DISABLE_TELEMETRY = (
        True  # its variable is read on import, which the caller may have done
    )

    def fetch(name: str) -> Path:
        if not try_to_load_from_cache(model.repository, name, revision=model.revision):
            # A download retries for half a minute or more; this one request fails at once.
            url = hf_hub_url(model.repository, name, revision=model.revision)
            get_hf_file_metadata(url, timeout=PROBE_SECONDS)
        return Path(hf_hub_download(model.repository, name, revision=model.revision))

    try:
        return [fetch(name) for name in names]
    except (OSError, HTTPError) as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise PicsenseError(
            f"Cannot download the model {model.repository} from Hugging Face ({cause}): "
            "check the connection, or use --features paper, which needs no model."
        ) from error
