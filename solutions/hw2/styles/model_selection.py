"""Scaling, cross-validation, and choosing k and the metric."""

import math
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from autograder.checks import style

from ..reference import choose_k, cross_val_accuracy, error_curves, standardize
from .steps import _scaled_knn, _vote_by_hand


def _grid_search(X: np.ndarray, y: np.ndarray, ks: list, folds: list) -> GridSearchCV:
    # GridSearchCV keeps the first of the best, so the largest k goes first.
    return GridSearchCV(_scaled_knn(), {"knn__n_neighbors": sorted(ks, reverse=True)}, cv=folds).fit(X, y)


@style("standardize")
def column_by_column(X_train: np.ndarray, X_other: np.ndarray) -> list:
    scaled = [X_train.copy(), X_other.copy()]
    for j in range(X_train.shape[1]):
        column = list(X_train[:, j])
        mean = sum(column) / len(column)
        std = math.sqrt(sum((value - mean) ** 2 for value in column) / len(column))
        for matrix in scaled:
            matrix[:, j] = (matrix[:, j] - mean) / (std or 1)
    return scaled


@style("standardize")
def small_deviations_count_as_zero(X_train: np.ndarray, X_other: np.ndarray) -> tuple:
    mean, std = X_train.mean(axis=0, keepdims=True), X_train.std(axis=0, keepdims=True)
    std[std < 1e-8] = 1
    print("means:", mean)
    return (X_train - mean) / std, (X_other - mean) / std


@style("standardize")
def with_data_frames(X_train: np.ndarray, X_other: np.ndarray) -> tuple:
    train, other = pd.DataFrame(X_train), pd.DataFrame(X_other)
    std = train.std(ddof=0).replace(0, 1)
    return (train - train.mean()) / std, (other - train.mean()) / std


@style("kfold_indices")
def dealt_like_cards(n: int, n_folds: int) -> list:
    return [([i for i in range(n) if i % n_folds != f], list(range(f, n, n_folds))) for f in range(n_folds)]


@style("kfold_indices")
def shuffled_first(n: int, n_folds: int) -> list:
    parts = np.array_split(np.random.RandomState(0).permutation(n), n_folds)
    return [(np.concatenate(parts[:i] + parts[i + 1 :]), part) for i, part in enumerate(parts)]


@style("kfold_indices")
def yields_blocks(n: int, n_folds: int) -> Any:
    for f in range(n_folds):
        start, stop = f * n // n_folds, (f + 1) * n // n_folds
        yield np.r_[0:start, stop:n], np.arange(start, stop)


@style("cross_val_accuracy")
def knn_by_hand(X: np.ndarray, y: np.ndarray, k: int, folds: list) -> float:
    total = 0.0
    for train, val in folds:
        A, B = standardize(X[train], X[val])
        total += np.mean(_vote_by_hand(A, y[train], B, k) == y[val]) / len(folds)
    return total


@style("cross_val_accuracy")
def classifier_in_a_loop(X: np.ndarray, y: np.ndarray, k: int, folds: list) -> float:
    scores = []
    for train, val in folds:
        scaler = StandardScaler().fit(X[train])
        model = KNeighborsClassifier(n_neighbors=k).fit(scaler.transform(X[train]), y[train])
        scores.append(model.score(scaler.transform(X[val]), y[val]))
    return sum(scores) / len(scores)


@style("cross_val_accuracy")
def pipeline_with_cross_val_score(X: np.ndarray, y: np.ndarray, k: int, folds: list) -> float:
    return cross_val_score(_scaled_knn(k), X, y, cv=folds).mean()


@style("error_curves")
def curves_by_hand(X: np.ndarray, y: np.ndarray, ks: list, folds: list) -> np.ndarray:
    errors = np.zeros((2, len(ks)))
    for train, val in folds:
        A, B = standardize(X[train], X[val])
        for i, k in enumerate(ks):
            errors[0, i] += np.mean(_vote_by_hand(A, y[train], A, k) != y[train])
            errors[1, i] += np.mean(_vote_by_hand(A, y[train], B, k) != y[val])
    return errors / len(folds)


@style("error_curves")
def with_cross_validate(X: np.ndarray, y: np.ndarray, ks: list, folds: list) -> tuple:
    runs = [cross_validate(_scaled_knn(k), X, y, cv=folds, return_train_score=True) for k in ks]
    return [1 - run["train_score"].mean() for run in runs], [1 - run["test_score"].mean() for run in runs]


@style("error_curves")
def with_validation_curve(X: np.ndarray, y: np.ndarray, ks: list, folds: list) -> tuple:
    scores = validation_curve(_scaled_knn(), X, y, param_name="knn__n_neighbors", param_range=ks, cv=folds)
    return 1 - scores[0].mean(axis=1), 1 - scores[1].mean(axis=1)


@style("choose_k")
def running_best(X: np.ndarray, y: np.ndarray, ks: list, folds: list) -> int:
    best_k, best = 0, -1.0
    for k in sorted(ks):
        accuracy = cross_val_accuracy(X, y, k, folds)
        print(f"k = {k}: {accuracy:.3f}")
        if accuracy >= best:
            best_k, best = k, accuracy
    return best_k


@style("choose_k")
def lowest_point_of_the_curve(X: np.ndarray, y: np.ndarray, ks: list, folds: list) -> int:
    errors = np.asarray(error_curves(X, y, ks, folds)[1])
    return np.array(ks)[np.isclose(errors, errors.min())].max()


@style("choose_k")
def with_grid_search(X: np.ndarray, y: np.ndarray, ks: list, folds: list) -> int:
    return _grid_search(X, y, ks, folds).best_params_["knn__n_neighbors"]


@style("tune_and_test")
def tested_by_hand(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, y_test: np.ndarray, ks: list, folds: list
) -> list:
    k = choose_k(X_train, y_train, ks, folds)
    A, B = standardize(X_train, X_test)
    return [k, np.mean(_vote_by_hand(A, y_train, B, k) == y_test)]


@style("tune_and_test")
def tested_pipeline(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, y_test: np.ndarray, ks: list, folds: list
) -> tuple:
    k = choose_k(X_train, y_train, ks, folds)
    return k, _scaled_knn(k).fit(X_train, y_train).score(X_test, y_test)


@style("tune_and_test")
def refitted_grid_search(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, y_test: np.ndarray, ks: list, folds: list
) -> tuple:
    search = _grid_search(X_train, y_train, ks, folds)
    return search.best_params_["knn__n_neighbors"], search.score(X_test, y_test)


@style("metric_accuracies")
def one_pipeline_per_metric(X: np.ndarray, y: np.ndarray, k: int, metrics: list, folds: list) -> list:
    return [cross_val_score(_scaled_knn(k, metric), X, y, cv=folds).mean() for metric in metrics]


@style("metric_accuracies")
def table_of_fold_scores(X: np.ndarray, y: np.ndarray, k: int, metrics: list, folds: list) -> np.ndarray:
    scores = np.zeros((len(folds), len(metrics)))
    for i, (train, val) in enumerate(folds):
        A, B = standardize(X[train], X[val])
        for j, metric in enumerate(metrics):
            scores[i, j] = KNeighborsClassifier(k, metric=metric).fit(A, y[train]).score(B, y[val])
    return scores.mean(axis=0)


@style("metric_accuracies")
def grid_of_metrics(X: np.ndarray, y: np.ndarray, k: int, metrics: list, folds: list) -> np.ndarray:
    search = GridSearchCV(_scaled_knn(k), {"knn__metric": metrics}, cv=folds, refit=False).fit(X, y)
    return search.cv_results_["mean_test_score"]


@style("sound_practices")
def letters_in_one_string() -> str:
    return "e, a, d"


@style("elbow")
def lower_case_in_brackets() -> str:
    return "(c)"


@style("fit_count")
def worked_as_a_sum() -> int:
    return 8 * 5 + 1
