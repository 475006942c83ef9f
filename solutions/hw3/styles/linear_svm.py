"""Hyperplanes, the soft margin and subgradient descent."""

import math

import numpy as np

from autograder.checks import style

from ..reference import hinge_loss, svm_subgradient


@style("linear_predict")
def labels_in_a_list(w: np.ndarray, b: float, X: np.ndarray) -> list:
    return [1 if sum(w * row) + b >= 0 else -1 for row in X]


@style("linear_predict")
def labels_as_a_float_column(w: np.ndarray, b: float, X: np.ndarray) -> np.ndarray:
    labels = np.sign(X @ w.reshape(-1, 1) + b)
    labels[labels == 0] = 1
    return labels


@style("margin_width")
def width_in_plain_python(w: np.ndarray) -> float:
    return 2 / math.hypot(*w)


@style("margin_width")
def width_between_two_points(w: np.ndarray) -> float:
    step = w / (w @ w)
    return np.sqrt(np.sum((step - -step) ** 2))


@style("weight_norm_by_hand")
def norm_as_a_fraction() -> str:
    return "2/5"


@style("hinge_loss")
def hinge_in_a_loop(scores: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for score, label in zip(scores, y, strict=True):
        if label * score < 1:
            total += 1 - label * score
    print("total loss", total)
    return total / len(y)


@style("hinge_loss")
def hinge_by_clipping(scores: np.ndarray, y: np.ndarray) -> float:
    return (1 - y * scores).clip(min=0).mean()


@style("slacks")
def slacks_row_by_row(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> list:
    return [max(0, 1 - label * (row @ w + b)) for row, label in zip(X, y, strict=True)]


@style("slacks")
def slacks_from_hinge_loss(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    scores = X @ w + b
    return np.array([hinge_loss(scores[i : i + 1], y[i : i + 1]) for i in range(len(y))])


@style("svm_objective")
def objective_from_hinge_loss(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray, C: float) -> float:
    return 0.5 * np.linalg.norm(w) ** 2 + C * len(y) * hinge_loss(X @ w + b, y)


@style("svm_objective")
def objective_in_a_loop(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray, C: float) -> float:
    total = sum(weight**2 for weight in w) / 2
    for row, label in zip(X, y, strict=True):
        total += C * max(0, 1 - label * (np.dot(w, row) + b))
    return total


@style("outlier_effect")
def letter_in_brackets() -> str:
    return "(c)"


@style("find_support_vectors")
def supports_in_a_list(scores: np.ndarray, y: np.ndarray, tol: float) -> list:
    return [i for i in range(len(y)) if y[i] * scores[i] - 1 <= tol]


@style("find_support_vectors")
def supports_worst_first(scores: np.ndarray, y: np.ndarray, tol: float) -> np.ndarray:
    order = np.argsort(y * scores)
    return order[: np.sum(y * scores <= 1 + tol)]


@style("find_support_vectors")
def supports_as_a_column(scores: np.ndarray, y: np.ndarray, tol: float) -> np.ndarray:
    return np.argwhere(~(y * scores > 1 + tol))


@style("support_vector_claims")
def letters_run_together() -> str:
    return "ecb"


@style("svm_subgradient")
def subgradient_in_a_loop(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray, C: float) -> tuple:
    grad_w, grad_b = w.copy(), 0.0
    for row, label in zip(X, y, strict=True):
        if label * (row @ w + b) < 1:
            grad_w -= C * label * row
            grad_b -= C * label
    return grad_w, grad_b


@style("svm_subgradient")
def subgradient_by_mask(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray, C: float) -> list:
    active = y * (X @ w + b) < 1
    return [w - C * (X[active] * y[active, None]).sum(axis=0), -C * y[active].sum()]


@style("train_linear_svm")
def descent_in_place(X: np.ndarray, y: np.ndarray, C: float, step_size: float, n_steps: int) -> tuple:
    w, b = np.zeros(len(X[0])), 0.0
    for step in range(n_steps):
        grad_w, grad_b = svm_subgradient(w, b, X, y, C)
        w -= step_size * np.array(grad_w) / math.sqrt(step + 1)
        b -= step_size * grad_b / math.sqrt(step + 1)
    return w, b


@style("train_linear_svm")
def descent_with_a_column_of_ones(
    X: np.ndarray, y: np.ndarray, C: float, step_size: float, n_steps: int
) -> tuple:
    signed_rows = y[:, None] * np.column_stack([X, np.ones(len(X))])
    theta = np.zeros(signed_rows.shape[1])
    for rate in step_size * np.arange(1, n_steps + 1) ** -0.5:
        theta -= rate * (np.append(theta[:-1], 0) - C * signed_rows[signed_rows @ theta < 1].sum(axis=0))
    return list(theta[:-1]), theta[-1]
