"""A synthetic solution, model-written from the student notebook alone, in a vectorised style."""

import numpy as np


def sq(A):
    return np.einsum("...i,...i->...", A, A)


def sqdist(A, B):
    D = A @ B.T
    D *= -2
    D += sq(A)[:, None]
    D += sq(B)
    return np.maximum(D, 0, out=D)


def knn(X, Q, k):
    return np.argpartition(sqdist(Q, X), k - 1, axis=1)[:, :k]


def tally(y, idx, w):
    """A column of winners, one per row of idx. argmax takes the first, so the smallest label."""
    c, code = np.unique(y, return_inverse=True)
    m = len(idx)
    cells = code[idx] + c.size * np.arange(m)[:, None]
    return c[np.bincount(cells.ravel(), w.ravel(), m * c.size).reshape(m, -1).argmax(1), None]


def inverse(d):
    z = d == 0
    return np.where(z.any(-1, keepdims=True), z, 1 / (d + z))


def euclidean_distance(u, v):
    return np.sqrt(sq(u - v))


def manhattan_distance(u, v):
    return np.linalg.norm(u - v, 1)


def cosine_distance(u, v):
    return np.clip(1 - u @ v / np.sqrt(sq(u) * sq(v)), 0, 2)


def correlation_distance(u, v):
    return 1 - np.corrcoef(u, v)[0, 1]


def mahalanobis_distance(u, v, cov):
    return np.sqrt(sq(np.linalg.solve(np.linalg.cholesky(cov), u - v)))


def edit_distance(a, b):
    t = np.fromiter(map(ord, b), int)
    j = np.arange(t.size + 1)
    r = j
    for i, c in enumerate(map(ord, a), 1):
        r = np.minimum.accumulate(np.r_[i, np.minimum(r[1:] + 1, r[:-1] + (t != c))] - j) + j
    return r[-1]


def distance_matrix(A, B):
    mu = B.mean(0)  # centring keeps the cancellation small
    D = sqdist(A - mu, B - mu)
    return np.sqrt(D, out=D)


def nearest_neighbors(X_train, query, k):
    d = sq(X_train - query)
    i = np.argpartition(d, k - 1)[:k]
    return i[d[i].argsort()]


def majority_vote(labels):
    c, n = np.unique(labels, return_counts=True)
    return c[n.argmax()]


def knn_predict(X_train, y_train, X_query, k):
    i = knn(X_train, X_query, k)
    return tally(y_train, i, np.ones(i.shape))


def weighted_vote(labels, distances):
    c, code = np.unique(labels, return_inverse=True)
    return c[np.bincount(code, inverse(distances)).argmax()]


def weighted_knn_predict(X_train, y_train, X_query, k):
    i = knn(X_train, X_query, k)
    return tally(y_train, i, inverse(np.sqrt(sq(X_train[i] - X_query[:, None]))))  # exact zeros


def knn_regress(X_train, y_train, X_query, k, statistic):
    return getattr(np, statistic)(y_train[knn(X_train, X_query, k)], axis=1, keepdims=True)


longest_walk = np.sqrt(2)
negative_image = np.float64(2)
change_of_units = "D"
boundary_pieces = "B"
after_rotation = ["A", "C"]
hardest_pair = "C"
by_hand_votes = np.array([3, 5])
effect_of_k = ["B", "D"]
accuracy_at_full_k = np.max([59, 71, 48]) / 178
outvoting_k = np.int64(3)
by_hand_share = np.average([1, 0, 0, 1, 0], weights=1 / np.array([1, 2, 5, 6, 8]))
weighted_at_full_k = "A"
beyond_the_data = "C"
lazy_learning = ["B", "C", "E"]
training_time = "Θ(1)"
training_space = "O(d·n)"
query_time = "O(d*n)"
sorted_query_time = "O(n*(d + log2(n)))"
batch_time = r"\mathcal{O}(d \cdot m \cdot n)"
vote_time = "O(k**1)"
