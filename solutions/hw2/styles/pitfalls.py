"""Far queries, a rare class, and many dimensions."""

import math
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from autograder.checks import style


@style("far_threshold")
def pairs_in_loops(X_train: np.ndarray, percentile: float) -> float:
    nearest = [min(math.dist(a, b) for j, b in enumerate(X_train) if j != i) for i, a in enumerate(X_train)]
    return np.quantile(nearest, percentile / 100)


@style("far_threshold")
def expanded_square(X_train: np.ndarray, percentile: float) -> float:
    norms = (X_train**2).sum(axis=1)
    squares = np.maximum(norms[:, None] + norms - 2 * X_train @ X_train.T, 0)
    return np.percentile(np.sqrt(np.sort(squares, axis=1)[:, 1]), percentile)


@style("far_threshold")
def with_nearest_neighbors(X_train: np.ndarray, percentile: float) -> float:
    distances, _ = NearestNeighbors(n_neighbors=2).fit(X_train).kneighbors(X_train)
    return np.percentile(distances[:, 1], percentile)


@style("flag_far")
def far_from_every_row(X_train: np.ndarray, X_query: np.ndarray, threshold: float) -> list:
    return [all(math.dist(query, row) > threshold for row in X_train) for query in X_query]


@style("flag_far")
def squares_on_both_sides(X_train: np.ndarray, X_query: np.ndarray, threshold: float) -> np.ndarray:
    return ((X_query[:, None] - X_train) ** 2).sum(axis=2).min(axis=1) > threshold**2


@style("flag_far")
def column_of_flags(X_train: np.ndarray, X_query: np.ndarray, threshold: float) -> np.ndarray:
    return NearestNeighbors(n_neighbors=1).fit(X_train).kneighbors(X_query)[0] > threshold


@style("flag_far")
def with_a_tree(X_train: np.ndarray, X_query: np.ndarray, threshold: float) -> np.ndarray:
    return (KDTree(X_train).query(X_query)[0] > threshold).astype(int)


@style("balanced_accuracy")
def one_mask_per_class(y_true: np.ndarray, y_predicted: np.ndarray) -> float:
    return np.mean([np.mean(y_predicted[y_true == label] == label) for label in set(y_true)])


@style("balanced_accuracy")
def tallies_in_a_dict(y_true: np.ndarray, y_predicted: np.ndarray) -> float:
    hits = defaultdict(list)
    for truth, guess in zip(y_true, y_predicted, strict=True):
        hits[truth].append(truth == guess)
    return sum(sum(row) / len(row) for row in hits.values()) / len(hits)


@style("distance_contrast")
def sorted_lengths(X: np.ndarray, query: np.ndarray) -> float:
    nearest, *_, farthest = sorted(math.dist(row, query) for row in X)
    return (farthest - nearest) / nearest


@style("distance_contrast")
def root_of_the_ratio(X: np.ndarray, query: np.ndarray) -> float:
    squares = ((X - query) ** 2).sum(axis=1)
    return np.sqrt(squares.max() / squares.min()) - 1


@style("select_features")
def formula_in_loops(X: np.ndarray, y: np.ndarray, m: int) -> list:
    scores = []
    for column in X.T:
        between = sum(n * (column[y == c].mean() - column.mean()) ** 2 for c, n in Counter(y).items())
        total = ((column - column.mean()) ** 2).sum()
        scores.append(between / total if total else 0)
    return sorted(range(len(scores)), key=lambda j: -scores[j])[:m]


@style("select_features")
def with_groupby(X: np.ndarray, y: np.ndarray, m: int) -> pd.Index:
    table = pd.DataFrame(X)
    return (table.groupby(y).transform("mean").var() / table.var()).fillna(0).nlargest(m).index


@style("mixed_accuracy")
def as_a_fraction() -> str:
    return "41/50"


@style("cube_side")
def rounded_to_two_places() -> float:
    return 0.91


@style("cube_side")
def not_rounded() -> float:
    return 0.01 ** (1 / 50)
