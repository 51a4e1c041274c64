"""TransE's inner loop, compiled. One thread and its own random numbers keep it repeatable."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

_MARGIN = np.float32(1.0)
_FIRST_RATE = 0.1  # it falls in a straight line to 0


@njit(cache=True, fastmath=True, nogil=True)
def descend(
    vectors: NDArray[np.float32], entities: int, triples: NDArray[np.int64], epochs: int
) -> None:
    """Stochastic gradient descent on the margin loss with squared distances, in place."""
    state = 1
    for epoch in range(epochs):
        rate = np.float32(_FIRST_RATE * (1 - epoch / epochs))
        for row in range(len(triples)):
            state = (state * 48271) % 2147483647  # Park and Miller's generator
            head, tail = vectors[triples[row, 0]], vectors[triples[row, 2]]
            move = vectors[entities + triples[row, 1]]
            other = vectors[(state >> 1) % entities]
            false_head, false_tail = (other, tail) if state & 1 else (head, other)
            loss = _MARGIN
            for axis in range(len(move)):
                loss += (head[axis] + move[axis] - tail[axis]) ** 2
                loss -= (false_head[axis] + move[axis] - false_tail[axis]) ** 2
            if loss <= 0:
                continue
            for axis in range(len(move)):
                pull = rate * (head[axis] + move[axis] - tail[axis])
                push = rate * (false_head[axis] + move[axis] - false_tail[axis])
                head[axis] -= pull
                tail[axis] += pull
                false_head[axis] += push
                false_tail[axis] -= push
                move[axis] += (push - pull) / np.float32(10)  # it is updated far more often
            _normalise(head)
            _normalise(tail)
            _normalise(other)


@njit(cache=True, fastmath=True, inline="always")
def _normalise(vector: NDArray[np.float32]) -> None:
    squares = np.float32(1e-12)
    for axis in range(len(vector)):
        squares += vector[axis] * vector[axis]
    scale = np.float32(1) / np.sqrt(squares)
    for axis in range(len(vector)):
        vector[axis] *= scale
