"""The default models: SigLIP 2 for pictures and queries, and MiniLM for passages."""

from picsense.tasks.models import siglip
from picsense.tasks.models.interface import Models
from picsense.tasks.models.sentences import sentence_model

MODELS = Models(siglip.PICTURES, siglip.TEXTS, sentence_model, siglip.TEXT_GATE_FILE)
