"""Lining up two grey pictures that may differ by scale, crop, mirroring and brightness (Lucas and Kanade, 1981).

Places run from -0.5 to 0.5 across a picture. A pose (x scale, x shift, y scale, y shift) takes a place in
the fixed picture to the same spot in the moving one; a negative x scale mirrors.
"""

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.visual.compiled import compiled

Plane = NDArray[np.float32]
Pose = NDArray[np.float64]
Sketches = NDArray[np.uint8]

UNKNOWNS = 6  # the pose, and the gain and offset of the brightness
SETTLED = 0.02  # pixels
LEAST_OVERLAP = 0.4
PROMISING = 0.8  # the correlation of half-size sketches that is worth refining
CERTAIN = 0.985
# As it is and mirrored; then, for a pair that nearly lines up, either one as a crop towards each corner.
STARTS = np.array(
    [(1, 0, 1, 0), (-1, 0, 1, 0)]
    + [(scale, x, scale, y) for scale in (0.85, 1.18) for x in (-0.08, 0.08) for y in (-0.08, 0.08)]
)


def turn_to_fit(fixed: Sketches, moving: Sketches) -> tuple[NDArray[np.intp], Sketches]:
    """For each pair, the quarter turns after which `moving`, or its mirror image, fits best; and it so turned."""
    turned = np.array([np.rot90(moving, turns, axes=(1, 2)) for turns in range(4)])
    centred = fixed - fixed.mean(axis=(1, 2), keepdims=True, dtype=np.float32)
    fits = [np.einsum("pyx,tpyx->tp", side, turned) for side in (centred, centred[..., ::-1])]
    turns = np.maximum(*fits).argmax(axis=0)
    return turns, turned[turns, np.arange(len(turns))]


@compiled
def align_sketches(firsts: Sketches, seconds: Sketches) -> tuple[Pose, NDArray[np.float64]]:
    """For each pair, the best pose and the correlation that it gives."""
    poses, correlations = np.zeros((len(firsts), 4)), np.zeros(len(firsts))
    for number in range(len(firsts)):
        fixed, moving = firsts[number], seconds[number]
        small_fixed, small_moving = _shrunk(fixed, 2), _shrunk(moving, 2)
        for start in range(len(STARTS)):
            if start >= 2 and not PROMISING <= correlations[number] < CERTAIN:
                break
            pose = STARTS[start].copy()
            if align(small_fixed, small_moving, pose, 6) >= PROMISING:
                correlation = align(_shrunk(fixed, 1), _shrunk(moving, 1), pose, 6)
                if correlation > correlations[number]:
                    correlations[number] = correlation
                    for place in range(4):
                        poses[number, place] = pose[place]
    return poses, correlations


@compiled
def align(fixed: Plane, moving: Plane, pose: Pose, rounds: int) -> float:
    """Improve `pose` in place by Gauss-Newton steps, and return the correlation where the pictures overlap."""
    correlation = 0.0
    for _ in range(rounds):
        sums = _products(fixed, moving, pose)
        if sums[5, 5] < LEAST_OVERLAP * fixed.size:
            return 0.0
        correlation, gain = _regression(sums)
        if not correlation > 0:
            return 0.0
        step, movement = _solve(sums), 0.0
        for place in range(4):
            pose[place] += step[place] / gain
            movement = max(movement, abs(step[place] / gain))
        if movement * len(moving) < SETTLED:
            break
    return correlation


@compiled
def _products(fixed: Plane, moving: Plane, pose: Pose) -> NDArray[np.float64]:
    """Over the overlap, the sums of products of: the four slopes by the pose, moving, 1, and fixed."""
    sums, terms = np.zeros((UNKNOWNS + 1, UNKNOWNS + 1)), np.ones(UNKNOWNS + 1)
    height, width = moving.shape
    for row in range(fixed.shape[0]):
        v = (row + 0.5) / fixed.shape[0] - 0.5
        y = (pose[2] * v + pose[3] + 0.5) * height - 0.5
        for column in range(fixed.shape[1]):
            u = (column + 0.5) / fixed.shape[1] - 0.5
            x = (pose[0] * u + pose[1] + 0.5) * width - 0.5
            if -0.25 <= x <= width - 0.75 and -0.25 <= y <= height - 0.75:
                terms[4], across, down = _sample(moving, x, y)
                terms[0], terms[1] = across * width * u, across * width
                terms[2], terms[3] = down * height * v, down * height
                terms[6] = fixed[row, column]
                for first in range(UNKNOWNS + 1):
                    for second in range(first + 1):
                        sums[first, second] += terms[first] * terms[second]
    return sums


@compiled
def _sample(plane: Plane, x: float, y: float) -> tuple[float, float, float]:
    """The bilinear value at a place, and its slopes across and down."""
    left, top = min(int(x), plane.shape[1] - 2), min(int(y), plane.shape[0] - 2)
    x, y = x - left, y - top
    upper_slope = plane[top, left + 1] - plane[top, left]
    lower_slope = plane[top + 1, left + 1] - plane[top + 1, left]
    upper, lower = plane[top, left] + x * upper_slope, plane[top + 1, left] + x * lower_slope
    return upper + y * (lower - upper), upper_slope + y * (lower_slope - upper_slope), lower - upper


@compiled
def _regression(sums: NDArray[np.float64]) -> tuple[float, float]:
    """The correlation of the two pictures, and the ratio of their contrasts."""
    count, moving, fixed = sums[5, 5], sums[5, 4], sums[6, 5]
    moving_spread, fixed_spread = sums[4, 4] - moving**2 / count, sums[6, 6] - fixed**2 / count
    covariance = sums[6, 4] - moving * fixed / count
    return covariance / np.sqrt(moving_spread * fixed_spread), np.sqrt(fixed_spread / moving_spread)


@compiled
def _solve(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """Least squares by elimination on the lower triangle. A direction that the picture leaves open stays put."""
    for pivot in range(UNKNOWNS):
        sums[pivot, pivot] += 1.0
        for row in range(pivot + 1, UNKNOWNS + 1):
            for column in range(pivot + 1, row + 1):
                sums[row, column] -= sums[row, pivot] * sums[column, pivot] / sums[pivot, pivot]
    solution = np.zeros(UNKNOWNS)
    for pivot in range(UNKNOWNS - 1, -1, -1):
        rest = sums[UNKNOWNS, pivot]
        for row in range(pivot + 1, UNKNOWNS):
            rest -= sums[row, pivot] * solution[row]
        solution[pivot] = rest / sums[pivot, pivot]
    return solution


@compiled
def _shrunk(sketch: NDArray[np.uint8], factor: int) -> Plane:
    plane = np.zeros((len(sketch) // factor, len(sketch) // factor), np.float32)
    for y in range(len(sketch)):
        for x in range(len(sketch)):
            plane[y // factor, x // factor] += sketch[y, x] / factor**2
    return plane
