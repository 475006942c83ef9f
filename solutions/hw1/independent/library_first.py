"""A synthetic solution, model-written from the student notebook alone, in a library-first style."""

import heapq
import math
import statistics
from collections import Counter
from functools import cache
from itertools import compress

import numpy as np


def euclidean_distance(u, v):
    return math.dist(u, v)


def manhattan_distance(u, v):
    return np.linalg.norm(u - v, ord=1)


def cosine_distance(u, v):
    return np.clip(1 - np.dot(u, v) / (math.hypot(*u) * math.hypot(*v)), 0, 2)


def correlation_distance(u, v):
    return np.clip(1 - statistics.correlation(u.tolist(), v.tolist()), 0, 2)


def mahalanobis_distance(u, v, cov):
    return np.linalg.norm(np.linalg.solve(np.linalg.cholesky(cov), u - v))


def edit_distance(a, b):
    @cache
    def between(i, j):
        if not i or not j:
            return i + j
        return min(
            between(i - 1, j) + 1,
            between(i, j - 1) + 1,
            between(i - 1, j - 1) + (a[i - 1] != b[j - 1]),
        )

    return between(len(a), len(b))


def distance_matrix(A, B):
    return np.apply_along_axis(lambda row: np.linalg.norm(B - row, axis=1), 1, A)


def nearest_neighbors(X_train, query, k):
    distances = np.linalg.norm(X_train - query, axis=1).tolist()
    return heapq.nsmallest(k, range(len(distances)), key=distances.__getitem__)


def majority_vote(labels):
    return min(statistics.multimode(labels))


def knn_predict(X_train, y_train, X_query, k):
    return tuple(majority_vote(y_train[nearest_neighbors(X_train, query, k)]) for query in X_query)


def weighted_vote(labels, distances):
    if exact := list(compress(labels, distances == 0)):
        return majority_vote(np.array(exact))
    totals = Counter()
    for label, distance in sorted(zip(labels, distances, strict=True)):
        totals[label] += 1 / distance
    return totals.most_common(1)[0][0]


def weighted_knn_predict(X_train, y_train, X_query, k):
    def predict(query):
        rows = nearest_neighbors(X_train, query, k)
        return weighted_vote(y_train[rows], np.linalg.norm(X_train[rows] - query, axis=1))

    return tuple(map(predict, X_query))


def knn_regress(X_train, y_train, X_query, k, statistic):
    summarize = {"mean": statistics.fmean, "median": statistics.median}[statistic]
    return [summarize(y_train[nearest_neighbors(X_train, query, k)].tolist()) for query in X_query]


longest_walk = math.sqrt(2)
negative_image = 2
change_of_units = "D"
boundary_pieces = "B"
after_rotation = ["A", "C"]
hardest_pair = "C"
by_hand_votes = [3, 5]
effect_of_k = ["B", "D"]
accuracy_at_full_k = 71 / 178
outvoting_k = 3
by_hand_share = np.average([1, 0, 0, 1, 0], weights=np.reciprocal([1.0, 2, 5, 6, 8]))
weighted_at_full_k = "A"
beyond_the_data = "C"
lazy_learning = ["B", "C", "E"]
training_time = "Θ(1)"
training_space = "O(d·n)"
query_time = "O(d × n)"
sorted_query_time = "O(n (d + log2(n)))"
batch_time = r"$\mathcal{O}(d \cdot m \cdot n)$"
vote_time = "O( k )"
