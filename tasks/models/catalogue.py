"""Which pretrained models there are. Light to import, as a collection records and compares these names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelId:
    """Everything that decides a model's vectors. Vectors of two different ids must never be mixed."""

    repository: str
    revision: str
    size: int
    """Pixels a side for pictures; the most tokens read for text."""
    quantised: bool = True

    def __str__(self) -> str:
        return f"{self.repository}@{self.revision[:12]}/{self.size}/{'int8' if self.quantised else 'float32'}"


MAX_TOKENS = 128  # the length that both text models were trained on

DINOV2 = ModelId("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", size=224)
ENGLISH = ModelId(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", MAX_TOKENS
)
MULTILINGUAL = ModelId(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MAX_TOKENS,
)
