"""Downloads, from a loopback stand-in for the Hub that holds a tiny model."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import numpy as np
import pytest
from safetensors.numpy import save

from picsense.storage.errors import PicsenseError
from picsense.tasks.models.sentences import ENGLISH
from tests.servers import serving

REVISION = "a" * 40
TABLES = {"word": 5, "position": 8, "token_type": 2}
WEIGHTS = {f"embeddings.{name}_embeddings.weight": np.eye(rows, 4) for name, rows in TABLES.items()}
WEIGHTS |= {"embeddings.LayerNorm.weight": np.ones(4), "embeddings.LayerNorm.bias": np.zeros(4)}
WEIGHTS["unused"] = np.zeros(750_000)
FILES = {
    "tokenizer.json": b"{}",
    "model.safetensors": save({name: weight.astype(np.float32) for name, weight in WEIGHTS.items()}),
}
# The Hub's client reads its address when it is imported, so each use is a process.
USE = f"""
import os, sys, numpy
if "--imported" in sys.argv:
    import huggingface_hub.constants
from picsense.storage.errors import PicsenseError
from picsense.tasks.models.cache import Checkpoint
from picsense.tasks.models.sentences import MiniLM
class Tiny(MiniLM):
    width, prepare = 4, staticmethod(numpy.array)
model = Tiny(Checkpoint("tiny/bert", "{REVISION}"), layers=0)
try:
    model.install(lambda done, total: print(done, "of", total, file=sys.stderr))
    vector = model.embed([(0,)])
except PicsenseError as error:
    sys.exit(str(error))
print(vector.argmax(), os.environ["ORT_DISABLE_TELEMETRY"])
"""


def hub(files, requests):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["User-Agent"]))
            content = files.get(self.path.removeprefix(f"/tiny/bert/resolve/{REVISION}/"), b"")
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    return Hub


def use_model(folder, address, *arguments):
    own = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "DO_NOT_TRACK"))}
    own |= {"HF_ENDPOINT": address, "HF_HOME": folder / "hub", "PICSENSE_MODELS": folder / "models"}
    return subprocess.run([sys.executable, "-c", USE, *arguments], env=own, capture_output=True, text=True)


def test_a_model_is_downloaded_once_and_nothing_else_is_sent(tmp_path):
    requests = []
    with serving(hub(FILES, requests)) as address:
        first = use_model(tmp_path, address, "--imported")
        assert first.stdout == "0 1\n"
        said = first.stderr.splitlines()
        assert (said[0], said[-1]) == ("Downloading the model tiny/bert, once: 3 MB.", "3 of 3")
        assert {path.rpartition("/")[2] for path, _ in requests} == set(FILES)
        told = {part.split("/")[0] for _, agent in requests for part in agent.split("; ")}
        assert told == {"unknown", "hf_hub", "python"}

        requests.clear()
        assert use_model(tmp_path, address).stdout == "0 1\n"
        assert requests == []


def assert_one_line_naming_the_mend(failed, folder):
    assert failed.returncode == 1
    (line,) = failed.stderr.splitlines()
    assert "tiny/bert" in line and "--features paper" in line
    assert not [path for path in (folder / "models").iterdir() if path.is_dir()]


def test_a_hub_that_is_down_gives_one_line(tmp_path):
    class HangsUp(BaseHTTPRequestHandler):
        def handle(self):
            """Close the connection with no answer."""

    with serving(HangsUp) as address:
        assert_one_line_naming_the_mend(use_model(tmp_path, address), tmp_path)


def test_a_hub_without_the_model_gives_one_line(tmp_path):
    with serving(hub({}, [])) as address:
        assert_one_line_naming_the_mend(use_model(tmp_path, address), tmp_path)


def test_a_folder_that_cannot_hold_models_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PICSENSE_MODELS", str(tmp_path / "file" / "models"))
    with pytest.raises(PicsenseError, match=r"PICSENSE_MODELS.*--features paper"):
        ENGLISH.install()
