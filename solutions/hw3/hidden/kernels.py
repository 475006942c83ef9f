"""Lifting, kernels, and the score of an RBF SVM."""

import numpy as np

from autograder.checks import Answer, agrees, check

from ..inputs import normal


@check()
def lifts_many_rows(lift: Answer) -> None:
    """each row keeps x and y and gains z"""
    for n in (9, 25):
        agrees(lift, 2 * normal(n, n, 2))


@check()
def lifts_few_rows(lift: Answer) -> None:
    """one, two or three rows"""
    for n in (1, 2, 3):
        agrees(lift, normal(n, n, 2) - 1)


@check()
def plain_powers(polynomial_kernel: Answer) -> None:
    """any degree, with gamma = 1 and coef0 = 0"""
    for degree in (1, 2, 5):
        agrees(polynomial_kernel, normal(1, 4, 3), normal(2, 6, 3), degree, 1.0, 0.0)


@check(weight=2)
def scaled_and_shifted_powers(polynomial_kernel: Answer) -> None:
    """gamma and coef0 each play their part"""
    agrees(polynomial_kernel, normal(3, 5, 2), normal(4, 5, 2), 3, 0.4, 2.0)
    agrees(polynomial_kernel, normal(5, 1, 6), normal(6, 3, 6), 2, 2.5, -1.5)


@check()
def rbf_of_different_rows(rbf_kernel: Answer) -> None:
    """one entry for each pair of rows, with gamma = 1"""
    for m, n, d in ((4, 6, 2), (5, 5, 3), (1, 3, 1)):
        agrees(rbf_kernel, normal(m, m, d), normal(n + 10, n, d), 1.0)


@check()
def rbf_as_gamma_changes(rbf_kernel: Answer) -> None:
    """gamma sets how quickly the kernel falls off"""
    for gamma in (0.03, 2.5):
        agrees(rbf_kernel, normal(7, 3, 4) / 2, normal(8, 5, 4) / 2, gamma)


@check()
def rbf_of_equal_rows(rbf_kernel: Answer) -> None:
    """equal rows give 1, never NaN"""
    for n in (20, 7):
        rows = normal(n, n, 9) + 5
        agrees(rbf_kernel, rows, np.vstack([rows, rows[:2]]), 0.1)


@check()
def vote_without_intercept(svm_decision: Answer) -> None:
    """each support vector votes by its coefficient and its closeness"""
    for n, s, gamma in ((7, 4, 0.6), (5, 5, 0.2)):
        agrees(svm_decision, normal(n, n, 3), normal(s + 20, s, 3), normal(s + 30, s), 0.0, gamma)


@check()
def vote_with_intercept(svm_decision: Answer) -> None:
    """the intercept counts once, for queries near and far"""
    vectors = normal(1, 6, 2)
    agrees(
        svm_decision, np.vstack([vectors[:2], normal(2, 3, 2), [[50, 50]]]), vectors, normal(3, 6), -0.4, 1.5
    )
    agrees(svm_decision, normal(4, 1, 2), vectors, normal(5, 6), 1.3, 0.3)
