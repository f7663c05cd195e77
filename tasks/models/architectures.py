"""The two networks, layer by layer, with the weight names of their published checkpoints."""

import json
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors.numpy import load_file

from picsense.tasks.models.catalogue import ModelId
from picsense.tasks.models.graph import Graph

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255
CHANNELS_FIRST = [0, 3, 1, 2]
CHANNELS_LAST = [0, 2, 3, 1]


def build_encoder(model: ModelId, config_file: Path, weights_file: Path) -> bytes:
    """The ONNX form of a checkpoint: one input in, one vector out."""
    config = json.loads(config_file.read_bytes())
    graph = Graph(load_file(weights_file), config, model.quantised)
    return _dinov2(graph, model.size) if config["model_type"] == "dinov2" else _bert(graph)


def _bert(graph: Graph) -> bytes:
    """Token ids in; the mean of the last layer out, as Sentence-BERT pools."""
    weights = graph.weights
    places = weights["embeddings.position_embeddings.weight"]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    used_places = graph.add("Slice", places, np.array([0]), graph.add("Shape", "input", start=1))
    words = graph.lookup("input", weights["embeddings.word_embeddings.weight"])
    x = graph.norm(graph.add("Add", words, used_places), "embeddings.LayerNorm")
    for number in range(graph.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        attended = graph.attention(x, x, f"{layer}.attention.self")
        x = graph.add("Add", x, graph.linear(attended, f"{layer}.attention.output.dense"))
        x = graph.norm(x, f"{layer}.attention.output.LayerNorm")
        x = graph.add("Add", x, graph.feed_forward(x, f"{layer}.intermediate.dense", f"{layer}.output.dense"))
        x = graph.norm(x, f"{layer}.output.LayerNorm")
    return graph.serialise(TensorProto.INT64, [1, "tokens"], graph.add("ReduceMean", x, np.array([1])))


def _dinov2(graph: Graph, side: int) -> bytes:
    """RGB bytes in; the class token out."""
    weights, layers = graph.weights, graph.config["num_hidden_layers"]
    graph.exact_layers = ("encoder.layer.0.mlp",)  # its outlying values cause over half of int8's error
    x = _patch_tokens(graph, side)
    for number in range(layers):
        layer = f"encoder.layer.{number}"
        asking = context = graph.norm(x, f"{layer}.norm1")
        if number == layers - 1:  # nothing reads the patches after this
            x, asking = (graph.add("Gather", tokens, np.array([0]), axis=1) for tokens in (x, context))
        first_gain, second_gain = (weights[f"{layer}.layer_scale{n}.lambda1"] for n in (1, 2))
        attended = graph.attention(asking, context, f"{layer}.attention.attention")
        x = graph.add("Add", x, graph.linear(attended, f"{layer}.attention.output.dense", first_gain))
        normed = graph.norm(x, f"{layer}.norm2")
        x = graph.add(
            "Add", x, graph.feed_forward(normed, f"{layer}.mlp.fc1", f"{layer}.mlp.fc2", second_gain)
        )
    return graph.serialise(TensorProto.UINT8, [1, side, side, 3], graph.norm(x, "layernorm"))


def _patch_tokens(graph: Graph, side: int) -> str:
    """The class token, then the patches, each with its place added."""
    weights, patch, width = graph.weights, graph.config["patch_size"], graph.config["hidden_size"]
    pixels = graph.add("Cast", "input", to=TensorProto.FLOAT)
    pixels = graph.add("Sub", pixels, np.tile(IMAGENET_MEAN, (side, side, 1)))
    projection = "embeddings.patch_embeddings.projection"
    kernel = weights[f"{projection}.weight"] / IMAGENET_DEVIATION[:, None, None]
    planes = graph.add("Transpose", pixels, perm=CHANNELS_FIRST)
    patches = graph.add("Conv", planes, kernel, weights[f"{projection}.bias"], strides=[patch, patch])

    places, trained = weights["embeddings.position_embeddings"], graph.config["image_size"] // patch
    grid = places[:, 1:].reshape(1, trained, trained, width).transpose(CHANNELS_FIRST)
    wanted = np.array([1, width, side // patch, side // patch])
    patches = graph.add("Add", patches, graph.add("Resize", grid, "", "", wanted, mode="cubic"))
    tokens = graph.add(
        "Reshape", graph.add("Transpose", patches, perm=CHANNELS_LAST), np.array([1, -1, width])
    )
    return graph.add("Concat", weights["embeddings.cls_token"] + places[:, :1], tokens, axis=1)
