"""Tuning, the final model, the baseline and approximate kernels."""

from functools import cache
from itertools import product

import numpy as np

from autograder.checks import Answer, agrees, array_of, check, number_of, parts_of, require

from .. import reference
from ..inputs import (
    RAW_UNITS,
    final_search,
    folds_of,
    grid_search,
    quadrants,
    scaling_search,
    standardized_halves,
    tied_search,
    unseen_rows,
    validation_search,
)

WORDS, NUMBERS = ("even", "odd"), (-2, 5)
# Two sound solvers may disagree on a row whose score is closer to 0 than this.
CLEAR_SCORE = 0.05


@check()
def accuracy_of_these_settings(svc_cv_accuracy: Answer) -> None:
    """validation accuracy for the given C and gamma"""
    X, y, folds = standardized_halves()
    for C, gamma in ((80.0, 0.1), (3.0, 2.0)):
        agrees(svc_cv_accuracy, X, y, C, gamma, folds)


@check(weight=2)
def accuracy_with_scaling(svc_cv_accuracy: Answer) -> None:
    """each fold is standardized by its own training rows"""
    X, y, _, _, folds = scaling_search()
    for C, gamma in ((5.0, 0.7), (50.0, 0.1)):
        agrees(svc_cv_accuracy, X, y, C, gamma, folds)


@check()
def accuracy_on_given_folds(svc_cv_accuracy: Answer) -> None:
    """folds of any size count equally, with any labels"""
    X, y = quadrants(14, 50, ("ash", "elm", "oak"))
    agrees(svc_cv_accuracy, X, y, 4.0, 0.5, folds_of(0, 7, 17, 26))
    rows = np.arange(50)
    agrees(svc_cv_accuracy, X, y, 4.0, 0.5, [(rows[:12], rows[12:31]), (rows[:31], rows[31:42])])


@check(weight=2)
def tunes_without_leaking(tune_svc: Answer) -> None:
    """each fold is standardized by its own training rows"""
    agrees(tune_svc, *scaling_search())


@check(weight=2)
def tunes_on_validation_rows(tune_svc: Answer) -> None:
    """pairs are judged on the validation rows of every given fold"""
    agrees(tune_svc, *validation_search())


@check()
def tunes_both_settings(tune_svc: Answer) -> None:
    """every C is tried with every gamma"""
    agrees(tune_svc, *grid_search())


@cache
def tied_pairs() -> list[tuple[float, float]]:
    X, y, Cs, gammas, folds = tied_search()
    accuracy = {pair: reference.svc_cv_accuracy(X, y, *pair, folds) for pair in product(Cs, gammas)}
    return [pair for pair in accuracy if accuracy[pair] == max(accuracy.values())]


@check()
def tunes_through_a_tie(tune_svc: Answer) -> None:
    """when pairs tie for best, any of them will do"""
    chosen = [number_of(part) for part in parts_of(tune_svc(*tied_search()), 2)]
    require(any(np.allclose(chosen, pair) for pair in tied_pairs()), "Another pair has a better accuracy.")


def scores_well(model: Answer, labels: tuple) -> None:
    """On generated rows whose labels never leave the judge, the model is about as good as the reference."""
    rows, truth = unseen_rows(labels)
    predicted = array_of(model.attribute("predict")(rows), len(rows), kind=object)
    standard = np.mean(model.reference.attribute("predict")(rows) == truth)
    require(np.mean(predicted == truth) >= standard - 0.03, "The model is not accurate enough on new rows.")


def predicts_alike(model: Answer, labels: tuple) -> None:
    rows, _ = unseen_rows(labels)
    clear = np.abs(model.reference.attribute("decision_function")(rows)) > CLEAR_SCORE
    agrees(model.attribute("predict"), rows[clear])


@check()
def final_model_is_accurate(fit_final_model: Answer) -> None:
    """the model is accurate on new rows in raw units"""
    scores_well(fit_final_model.result_of(*final_search(WORDS, 1)), WORDS)


@check()
def final_model_is_refitted(fit_final_model: Answer) -> None:
    """it is the best pair's model, fitted on all the rows"""
    X, y, Cs, gammas, folds = final_search(NUMBERS, 2)
    predicts_alike(fit_final_model.result_of(X, y, Cs[::-1], gammas[::-1], folds), NUMBERS)


@check(weight=2)
def baseline_from_training(baseline_accuracy: Answer) -> None:
    """the label is chosen on the training rows and scored on the test rows"""
    agrees(baseline_accuracy, np.array([0, 1, 1, 2, 1, 0, 1]), np.array([0, 1, 0, 2, 0, 1, 0, 0, 2]))
    agrees(baseline_accuracy, np.array([3, 0, 3, 1, 3]), np.array([3, 3, 1, 3]))
    agrees(baseline_accuracy, np.array([2, 2, 0]), np.array([0, 1, 1]))


@check()
def baseline_of_any_labels(baseline_accuracy: Answer) -> None:
    """negative and string labels"""
    agrees(baseline_accuracy, np.array([1, -1, -1]), np.array([-1, 1, 1, 1, -1]))
    agrees(baseline_accuracy, np.array(["ash", "oak", "oak", "elm"]), np.array(["oak", "ash", "elm"]))


@check()
def baseline_of_a_tie(baseline_accuracy: Answer) -> None:
    """a tie goes to the smallest label"""
    agrees(baseline_accuracy, np.array([9, 2, 16, 2, 9, 16, 1]), np.array([2, 9, 9, 16, 16, 16, 16]))
    agrees(baseline_accuracy, np.array([8, 3, 3, 8]), np.array([3, 3, 8]))


@check()
def approximation_is_accurate(fit_approximate_svm: Answer) -> None:
    """the model follows a curved boundary on new rows in raw units"""
    X, y = quadrants(3, 120, WORDS, RAW_UNITS, 0.15)
    scores_well(fit_approximate_svm.result_of(X, y, "nystroem", 0.5, 20, 7), WORDS)


@check()
def approximation_by_landmarks(fit_approximate_svm: Answer) -> None:
    """Nystroem gets the given gamma, n_components and seed"""
    X, y = quadrants(4, 110, NUMBERS, RAW_UNITS)
    predicts_alike(fit_approximate_svm.result_of(X, y, "nystroem", 2.5, 6, 11), NUMBERS)


@check()
def approximation_by_waves(fit_approximate_svm: Answer) -> None:
    """RBFSampler gets the given gamma, n_components and seed"""
    X, y = quadrants(5, 110, NUMBERS, RAW_UNITS)
    predicts_alike(fit_approximate_svm.result_of(X, y, "sampler", 1.8, 9, 23), NUMBERS)
