"""Which labels are wrong.

A picture's true class is a softmax of the evidence, and its label is that class, but for a share drawn by chance.
The evidence's weights and that share are fitted to the labels by maximum likelihood, so that a dataset whose
class names mean nothing, or whose classes do not show, finds its own scale (Bootkrajang and Kabán's robust
logistic regression). A label's score is the chance that it is not the true class.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from picsense.tasks.audit.evidence import SIZES, Evidence, EvidenceParameters, by_class, pieces
from picsense.tasks.vectors import NOISE, Floats, Indices, Mask, spread


@dataclass(frozen=True)
class LabelNoise:
    evidence: EvidenceParameters = field(default_factory=EvidenceParameters)
    usual_noise: float = 0.05
    most_noise: float = 0.45
    prior_weight: float = 40
    """The usual noise counts as much as this many labels."""
    rounds: int = 2
    doubt: float = 0.1
    """A label that reaches this score is not learnt from in the next round: like slips vouch for each other."""
    examples: int = 16_000
    """Of a larger dataset, a sample is learnt from: this many, and at least `least_examples` of each class."""
    least_examples: int = 50
    largest_weight: float = 10
    fitted_cells: int = 500_000
    """Pictures × classes, of the sample to which the weights are fitted."""

    def judge(
        self, embeddings: NDArray[Any], labels: Indices, trusted: Mask, names: Floats | None = None
    ) -> tuple[Floats, Indices]:
        """Each label's chance of being wrong, and the likeliest other class.

        Args:
            embeddings: (pictures, width).
            labels: From 0; there are two classes or more, each with a few trusted pictures.
            trusted: The pictures to learn from. The others are only judged.
            names: (classes, width): the embeddings of the classes' names.
        """
        examples = self._examples(labels, trusted)
        learnt = examples.copy()
        for _ in range(self.rounds - 1):
            scores, _ = self._judge(embeddings, labels, trusted, learnt, names, np.flatnonzero(examples))
            learnt[examples] = scores < self.doubt
            # A class that is doubted for the most part would otherwise lose its every example.
            learnt |= examples & (2 * np.bincount(labels, learnt) <= np.bincount(labels, examples))[labels]
        return self._judge(embeddings, labels, trusted, learnt, names, np.arange(len(labels)))

    def _examples(self, labels: Indices, trusted: Mask) -> Mask:
        examples, known = np.zeros(len(labels), bool), np.flatnonzero(trusted)
        for members in by_class(labels[known]):
            count = max(self.examples * len(members) // len(known), self.least_examples)
            examples[known[members[spread(len(members), count)]]] = True
        return examples

    def _judge(
        self,
        embeddings: NDArray[Any],
        labels: Indices,
        trusted: Mask,
        learnt: Mask,
        names: Floats | None,
        judged: Indices,
    ) -> tuple[Floats, Indices]:
        sizes = np.bincount(labels[trusted])
        evidence = Evidence(embeddings, np.where(learnt, labels, NOISE), len(sizes), names, self.evidence)
        draws = np.sqrt(sizes) / np.sqrt(sizes).sum()  # a slip lands in a large class more often
        known = np.flatnonzero(trusted)
        sample = known[spread(len(known), max(self.fitted_cells // len(sizes), len(sizes)))]
        weights, noise = self._fit(evidence.of(sample), labels[sample], draws)
        scores, suggested = [], []
        for rows in pieces(judged):
            logits, given = np.tensordot(weights, evidence.of(rows), 1), (np.arange(len(rows)), labels[rows])
            right, astray = _likelihoods(softmax(logits, axis=1)[given], noise, draws[labels[rows]])
            logits[given] = -np.inf
            scores.append(astray / (right + astray))
            suggested.append(logits.argmax(axis=1))
        return np.concatenate(scores), np.concatenate(suggested)

    def _fit(self, evidence: Floats, labels: Indices, draws: Floats) -> tuple[Floats, float]:
        scales = np.maximum(evidence.std(axis=(1, 2)), 1e-3)
        scales[SIZES] = self.largest_weight  # as a prior, sizes count once at most
        evidence, given = evidence / scales[:, None, None], (np.arange(len(labels)), labels)
        own, strays = evidence[:, *given], self.prior_weight * self.usual_noise

        def loss(point: Floats) -> tuple[float, Floats]:
            noise, chances = expit(point[0]), softmax(np.tensordot(point[1:], evidence, 1), axis=1)
            right, astray = _likelihoods(chances[given], noise, draws[labels])
            total = right + astray
            prior = strays * np.log(noise) + (self.prior_weight - strays) * np.log1p(-noise)
            drawn = noise * draws[labels] / total
            by_noise = (drawn - noise).sum() + strays - self.prior_weight * noise
            slopes = 1 - drawn
            by_weight = (own - np.vecdot(evidence, chances)) @ slopes
            return -np.log(total).sum() - prior, -np.append(by_noise, by_weight)

        start = np.append(logit(self.usual_noise), np.full(len(scales), 0.5))
        bounds = [(None, logit(self.most_noise)), *[(0, self.largest_weight)] * len(scales)]
        best = minimize(loss, start, jac=True, bounds=bounds).x
        return (best[1:] / scales).astype(np.float32), float(expit(best[0]))


def _likelihoods(chances: Floats, noise: float, draws: Floats) -> tuple[Floats, Floats]:
    """Of each label being right, and of its being wrong."""
    return (1 - noise + noise * draws) * chances, noise * draws * (1 - chances)
