"""A synthetic solution, model-written from the student notebook alone, in a library-first style."""

import statistics
from collections import Counter
from itertools import compress

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV, cross_validate, validation_curve
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def scaled_knn(**settings):
    return Pipeline([("scale", StandardScaler()), ("knn", KNeighborsClassifier(**settings))])


def largest_of_the_best(cv_results):
    results = pd.DataFrame(cv_results)
    best = results[np.isclose(results["mean_test_score"], results["mean_test_score"].max(), rtol=1e-12)]
    return best["param_knn__n_neighbors"].astype(int).idxmax()


def search_k(X, y, ks, folds):
    grid = {"knn__n_neighbors": ks}
    return GridSearchCV(scaled_knn(), grid, cv=folds, refit=largest_of_the_best, n_jobs=-1).fit(X, y)


def fit_on_table(table, features, target, estimator):
    complete = table.dropna(subset=[*features, target])
    prepare = ColumnTransformer([("scale", StandardScaler(), features)])
    return Pipeline([("prepare", prepare), ("knn", estimator)]).fit(complete[features], complete[target])


def standardize(X_train, X_other):
    centre = X_train.mean(axis=0)
    scale = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0))
    return tuple((X - centre) / scale for X in (X_train, X_other))


def kfold_indices(n, n_folds):
    rows = np.random.default_rng(42).permutation(n)
    return [(np.setdiff1d(rows, part), part) for part in np.array_split(rows, n_folds)]


def cross_val_accuracy(X, y, k, folds):
    return cross_validate(scaled_knn(n_neighbors=k), X, y, cv=folds, scoring="accuracy")["test_score"].mean()


def error_curves(X, y, ks, folds):
    scores = validation_curve(
        scaled_knn(), X, y, param_name="knn__n_neighbors", param_range=ks, cv=folds, n_jobs=-1
    )
    return tuple(1 - pd.DataFrame(part, index=ks).mean(axis="columns") for part in scores)


def choose_k(X, y, ks, folds):
    return search_k(X, y, ks, folds).best_params_["knn__n_neighbors"]


def tune_and_test(X_train, y_train, X_test, y_test, ks, folds):
    search = search_k(X_train, y_train, ks, folds)
    return search.best_params_["knn__n_neighbors"], search.score(X_test, y_test)


def metric_accuracies(X, y, k, metrics, folds):
    grid = {"knn__metric": metrics}
    search = GridSearchCV(scaled_knn(n_neighbors=k), grid, cv=folds, refit=False, n_jobs=-1).fit(X, y)
    return search.cv_results_["mean_test_score"].tolist()


def far_threshold(X_train, percentile):
    distances, _ = NearestNeighbors(n_neighbors=1).fit(X_train).kneighbors()
    return pd.Series(distances.ravel()).quantile(percentile / 100)


def flag_far(X_train, X_query, threshold):
    distances, _ = KDTree(X_train).query(X_query)
    return pd.Series(distances, name="far").gt(threshold)


def balanced_accuracy(y_true, y_predicted):
    support, hits = Counter(y_true), Counter(compress(y_true, np.equal(y_true, y_predicted)))
    return statistics.fmean(hits[label] / count for label, count in support.items())


def distance_contrast(X, query):
    distances = cdist(X, [query])
    return np.ptp(distances) / distances.min()


def select_features(X, y, m):
    frame = pd.DataFrame(X)
    scores = frame.groupby(y).transform("mean").var() / frame.var()
    return scores.where(frame.max() > frame.min(), 0).nlargest(m).index


def fit_species_model(table, k):
    return fit_on_table(table, MEASUREMENTS, "species", KNeighborsClassifier(k, n_jobs=-1))


def fit_mass_model(table, k):
    regressor = KNeighborsRegressor(k, weights="distance", n_jobs=-1)
    return fit_on_table(table, MEASUREMENTS[:3], "body_mass_g", regressor)


sound_practices = ["A", "D", "E"]
harmless_changes = ["B", "C"]
why_cross_validate = "B"
fit_count = 8 * 5 + 1
elbow = "C"
raising_k = ["A", "D"]
overfitted_model = "A"
underfitting_remedies = ["B", "E"]
metric_for_documents = "B"
far_prediction = "D"
hopeless_k = 2 * 40 + 1
mixed_accuracy = np.square([0.9, 0.1]).sum()
cube_side = 0.01 ** (1 / 50)
noise_lessons = ["B", "D"]
too_good_to_be_true = "C"
