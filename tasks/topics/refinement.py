"""From term clusters to topics: k-means on all the evidence, started from the clusters and merging as it goes."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from picsense.tasks.smoothing import Smoother
from picsense.tasks.topics.evidence import Rows
from picsense.tasks.vectors import NOISE, Floats, Indices, membership, renumbered

SMOOTHER = Smoother(neighbours=25, weight=1.0)
ROUNDS = 12
MERGES_AT_ONCE = 0.1  # of the topics, between rounds of k-means
DISTINCT = 0.007  # a merge that loses more than this share of the images' spread is not made unasked
ALIKE = 0.6  # the loss counts for a tenth where two centres have this cosine


class Space:
    """A sample of images, known by their products alone, after each has been drawn towards its neighbours."""

    def __init__(self, rows: Rows) -> None:
        products = rows.likeness(rows)
        size, own = len(products), products.diagonal().copy()
        np.fill_diagonal(products, 0)
        neighbours = SMOOTHER.weights(products)
        np.fill_diagonal(products, own)
        mixing = csr_array(eye_array(size, dtype=np.float32) + neighbours)
        products = mixing @ np.ascontiguousarray((mixing @ products).T)
        scale = np.maximum(products.diagonal(), 1e-9) ** -0.5
        products *= scale
        products *= scale[:, None]
        self.products: Floats = products
        self.mixing = csr_array(mixing.multiply(scale[:, None]))

    def centres(self, labels: Indices) -> csr_array:
        """(topics, images): the weights of the images whose sum is each topic's centre, of length one."""
        members = membership(labels)
        lengths = np.sqrt(np.maximum(members.multiply(members @ self.products).sum(axis=1), 1e-9))
        return csr_array(members.multiply(1 / lengths[:, None]))

    def cosines(self, labels: Indices) -> Floats:
        """(images, topics)."""
        members = membership(labels)
        dots = members @ self.products
        return dots.T / np.sqrt(np.maximum(members.multiply(dots).sum(axis=1), 1e-9))

    def settled(self, labels: Indices) -> Indices:
        for _ in range(ROUNDS):
            before, labels = labels, self.cosines(labels).argmax(axis=1)
            if (before != labels).mean() < 0.002:
                break
        return renumbered(labels)

    def filled(self, labels: Indices, count: int) -> Indices:
        """Start further topics, each around the image that the others explain worst."""
        if labels.max() + 1 >= count:
            return labels
        labels = labels.copy()
        explained = self.cosines(labels).max(axis=1) if labels.max() > NOISE else np.zeros(len(labels))
        around = Smoother(min(len(labels) // count, SMOOTHER.neighbours), 1).weights(self.products)
        for label in range(labels.max() + 1, count):
            members = around[[int((around @ (1 - explained)).argmax())]].indices
            labels[members] = label
            sums = self.products[members].sum(axis=0)
            explained = np.maximum(explained, sums / np.sqrt(max(sums[members].sum(), 1e-9)))
        return renumbered(labels)

    def merged(self, labels: Indices, count: int | None, size: int) -> Indices:
        """Merge the pairs that lose the least likeness to their centres, down to `count` or to distinct topics.

        Without a count, a loss is measured against `size` images.
        """
        while (topics := labels.max() + 1) > (count or 1):
            members = membership(labels)
            dots = members @ (members @ self.products).T
            squares = dots.diagonal()
            lengths = np.sqrt(np.maximum(squares, 0))
            losses = np.add.outer(lengths, lengths) - np.sqrt(
                np.maximum(np.add.outer(squares, squares) + 2 * dots, 0)
            )
            if not count:
                losses[dots > ALIKE * np.outer(lengths, lengths)] *= 0.1
            np.fill_diagonal(losses, np.inf)
            limit = np.inf if count else DISTINCT * size
            if losses.min() > limit:
                break
            joined = np.arange(topics)
            for _ in range(max(1, min(int(MERGES_AT_ONCE * topics), topics - (count or 1)))):
                one, other = divmod(int(losses.argmin()), topics)
                if losses[one, other] <= limit and one != other:
                    joined[other] = one
                    losses[[one, other]] = losses[:, [one, other]] = np.inf
            labels = self.settled(renumbered(joined[labels]))
        return labels
