"""Steps that the mistakes of several topics share."""

import numpy as np

from ..reference import _accuracy, standardize


def _validation_rates(X: np.ndarray, y: np.ndarray, k: int, folds: list, metric: str = "euclidean") -> list:
    rates = []
    for train, val in folds:
        A, B = map(np.asarray, standardize(X[train], X[val]))
        rates.append(_accuracy(A, y[train], B, y[val], k, metric))
    return rates


def _training_rates(X: np.ndarray, y: np.ndarray, k: int, folds: list) -> list:
    rates = []
    for train, _ in folds:
        A, _ = map(np.asarray, standardize(X[train], X[train]))
        rates.append(_accuracy(A, y[train], A, y[train], k))
    return rates


def _unscaled_mean(X: np.ndarray, y: np.ndarray, k: int, folds: list, metric: str = "euclidean") -> float:
    return float(np.mean([_accuracy(X[train], y[train], X[val], y[val], k, metric) for train, val in folds]))


def _own_scale(X: np.ndarray) -> np.ndarray:
    return np.asarray(standardize(X, X)[0])


def _blocks(n: int, n_folds: int) -> list:
    return [(np.setdiff1d(np.arange(n), val), val) for val in np.array_split(np.arange(n), n_folds)]


def _safe_std(X: np.ndarray) -> np.ndarray:
    return np.where(X.std(axis=0) == 0, 1, X.std(axis=0))
