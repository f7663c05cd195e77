"""The choice of provider. No GPU is needed, so the answers of onnxruntime-gpu are played."""

import onnxruntime
import pytest

from picsense.tasks.models import devices, runtime
from picsense.tasks.models.devices import CPU, CUDA, best_provider
from picsense.tasks.models.siglip import PICTURES, TEXTS


@pytest.fixture
def extra(tmp_path, monkeypatch):
    """The extra's package seems to be installed."""
    (folder := tmp_path / "onnxruntime_gpu-1.0.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: onnxruntime-gpu\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    best_provider.cache_clear()
    yield
    best_provider.cache_clear()


def test_without_the_extra_the_cpu_is_used_in_silence(capsys):
    assert best_provider.__wrapped__() == CPU
    assert capsys.readouterr().err == ""


def test_an_extra_that_the_cpus_package_overwrote_is_named(extra, capsys):
    assert best_provider() == CPU
    assert "has overwritten onnxruntime-gpu" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_but_does_not_start_is_not_used(extra, monkeypatch, capsys):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    assert best_provider() == CPU
    assert "the GPU cannot be used" in capsys.readouterr().err


def test_a_gpu_gets_the_pictures_in_half_precision(extra, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(devices, "_cuda_failure", lambda: None)
    monkeypatch.setattr(runtime, "cached_folder", lambda name, fill: name)
    assert (PICTURES.provider, TEXTS.provider) == (CUDA, CPU)
    assert "float16" in PICTURES.install()
    assert "int8" in TEXTS.install()
