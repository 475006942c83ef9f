"""Neighbours, equal and weighted votes, and regression."""

import heapq
import math
import statistics
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from autograder.checks import style

from ..reference import distance_matrix, euclidean_distance, majority_vote, nearest_neighbors, weighted_vote


@style("nearest_neighbors")
def neighbors_by_sorted_pairs(X_train: np.ndarray, query: np.ndarray, k: int) -> Any:
    pairs = sorted((euclidean_distance(row, query), i) for i, row in enumerate(X_train))
    return [i for _, i in pairs[:k]]


@style("nearest_neighbors")
def neighbors_by_partition(X_train: np.ndarray, query: np.ndarray, k: int) -> Any:
    squared = ((X_train - query) ** 2).sum(axis=1)
    nearest = np.argpartition(squared, k - 1)[:k]
    return nearest[np.argsort(squared[nearest])]


@style("nearest_neighbors")
def neighbors_by_heap_with_later_rows_first(X_train: np.ndarray, query: np.ndarray, k: int) -> Any:
    return heapq.nsmallest(k, reversed(range(len(X_train))), key=lambda i: math.dist(X_train[i], query))


@style("nearest_neighbors")
def neighbors_by_matrix(X_train: np.ndarray, query: np.ndarray, k: int) -> Any:
    return np.argsort(distance_matrix(query[None, :], X_train)[0])[:k]


@style("majority_vote")
def vote_by_counter(labels: np.ndarray) -> Any:
    counts = Counter(labels)
    return min(counts, key=lambda label: (-counts[label], label))


@style("majority_vote")
def vote_by_dictionary(labels: np.ndarray) -> Any:
    counts: dict[Any, int] = {}
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
    return min(label for label, count in counts.items() if count == max(counts.values()))


@style("majority_vote")
def vote_by_bincount(labels: np.ndarray) -> Any:
    classes, codes = np.unique(labels, return_inverse=True)
    return classes[np.bincount(codes).argmax()].item()


@style("majority_vote")
def vote_by_multimode(labels: np.ndarray) -> Any:
    return min(statistics.multimode(labels))


@style("knn_predict")
def predict_as_a_list(X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int) -> Any:
    predictions = []
    for query in X_query:
        votes = np.array([y_train[i] for i in nearest_neighbors(X_train, query, k)])
        predictions.append(majority_vote(votes))
    return predictions


@style("knn_predict")
def predict_as_a_column(X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int) -> Any:
    nearest = np.argsort(distance_matrix(X_query, X_train), axis=1)[:, :k]
    return np.array([[majority_vote(votes)] for votes in y_train[nearest]])


@style("knn_predict")
def predict_by_one_hot_counts(X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int) -> Any:
    classes = np.unique(y_train)
    nearest = ((X_query[:, None] - X_train) ** 2).sum(axis=2).argsort(axis=1)[:, :k]
    winners = classes[(y_train[nearest][:, :, None] == classes).sum(axis=1).argmax(axis=1)]
    return winners.astype(float) if classes.dtype.kind == "i" else winners


@style("weighted_vote")
def weights_in_a_dictionary(labels: np.ndarray, distances: np.ndarray) -> Any:
    if 0 in distances:
        return majority_vote(labels[distances == 0])
    totals: dict[Any, float] = defaultdict(float)
    for label, distance in zip(labels, distances, strict=True):
        totals[label] += 1 / distance
    return max(sorted(totals), key=lambda label: totals[label])


@style("weighted_vote")
def weights_with_a_warning(labels: np.ndarray, distances: np.ndarray) -> Any:
    weights = 1 / distances
    if np.isinf(weights).any():
        weights = np.isinf(weights) * 1.0
    classes = np.unique(labels)
    return classes[np.argmax([weights[labels == label].sum() for label in classes])]


@style("weighted_vote")
def weights_as_shares(labels: np.ndarray, distances: np.ndarray) -> Any:
    weights = 1 / distances if distances.min() > 0 else (distances == 0).astype(float)
    shares = weights / weights.sum()
    return min(set(labels), key=lambda label: (-shares[labels == label].sum(), label))


@style("weighted_knn_predict")
def weighted_by_matrix(X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int) -> Any:
    predictions = []
    for distances in np.asarray(distance_matrix(X_query, X_train)):
        nearest = np.argsort(distances)[:k]
        predictions.append(weighted_vote(y_train[nearest], distances[nearest]))
    return np.array(predictions, dtype=object)


@style("weighted_knn_predict")
def weighted_by_sorted_pairs(X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int) -> Any:
    predictions = []
    for query in X_query:
        pairs = sorted(zip([euclidean_distance(row, query) for row in X_train], y_train, strict=True))
        distances, labels = zip(*pairs[:k], strict=True)
        predictions.append(weighted_vote(np.array(labels), np.array(distances)))
    return predictions


@style("knn_regress")
def regress_by_statistics(
    X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int, statistic: str
) -> Any:
    summarise: Any = {"mean": statistics.fmean, "median": statistics.median}[statistic]
    return [summarise(y_train[nearest_neighbors(X_train, query, k)].tolist()) for query in X_query]


@style("knn_regress")
def regress_as_a_column(
    X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int, statistic: str
) -> Any:
    nearest = np.argsort(distance_matrix(X_query, X_train), axis=1)[:, :k]
    return getattr(np, statistic)(y_train[nearest], axis=1, keepdims=True)


@style("knn_regress")
def regress_by_hand(
    X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int, statistic: str
) -> Any:
    predictions = np.zeros(len(X_query))
    for i, query in enumerate(X_query):
        targets = sorted(y_train[j] for j in nearest_neighbors(X_train, query, k))
        predictions[i] = (
            sum(targets) / k if statistic == "mean" else (targets[(k - 1) // 2] + targets[k // 2]) / 2
        )
    return predictions


@style("by_hand_votes")
def votes_as_integers() -> list[int]:
    return [5, 3]


@style("accuracy_at_full_k")
def accuracy_as_a_fraction() -> str:
    return "71/178"


@style("accuracy_at_full_k")
def accuracy_to_two_decimals() -> float:
    return 0.4


@style("by_hand_share")
def share_to_two_decimals() -> float:
    return 0.59
