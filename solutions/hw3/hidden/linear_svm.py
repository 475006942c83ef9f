"""Hyperplanes, the soft margin and subgradient descent."""

import numpy as np

from autograder.checks import Answer, agrees, array_of, check, expect, parts_of, require

from ..inputs import hyperplane_and_rows, normal, signs

# Scores under this plane are exact: 1, -1, 0, 3, -2.5 and 0.5.
PLANE = np.array([2.0, -0.5]), -1.0
EXACT_ROWS = np.array([[1.5, 2.0], [1.0, 4.0], [1.0, 2.0], [1.0, -4.0], [-0.5, 1.0], [0.5, -1.0]])
# The first, second, fourth and fifth rows, so labelled, have no slack.
NO_SLACK = EXACT_ROWS[[0, 1, 3, 4]], np.array([1, -1, 1, -1])


@check(weight=2)
def predicts_sides(linear_predict: Answer) -> None:
    """each side of the hyperplane gets its label, in any dimension"""
    for seed, d in enumerate((2, 1, 5)):
        agrees(linear_predict, *hyperplane_and_rows(seed, 30, d)[:3])


@check()
def predicts_on_the_plane(linear_predict: Answer) -> None:
    """a score of exactly 0 gives +1"""
    agrees(linear_predict, *PLANE, EXACT_ROWS)
    agrees(linear_predict, np.array([1.0, 1.0]), 0.0, np.array([[-3.0, 2.75], [2.0, -2.0]]))


@check()
def width_in_the_plane(margin_width: Answer) -> None:
    """the width for two features"""
    for w in ([5.0, -12.0], [0.1, 0.2], [0.0, -8.0]):
        agrees(margin_width, np.array(w))


@check()
def width_in_any_dimension(margin_width: Answer) -> None:
    """the width for one feature, and for many"""
    for d in (7, 1, 30):
        agrees(margin_width, normal(d, d))


@check(weight=2)
def hinge_of_mixed_rows(hinge_loss: Answer) -> None:
    """the mean loss of rows on every side of the margins"""
    for n in (12, 41):
        agrees(hinge_loss, 2 * normal(n, n), signs(n, n))


@check()
def hinge_of_correct_rows(hinge_loss: Answer) -> None:
    """a correct row costs something only inside its margin"""
    agrees(hinge_loss, np.array([0.25, -0.5, 4.0, -1.0]), np.array([1, -1, 1, -1]))
    agrees(hinge_loss, np.array([1.0, -7.0, 2.5]), np.array([1, -1, 1]))


@check()
def hinge_of_one_row(hinge_loss: Answer) -> None:
    """a single row on the wrong side"""
    agrees(hinge_loss, np.array([2.5]), np.array([-1]))
    agrees(hinge_loss, np.array([-40.0]), np.array([1]))


@check(weight=2)
def slacks_of_mixed_rows(slacks: Answer) -> None:
    """one slack for each row, in any dimension"""
    for seed, d in enumerate((2, 1, 6)):
        agrees(slacks, *hyperplane_and_rows(seed, 15, d))


@check()
def slacks_at_the_edges(slacks: Answer) -> None:
    """rows on a margin, beyond it, and on the boundary"""
    agrees(slacks, *PLANE, EXACT_ROWS, np.array([1, -1, -1, 1, -1, 1]))
    agrees(slacks, *PLANE, *NO_SLACK)


@check()
def objective_without_slack(svm_objective: Answer) -> None:
    """with no slack, only the size of w counts"""
    agrees(svm_objective, *PLANE, *NO_SLACK, 7.0)
    agrees(svm_objective, 3 * PLANE[0], 3 * PLANE[1], *NO_SLACK, 0.5)


@check()
def objective_with_slack(svm_objective: Answer) -> None:
    """both terms, with C = 1"""
    for seed, d in enumerate((2, 5)):
        agrees(svm_objective, *hyperplane_and_rows(seed, 14, d), 1.0)


@check()
def objective_as_c_changes(svm_objective: Answer) -> None:
    """C sets the price of slack"""
    for C in (0.05, 30.0):
        agrees(svm_objective, *hyperplane_and_rows(3, 11, 3), C)


def finds_the_same_rows(answer: Answer, scores: np.ndarray, y: np.ndarray, tol: float) -> None:
    found = array_of(answer(scores, y, tol), None, kind=int)
    require(np.array_equal(np.sort(found), answer.reference(scores, y, tol)), "Returned the wrong rows.")


@check(weight=2)
def supports_of_mixed_rows(find_support_vectors: Answer) -> None:
    """rows inside the margin and on the wrong side, and no others"""
    for n in (14, 35):
        finds_the_same_rows(find_support_vectors, 2 * normal(n, n), signs(n, n), 0.001)
    finds_the_same_rows(find_support_vectors, np.array([3.0, -1.5]), np.array([1, -1]), 0.001)


@check()
def supports_on_the_margin(find_support_vectors: Answer) -> None:
    """rows on the margin, or past it by tol or less"""
    scores, y = np.array([2.0, -1.0, 1.125, 1.0, -1.25, -1.375, 0.875]), np.array([1, -1, 1, 1, -1, -1, 1])
    for tol in (0.0, 0.25):
        finds_the_same_rows(find_support_vectors, scores, y, tol)


@check()
def subgradient_for_w(svm_subgradient: Answer) -> None:
    """the part for w"""
    for seed, d, C in ((0, 2, 1.0), (1, 5, 0.3)):
        args = *hyperplane_and_rows(seed, 16, d), C
        expect(parts_of(svm_subgradient(*args), 2)[0], svm_subgradient.reference(*args)[0])


@check()
def subgradient_for_b(svm_subgradient: Answer) -> None:
    """the part for b"""
    for seed, d, C in ((2, 3, 1.0), (3, 1, 2.5)):
        args = *hyperplane_and_rows(seed, 19, d), C
        expect(parts_of(svm_subgradient(*args), 2)[1], svm_subgradient.reference(*args)[1])


@check()
def subgradient_at_the_corner(svm_subgradient: Answer) -> None:
    """rows on or beyond their margin add nothing"""
    agrees(svm_subgradient, *PLANE, EXACT_ROWS, np.array([1, -1, 1, 1, -1, 1]), 2.0)
    agrees(svm_subgradient, *PLANE, *NO_SLACK, 2.0)


@check()
def one_step(train_linear_svm: Answer) -> None:
    """the first step, from zeros"""
    for d in (2, 4):
        agrees(train_linear_svm, normal(d, 10, d), signs(d, 10), 0.5, 0.1, 1)


@check(weight=2)
def many_steps(train_linear_svm: Answer) -> None:
    """later steps shrink as stated, and the last w and b are returned"""
    for d, C, step_size, n_steps in ((3, 2.0, 0.2, 4), (2, 0.7, 0.5, 15)):
        y = signs(d, 20)
        agrees(train_linear_svm, normal(d, 20, d) + 0.6 * y[:, None], y, C, step_size, n_steps)
