"""The checks that grader.check runs. They carry no points."""

import numpy as np

from autograder.checks import Answer, agrees, array_of, check, expect, require

W, B = np.array([2.0, -1.0]), 0.5
# Their scores are 2.5, 0.5, -3.5, -1.0 and 1.5.
ROWS = np.array([[2.0, 2.0], [1.0, 2.0], [-1.0, 2.0], [0.0, 1.5], [1.0, 1.0]])
LABELS = np.array([1, 1, -1, -1, -1])
FIRST, SECOND = np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([[1.0, 2.0], [0.0, 1.0], [-1.0, 0.5]])
CS, GAMMAS = [0.4, 4.0, 40.0], [0.15, 1.0, 6.0]
UNITS = np.array([1.0, 100.0])
NEW_ROWS = np.array([[x, y] for x in (-1.5, -0.5, 0.5, 1.5) for y in (-1.5, -0.5, 0.5, 1.5)]) * UNITS


def ring(seed: int) -> tuple[np.ndarray, np.ndarray, list]:
    """36 rows in unequal units, of class 1 away from the centre, and three folds of unequal size."""
    random = np.random.RandomState(seed)
    points = random.standard_t(3, size=(36, 2)).round(2)
    labels = (np.abs(points).sum(axis=1) + random.normal(0, 0.4, 36).round(3) > 1.6005).astype(int)
    fold_of_row = np.arange(36) % 9 // 2 % 3
    folds = [(np.flatnonzero(fold_of_row != n), np.flatnonzero(fold_of_row == n)) for n in range(3)]
    return (points * UNITS).round(2), labels, folds


@check()
def labels_of_five_rows(linear_predict: Answer) -> None:
    """five rows, one of them on the hyperplane"""
    rows = np.array([[2.0, 1.0], [0.0, 3.0], [1.0, 1.0], [1.0, 1.5], [1.0, 0.5]])
    agrees(linear_predict, W, -1.0, rows)


@check()
def width_of_two_weights(margin_width: Answer) -> None:
    """two weights"""
    agrees(margin_width, np.array([6.0, -8.0]))


@check()
def width_of_three_weights(margin_width: Answer) -> None:
    """three weights"""
    agrees(margin_width, np.array([1.0, 2.0, 2.0]))


@check()
def hinge_of_four_rows(hinge_loss: Answer) -> None:
    """rows beyond the margin, inside it and on the wrong side"""
    agrees(hinge_loss, np.array([3.5, 0.25, 2.0, -0.75]), np.array([1, 1, -1, -1]))


@check()
def hinge_of_three_rows(hinge_loss: Answer) -> None:
    """one row far beyond its margin, and two inside"""
    agrees(hinge_loss, np.array([-6.0, 0.5, 0.75]), np.array([-1, 1, 1]))


@check()
def slacks_of_five_rows(slacks: Answer) -> None:
    """rows beyond the margin, on it, inside it and on the wrong side"""
    agrees(slacks, W, B, ROWS, LABELS)


@check()
def objective_of_five_rows(svm_objective: Answer) -> None:
    """five rows, two of them with slack"""
    agrees(svm_objective, W, B, ROWS, LABELS, 4.0)


@check()
def supports_of_seven_rows(find_support_vectors: Answer) -> None:
    """seven rows, in every position"""
    args = np.array([3.0, 1.0, -0.5, 2.0, -1.125, -4.0, 1.25]), np.array([1, 1, -1, -1, -1, -1, 1]), 0.25
    found = array_of(find_support_vectors(*args), None, kind=int)
    expect(np.sort(found), find_support_vectors.reference(*args))


@check()
def subgradient_of_six_rows(svm_subgradient: Answer) -> None:
    """six rows: three with slack, and one exactly on its margin"""
    agrees(svm_subgradient, W, B, np.vstack([ROWS, [1.0, 3.0]]), np.append(LABELS, 1), 4.0)


@check()
def a_single_step(train_linear_svm: Answer) -> None:
    """one step"""
    agrees(train_linear_svm, ROWS, LABELS, 2.0, 0.11, 1)


@check()
def four_steps(train_linear_svm: Answer) -> None:
    """four steps"""
    agrees(train_linear_svm, ROWS, LABELS, 2.0, 0.11, 4)


@check()
def lifts_two_rows(lift: Answer) -> None:
    """two rows"""
    agrees(lift, np.array([[3.0, 4.0], [-1.0, 2.0]]))


@check()
def polynomial_of_few_rows(polynomial_kernel: Answer) -> None:
    """two rows against three"""
    agrees(polynomial_kernel, FIRST, SECOND, 3, 0.5, 2.0)


@check()
def rbf_of_few_rows(rbf_kernel: Answer) -> None:
    """two rows against three"""
    agrees(rbf_kernel, FIRST, SECOND, 0.25)


@check()
def rbf_of_rows_with_themselves(rbf_kernel: Answer) -> None:
    """rows against themselves, where rounding matters"""
    rows = np.random.RandomState(0).uniform(0, 3, size=(12, 5)).round(1)
    kernel = array_of(rbf_kernel(rows, rows, 0.25), 12, 12)
    require(not np.isnan(kernel).any(), "Returned NaN. Look at the docstring's warning about equal rows.")
    expect(kernel, rbf_kernel.reference(rows, rows, 0.25))


@check()
def decision_of_two_queries(svm_decision: Answer) -> None:
    """two queries and three support vectors"""
    agrees(svm_decision, FIRST, SECOND, np.array([2.0, -0.5, -1.5]), 0.75, 0.25)


@check()
def accuracy_on_a_ring(svc_cv_accuracy: Answer) -> None:
    """36 rows in unequal units, and three folds"""
    X, y, folds = ring(15)
    agrees(svc_cv_accuracy, X, y, 40.0, 0.15, folds)


@check()
def tunes_on_a_ring(tune_svc: Answer) -> None:
    """nine pairs, of which one is best"""
    X, y, folds = ring(60)
    agrees(tune_svc, X, y, CS, GAMMAS, folds)


@check()
def tunes_on_another_ring(tune_svc: Answer) -> None:
    """two values of C and three of gamma"""
    X, y, folds = ring(58)
    agrees(tune_svc, X, y, [40.0, 2.0], GAMMAS, folds)


@check()
def final_model_on_a_ring(fit_final_model: Answer) -> None:
    """the model predicts new rows in raw units"""
    X, y, folds = ring(9)
    agrees(fit_final_model.result_of(X, y, CS[::2], GAMMAS[::2], folds).attribute("predict"), NEW_ROWS)


@check()
def baseline_of_numbers(baseline_accuracy: Answer) -> None:
    """the commonest label differs between training and test"""
    agrees(baseline_accuracy, np.array([2, 0, 2, 1, 2]), np.array([0, 0, 2, 0, 1, 0, 1, 0]))


@check()
def baseline_of_tied_words(baseline_accuracy: Answer) -> None:
    """string labels that tie"""
    agrees(baseline_accuracy, np.array(["dog", "cat", "cat", "dog"]), np.array(["cat", "dog", "dog", "dog"]))


@check()
def landmarks_on_a_ring(fit_approximate_svm: Answer) -> None:
    """Nystroem with five components"""
    X, y, _ = ring(30)
    agrees(fit_approximate_svm.result_of(X, y, "nystroem", 3.0, 5, 1).attribute("predict"), NEW_ROWS)


@check()
def waves_on_a_ring(fit_approximate_svm: Answer) -> None:
    """RBFSampler with five components"""
    X, y, _ = ring(31)
    agrees(fit_approximate_svm.result_of(X, y, "sampler", 3.0, 5, 1).attribute("predict"), NEW_ROWS)
