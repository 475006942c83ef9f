"""Steps that the styles of several topics share."""

from collections import Counter

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler


def _vote_by_hand(A: np.ndarray, labels: np.ndarray, B: np.ndarray, k: int) -> np.ndarray:
    A, votes = np.asarray(A), []
    for row in np.asarray(B):
        nearest = np.argsort(((A - row) ** 2).sum(axis=1))[:k]
        votes.append(Counter(labels[nearest]).most_common(1)[0][0])
    return np.array(votes)


def _scaled_knn(k: int = 5, metric: str = "euclidean") -> Pipeline:
    return Pipeline([("scale", StandardScaler()), ("knn", KNeighborsClassifier(k, metric=metric))])
