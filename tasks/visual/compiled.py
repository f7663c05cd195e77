"""How pixel loops are compiled: once per machine, and free of the GIL so that threads use every core."""

from collections.abc import Callable

from numba import njit


def compiled[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    return njit(cache=True, nogil=True, error_model="numpy")(function)
