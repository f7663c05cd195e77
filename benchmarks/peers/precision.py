"""The precision at which PyTorch is faster here."""

from timeit import repeat

import torch


def faster_precision():
    """By a layer's worth of work, as bfloat16 is very slow on chips that lack it."""

    def seconds(precision):
        rows = torch.ones(768, 768, dtype=getattr(torch, precision))
        return min(repeat(lambda: torch.nn.functional.linear(rows[:196], rows), number=1, repeat=9))

    return min(("float32", "bfloat16"), key=seconds)
