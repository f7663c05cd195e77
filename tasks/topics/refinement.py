"""From term clusters to topics: k-means on all the evidence, started from the clusters and merging as it goes."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from picsense.tasks.smoothing import Smoother
from picsense.tasks.topics.evidence import Rows
from picsense.tasks.vectors import NOISE, TINY, Floats, Indices, membership, renumbered, unit_rows

SMOOTHER = Smoother(neighbours=25, weight=1.0)
ROUNDS = 12
MERGES_AT_ONCE = 0.1  # of the topics, between rounds of k-means
ALIKE = 0.6  # two topics whose centres have this cosine are one
DISTINCT = 0.007  # nor are they two if merging loses less than this much likeness for each image there is,
ENOUGH_IMAGES = 600  # up to so many: a large collection has more topics, and no vaguer ones
RELATED = 0.2  # the cosine of their words and pages, without which a merged topic would have no name
LEAST_IMAGES = 5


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
        self.words = rows.sparse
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
        limit = np.inf if count else DISTINCT * min(size, ENOUGH_IMAGES)
        while (topics := int(labels.max()) + 1) > (count or 1):
            losses = self._losses(membership(labels), is_free=not count)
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

    def _losses(self, members: csr_array, is_free: bool) -> Floats:
        """(topics, topics). Where their number is free, alike topics must merge, and unrelated ones may not."""
        dots = members @ (members @ self.products).T
        squares = np.maximum(dots.diagonal(), TINY)
        lengths = np.sqrt(squares)
        losses = np.add.outer(lengths, lengths) - np.sqrt(
            np.maximum(np.add.outer(squares, squares) + 2 * dots, 0)
        )
        if is_free:
            cosines, words = dots / np.outer(lengths, lengths), unit_rows(members @ self.words)
            losses = np.where(cosines > ALIKE, -cosines, losses)
            is_large = members.sum(axis=1) >= LEAST_IMAGES
            losses[((words @ words.T).toarray() < RELATED) & np.outer(is_large, is_large)] = np.inf
        np.fill_diagonal(losses, np.inf)
        return losses
