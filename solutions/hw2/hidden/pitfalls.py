"""Far queries, a rare class, and many dimensions."""

import numpy as np

from autograder.checks import Answer, agrees, check

from ..inputs import BINARY, WORDS, features, measurements, predictions

# Distances from the expanded square are good to about the root of the machine precision.
DISTANCE_TOLERANCE = 1e-4


@check(weight=2)
def between_two_distances(far_threshold: Answer) -> None:
    """the percentile interpolates between the distances to the nearest other rows"""
    agrees(far_threshold, measurements(11, 12, 3), 95, atol=DISTANCE_TOLERANCE)
    agrees(far_threshold, measurements(12, 9, 5), 42.5, atol=DISTANCE_TOLERANCE)
    agrees(far_threshold, measurements(13, 7, 1), 0.9, atol=DISTANCE_TOLERANCE)


@check()
def extreme_percentiles(far_threshold: Answer) -> None:
    """percentiles 0 and 100, and as few as two rows"""
    for n, percentile in ((10, 0), (10, 100), (2, 50)):
        agrees(far_threshold, measurements(14, n, 2), percentile, atol=DISTANCE_TOLERANCE)


@check()
def duplicate_rows(far_threshold: Answer) -> None:
    """a duplicate is another row, at distance 0"""
    X = np.round(4 * measurements(15, 8, 3))[[0, 1, 2, 3, 1, 4, 5, 6, 7, 4, 4]]
    for percentile in (50, 20, 80):
        agrees(far_threshold, X, percentile, atol=DISTANCE_TOLERANCE)


@check(weight=2)
def nearest_row_decides(flag_far: Answer) -> None:
    """a query is far when its nearest training row is beyond the threshold"""
    for seed, d, threshold in ((16, 3, 3.1), (17, 2, 0.3)):
        rows = measurements(seed, 30, d)
        agrees(flag_far, rows[:12], rows[12:], threshold)


@check()
def exactly_at_threshold(flag_far: Answer) -> None:
    """a query at exactly the threshold is not far"""
    X_train = np.array([[1.0, 2.0], [40.0, 2.0], [40.0, 50.0]])
    agrees(flag_far, X_train, np.array([[6.0, 14.0], [40.0, 16.0], [40.0, 37.0], [39.0, 3.0]]), 13.0)
    agrees(flag_far, X_train, np.array([[40.0, 2.5], [1.0, 2.0]]), 0.0)


@check()
def two_unequal_classes(balanced_accuracy: Answer) -> None:
    """a small class counts as much as a large one"""
    agrees(balanced_accuracy, *predictions(1, BINARY, (31, 7)))
    agrees(balanced_accuracy, *predictions(2, BINARY, (5, 19)))


@check()
def many_classes(balanced_accuracy: Answer) -> None:
    """any number of classes, with string or negative labels"""
    agrees(balanced_accuracy, *predictions(3, WORDS, (4, 21, 9)))
    agrees(balanced_accuracy, *predictions(4, (-3, 0, 2, 10), (5, 3, 17, 7)))


@check()
def classes_come_from_truth(balanced_accuracy: Answer) -> None:
    """the classes are those of y_true, whether or not they are predicted"""
    y_true, y_predicted = predictions(5, (0, 1, 2), (13, 7, 3))
    agrees(balanced_accuracy, y_true, np.minimum(y_predicted, 1))
    agrees(balanced_accuracy, np.minimum(y_true, 1), y_predicted)


@check(weight=2)
def contrast_of_a_cloud(distance_contrast: Answer) -> None:
    """the gap between the farthest and the nearest row, relative to the nearest"""
    for seed, n, d in ((18, 15, 3), (19, 7, 6)):
        rows = measurements(seed, n, d)
        agrees(distance_contrast, rows[1:], rows[0])


@check()
def contrast_in_any_dimension(distance_contrast: Answer) -> None:
    """one dimension, and more dimensions than rows"""
    for seed, d in ((20, 1), (21, 40)):
        rows = measurements(seed, 6, d)
        agrees(distance_contrast, rows[:-1], rows[-1])


@check(weight=2)
def best_columns_first(select_features: Answer) -> None:
    """the best columns come first, whatever their units"""
    agrees(select_features, *features(1, BINARY, (15, 15), 8), 4)
    agrees(select_features, *features(2, BINARY, (10, 10), 5), 1)


@check()
def unequal_classes(select_features: Answer) -> None:
    """classes weigh by their size, and may be many, with any labels"""
    agrees(select_features, *features(3, WORDS, (22, 3, 10), 9), 9)
    agrees(select_features, *features(4, (-2, 1, 5, 6), (3, 18, 4, 9), 8), 5)


@check()
def constant_column_last(select_features: Answer) -> None:
    """a constant column scores 0"""
    for seed, column, m in ((5, 2, 3), (6, 0, 5)):
        X, y = features(seed, BINARY, (8, 8), 4)
        agrees(select_features, np.insert(X, column, 64.0, axis=1), y, m)
