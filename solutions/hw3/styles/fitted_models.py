"""Tuning, the final model, the baseline and approximate kernels."""

import warnings
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from autograder.checks import style

from ..reference import svc_cv_accuracy, tune_svc


class _ScaledModel:
    """A pipeline written by hand."""

    def __init__(self, X: np.ndarray, y: np.ndarray, classifier: Any) -> None:
        self.mean, self.deviation = X.mean(axis=0), X.std(axis=0)
        self.classifier = classifier.fit((X - self.mean) / self.deviation, y)

    def predict(self, X: np.ndarray) -> list:
        return list(self.classifier.predict((X - self.mean) / self.deviation))


@style("svc_cv_accuracy")
def accuracy_by_cross_val_score(X: np.ndarray, y: np.ndarray, C: float, gamma: float, folds: list) -> float:
    return cross_val_score(make_pipeline(StandardScaler(), SVC(C=C, gamma=gamma)), X, y, cv=folds).mean()


@style("svc_cv_accuracy")
def accuracy_with_a_scaler_per_fold(
    X: np.ndarray, y: np.ndarray, C: float, gamma: float, folds: list
) -> float:
    total = 0.0
    for train, validation in folds:
        scaler = StandardScaler().fit(X[train])
        model = SVC(kernel="rbf", C=C, gamma=gamma).fit(scaler.transform(X[train]), y[train])
        total += accuracy_score(y[validation], model.predict(scaler.transform(X[validation])))
    return total / len(folds)


@style("svc_cv_accuracy")
def accuracy_with_rows_reversed(X: np.ndarray, y: np.ndarray, C: float, gamma: float, folds: list) -> float:
    warnings.warn("fitting one model a fold", stacklevel=1)
    accuracies = []
    for train, validation in folds:
        model = _ScaledModel(X[train[::-1]], y[train[::-1]], SVC(C=C, gamma=gamma))
        accuracies.append(np.mean(y[validation] == model.predict(X[validation])))
    return sum(accuracies) / len(accuracies)


@style("tune_svc")
def tuned_by_grid_search(X: np.ndarray, y: np.ndarray, Cs: list, gammas: list, folds: list) -> tuple:
    pipeline = Pipeline([("scale", StandardScaler()), ("svm", SVC())])
    search = GridSearchCV(pipeline, {"svm__C": Cs, "svm__gamma": gammas}, cv=folds).fit(X, y)
    return search.best_params_["svm__C"], search.best_params_["svm__gamma"]


@style("tune_svc")
def tuned_by_cross_validate(X: np.ndarray, y: np.ndarray, Cs: list, gammas: list, folds: list) -> tuple:
    results = []
    for C in Cs:
        for gamma in gammas:
            scores = cross_validate(make_pipeline(StandardScaler(), SVC(C=C, gamma=gamma)), X, y, cv=folds)
            results.append((scores["test_score"].mean(), C, gamma))
    return max(results)[1:]


@style("tune_svc")
def tuned_by_hand_last_tie_wins(X: np.ndarray, y: np.ndarray, Cs: list, gammas: list, folds: list) -> list:
    best, best_correct = [], 0.0
    for gamma in gammas:
        for C in Cs:
            correct = 0.0
            for train, validation in folds:
                model = _ScaledModel(X[train], y[train], SVC(C=C, gamma=gamma))
                correct += np.mean(y[validation] == model.predict(X[validation]))
            if correct >= best_correct:
                best, best_correct = [C, gamma], correct
    return best


@style("tune_svc")
def tuned_from_a_table(X: np.ndarray, y: np.ndarray, Cs: list, gammas: list, folds: list) -> np.ndarray:
    table = np.array([[svc_cv_accuracy(X, y, C, gamma, folds) for gamma in gammas] for C in Cs])
    row, column = np.unravel_index(table.argmax(), table.shape)
    return np.array([Cs[row], gammas[column]])


@style("fit_final_model")
def final_model_is_the_search(
    X: np.ndarray, y: np.ndarray, Cs: list, gammas: list, folds: list
) -> BaseEstimator:
    grid = {"svc__C": Cs, "svc__gamma": gammas}
    return GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=folds).fit(X, y)


@style("fit_final_model")
def final_model_of_its_own_class(X: np.ndarray, y: np.ndarray, Cs: list, gammas: list, folds: list) -> Any:
    C, gamma = tune_svc(X, y, Cs, gammas, folds)
    return _ScaledModel(X[::-1], y[::-1], SVC(C=C, gamma=gamma))


@style("baseline_accuracy")
def baseline_by_counter(y_train: np.ndarray, y_test: np.ndarray) -> float:
    counts = Counter(y_train)
    guess = min(counts, key=lambda label: (-counts[label], label))
    return list(y_test).count(guess) / len(y_test)


@style("baseline_accuracy")
def baseline_by_dummy_classifier(y_train: np.ndarray, y_test: np.ndarray) -> float:
    model = DummyClassifier(strategy="most_frequent").fit(np.zeros((len(y_train), 1)), y_train)
    return model.score(np.zeros((len(y_test), 1)), y_test)


@style("baseline_accuracy")
def baseline_by_mode(y_train: np.ndarray, y_test: np.ndarray) -> float:
    return (y_test == pd.Series(y_train).mode()[0]).mean()


@style("fit_approximate_svm")
def approximation_with_named_steps(
    X: np.ndarray, y: np.ndarray, method: str, gamma: float, n_components: int, seed: int
) -> BaseEstimator:
    if method == "sampler":
        features = RBFSampler(gamma=gamma, n_components=n_components, random_state=seed)
    else:
        features = Nystroem(kernel="rbf", gamma=gamma, n_components=n_components, random_state=seed)
    model = Pipeline([("scale", StandardScaler()), ("map", features), ("svm", LinearSVC(max_iter=5000))])
    model.fit(X, y)
    return model


@style("fit_approximate_svm")
def approximation_by_the_dual_solver(
    X: np.ndarray, y: np.ndarray, method: str, gamma: float, n_components: int, seed: int
) -> Any:
    features = Nystroem() if method == "nystroem" else RBFSampler()
    features.set_params(gamma=gamma, n_components=n_components, random_state=seed)
    return _ScaledModel(X, y, make_pipeline(features, LinearSVC(dual=True, random_state=seed)))
