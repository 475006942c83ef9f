"""A synthetic solution, model-written from the student notebook alone, in a library-first style."""

import math
from functools import reduce

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.dummy import DummyClassifier
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC


def scaled_svc(**settings):
    return Pipeline([("scale", StandardScaler()), ("svc", SVC(**settings))])


def linear_predict(w, b, X):
    return pd.DataFrame(X).dot(w).add(b).ge(0).map({True: 1, False: -1})


def margin_width(w):
    return 2 / linalg.norm(w)


def hinge_loss(scores, y):
    return pd.Series(1 - y * scores).clip(lower=0).mean()


def slacks(w, b, X, y):
    return pd.Series(1 - y * (X @ w + b), name="slack").clip(lower=0)


def svm_objective(w, b, X, y, C):
    return np.dot(w, w) / 2 + C * slacks(w, b, X, y).sum()


def find_support_vectors(scores, y, tol):
    signed = pd.Series(scores * y)
    return signed.index[signed <= 1 + tol]


def svm_subgradient(w, b, X, y, C):
    pull = C * y * (y * (X @ w + b) < 1)
    return w - pull @ X, -pull.sum()


def train_linear_svm(X, y, C, step_size, n_steps):
    def step(plane, t):
        gradients = svm_subgradient(*plane, X, y, C)
        rate = step_size / math.sqrt(t)
        return tuple(value - rate * gradient for value, gradient in zip(plane, gradients, strict=True))

    return reduce(step, range(1, n_steps + 1), (np.zeros(X.shape[1]), 0.0))


def lift(X):
    return pd.DataFrame(X, columns=["x", "y"]).eval("z = x ** 2 + y ** 2")


def polynomial_kernel(A, B, degree, gamma, coef0):
    return np.power(gamma * np.inner(A, B) + coef0, degree)


def rbf_kernel(A, B, gamma):
    return np.exp(-gamma * cdist(A, B, "sqeuclidean"))


def svm_decision(X, support_vectors, dual_coef, intercept, gamma):
    return pd.DataFrame(rbf_kernel(X, support_vectors, gamma)).dot(dual_coef) + intercept


def svc_cv_accuracy(X, y, C, gamma, folds):
    return cross_validate(scaled_svc(C=C, gamma=gamma), X, y, cv=folds, n_jobs=-1)["test_score"].mean()


def fit_final_model(X, y, Cs, gammas, folds):
    return GridSearchCV(scaled_svc(), {"svc__C": Cs, "svc__gamma": gammas}, cv=folds, n_jobs=-1).fit(X, y)


def tune_svc(X, y, Cs, gammas, folds):
    best = fit_final_model(X, y, Cs, gammas, folds).best_params_
    return best["svc__C"], best["svc__gamma"]


def baseline_accuracy(y_train, y_test):
    return DummyClassifier(strategy="most_frequent").fit(None, y_train).score(None, y_test)


def fit_approximate_svm(X, y, method, gamma, n_components, seed):
    feature_map = {"nystroem": Nystroem, "sampler": RBFSampler}[method]
    steps = [
        ("scale", StandardScaler()),
        ("map", feature_map(gamma=gamma, n_components=n_components, random_state=seed)),
        ("svm", LinearSVC()),
    ]
    return Pipeline(steps).fit(X, y)


weight_norm_by_hand = 2 / math.dist((1, 1), (4, 5))
outlier_effect = "C"
support_vector_claims = ["B", "C", "E"]
descent_curve = "A"
circle_radius = math.sqrt(8 + 1)
kernel_claims = ["A", "D"]
distant_query = "D"
raising_c_and_gamma = "B"
heat_map_claims = ["A", "C", "D"]
after_the_test = "B"
approximation_claims = ["B", "D"]
model_for_genes = "A"
model_for_machines = "D"
model_for_payments = "C"
