"""The classifiers behind the plots, for a few dozen points in the plane with labels -1 and +1.

Importing scikit-learn would take longer than a whole handout run. The tests hold these to its results.
"""

from collections.abc import Callable

import numpy as np

Score = Callable[[np.ndarray, np.ndarray], np.ndarray]


def knn_score(points: np.ndarray, labels: np.ndarray, k: int) -> Score:
    """Positive where an equal vote of an odd k says +1. It is continuous, so its outline is smooth."""

    def score(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        # The winner is the class that first gets more than half of the k votes.
        negative, positive = (
            np.partition(_squared_distances(x, y, points[labels == label]), k // 2)[..., k // 2]
            for label in (-1, 1)
        )
        return negative - positive

    return score


def rbf_svm_score(points: np.ndarray, labels: np.ndarray, C: float, gamma: float) -> Score:
    def kernel(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.exp(-gamma * _squared_distances(x, y, points))

    coefficients, intercept = _solve_dual(kernel(*points.T), labels, C)
    return lambda x, y: kernel(x, y) @ coefficients + intercept


def linear_svm(points: np.ndarray, labels: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    coefficients, intercept = _solve_dual(points @ points.T, labels, C)
    return coefficients @ points, intercept


def _squared_distances(x: np.ndarray, y: np.ndarray, points: np.ndarray) -> np.ndarray:
    return (x[..., None] - points[:, 0]) ** 2 + (y[..., None] - points[:, 1]) ** 2


def _solve_dual(gram: np.ndarray, labels: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """Signed dual coefficients and the intercept, by sequential minimal optimization."""
    low, high = np.minimum(0, C * labels), np.maximum(0, C * labels)
    coefficients, residuals = np.zeros(len(labels)), labels.astype(float)
    diagonal = gram.diagonal()
    curvatures = np.maximum(diagonal[:, None] + diagonal - 2 * gram, 1e-12)
    while True:
        up = np.where(coefficients < high - 1e-12, residuals, -np.inf).argmax()
        gaps = np.where(coefficients > low + 1e-12, residuals[up] - residuals, -np.inf)
        if gaps.max() < 1e-3:
            return coefficients, float(residuals[up] - gaps.max() / 2)
        down = (np.maximum(gaps, 0) ** 2 / curvatures[up]).argmax()
        room = min(high[up] - coefficients[up], coefficients[down] - low[down])
        step = min(room, gaps[down] / curvatures[up, down])
        coefficients[up] += step
        coefficients[down] -= step
        residuals -= step * (gram[up] - gram[down])
