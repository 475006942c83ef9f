"""Lifting, kernels, and the score of an RBF SVM."""

import math

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from autograder.checks import style

from ..reference import rbf_kernel


@style("lift")
def lift_as_lists(X: np.ndarray) -> list:
    return [(x, y, x * x + y * y) for x, y in X]


@style("lift")
def lift_as_a_table(X: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(X, columns=["x", "y"])
    return table.assign(z=table.x**2 + table.y**2)


@style("circle_radius")
def radius_as_an_integer() -> int:
    return 3


@style("polynomial_kernel")
def polynomial_pair_by_pair(A: np.ndarray, B: np.ndarray, degree: int, gamma: float, coef0: float) -> list:
    return [[(gamma * np.dot(a, b) + coef0) ** degree for b in B] for a in A]


@style("polynomial_kernel")
def polynomial_by_einsum(A: np.ndarray, B: np.ndarray, degree: int, gamma: float, coef0: float) -> np.ndarray:
    return np.power(np.einsum("id,jd->ij", gamma * A, B) + coef0, degree)


@style("rbf_kernel")
def rbf_by_cdist(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * cdist(A, B) ** 2)


@style("rbf_kernel")
def rbf_by_expansion(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * ((A**2).sum(axis=1)[:, None] - 2 * A @ B.T + (B**2).sum(axis=1)))


@style("rbf_kernel")
def rbf_pair_by_pair(A: np.ndarray, B: np.ndarray, gamma: float) -> list:
    return [[math.exp(-gamma * math.dist(a, b) ** 2) for b in B] for a in A]


@style("kernel_claims")
def letters_with_commas() -> str:
    return "D, A"


@style("svm_decision")
def decision_vote_by_vote(
    X: np.ndarray, support_vectors: np.ndarray, dual_coef: np.ndarray, intercept: float, gamma: float
) -> np.ndarray:
    scores = np.full(len(X), intercept)
    for vector, coefficient in zip(support_vectors, dual_coef, strict=True):
        scores += coefficient * np.exp(-gamma * np.linalg.norm(X - vector, axis=1) ** 2)
    return scores


@style("svm_decision")
def decision_as_a_column(
    X: np.ndarray, support_vectors: np.ndarray, dual_coef: np.ndarray, intercept: float, gamma: float
) -> np.ndarray:
    return (dual_coef[None, :] @ np.asarray(rbf_kernel(support_vectors, X, gamma))).T + intercept
