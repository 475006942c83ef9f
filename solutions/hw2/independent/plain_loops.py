"""A synthetic solution, model-written from the student notebook alone, in a plain-loops beginner's style."""

import math

import pandas as pd
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler


def average(numbers):
    total = 0.0
    for number in numbers:
        total += number
    return total / len(numbers)


def get_column(X, j):
    column = []
    for row in X:
        column.append(float(row[j]))
    return column


def pick(items, indices):
    picked = []
    for i in indices:
        picked.append(items[i])
    return picked


def sum_of_squares(column):
    mean = average(column)
    total = 0.0
    for value in column:
        total += (value - mean) ** 2
    return total


def scale_rows(X, means, deviations):
    scaled = []
    for row in X:
        new_row = []
        for j in range(len(row)):
            new_row.append((float(row[j]) - means[j]) / deviations[j])
        scaled.append(new_row)
    return scaled


sound_practices = ["A", "D", "E"]


def standardize(X_train, X_other):
    means = []
    deviations = []
    for j in range(len(X_train[0])):
        column = get_column(X_train, j)
        means.append(average(column))
        if min(column) == max(column):
            deviations.append(1)
        else:
            deviations.append(math.sqrt(sum_of_squares(column) / len(column)))
    return scale_rows(X_train, means, deviations), scale_rows(X_other, means, deviations)


harmless_changes = ["B", "C"]


def kfold_indices(n, n_folds):
    folds = []
    for fold in range(n_folds):
        train = []
        validation = []
        for i in range(n):
            if i % n_folds == fold:
                validation.append(i)
            else:
                train.append(i)
        folds.append((train, validation))
    return folds


def distance(u, v, metric):
    if metric == "euclidean":
        return math.dist(u, v)
    if metric == "cosine":
        lengths = math.hypot(*u) * math.hypot(*v)
        if lengths == 0:
            return 1
        dot = 0.0
        for j in range(len(u)):
            dot += u[j] * v[j]
        return 1 - dot / lengths
    gaps = []
    for j in range(len(u)):
        gaps.append(abs(u[j] - v[j]))
    if metric == "manhattan":
        return sum(gaps)
    return max(gaps)


def predict_one(X_train, y_train, query, k, metric):
    pairs = []
    for i in range(len(X_train)):
        pairs.append((distance(X_train[i], query, metric), i))
    pairs.sort()
    votes = {}
    for _, i in pairs[:k]:
        votes[y_train[i]] = votes.get(y_train[i], 0) + 1
    return max(votes, key=votes.get)


def scaled_accuracy(X_train, y_train, X_other, y_other, k, metric="euclidean"):
    Z_train, Z_other = standardize(X_train, X_other)
    correct = 0
    for i in range(len(Z_other)):
        if predict_one(Z_train, y_train, Z_other[i], k, metric) == y_other[i]:
            correct += 1
    return correct / len(Z_other)


def run_folds(X, y, k, folds, metric):
    scores = []
    for train, validation in folds:
        score = scaled_accuracy(
            pick(X, train), pick(y, train), pick(X, validation), pick(y, validation), k, metric
        )
        scores.append(score)
    return average(scores)


def cross_val_accuracy(X, y, k, folds):
    return run_folds(X, y, k, folds, "euclidean")


why_cross_validate = "B"
fit_count = 8 * 5 + 1


def error_curves(X, y, ks, folds):
    training_folds = []
    for fold in folds:
        training_folds.append((fold[0], fold[0]))
    training_errors = []
    validation_errors = []
    for k in ks:
        training_errors.append(1 - cross_val_accuracy(X, y, k, training_folds))
        validation_errors.append(1 - cross_val_accuracy(X, y, k, folds))
    return training_errors, validation_errors


elbow = "C"
raising_k = ["A", "D"]
overfitted_model = "A"
underfitting_remedies = ["B", "E"]


def choose_k(X, y, ks, folds):
    best_k = None
    best_score = -1
    for k in sorted(ks):
        score = cross_val_accuracy(X, y, k, folds)
        print("k =", k, "score =", score)
        if score > best_score or math.isclose(score, best_score):
            best_k = k
            best_score = score
    return best_k


def tune_and_test(X_train, y_train, X_test, y_test, ks, folds):
    k = choose_k(X_train, y_train, ks, folds)
    return k, scaled_accuracy(X_train, y_train, X_test, y_test, k)


def metric_accuracies(X, y, k, metrics, folds):
    results = []
    for metric in metrics:
        results.append(run_folds(X, y, k, folds, metric))
    return results


metric_for_documents = "B"


def far_threshold(X_train, percentile):
    nearest = []
    for i in range(len(X_train)):
        best = math.inf
        for j in range(len(X_train)):
            if i != j:
                best = min(best, math.dist(X_train[i], X_train[j]))
        nearest.append(best)
    nearest.sort()
    position = percentile / 100 * (len(nearest) - 1)
    below = math.floor(position)
    above = math.ceil(position)
    return nearest[below] + (position - below) * (nearest[above] - nearest[below])


def flag_far(X_train, X_query, threshold):
    flags = []
    for query in X_query:
        is_far = True
        for row in X_train:
            if math.dist(row, query) <= threshold:
                is_far = False
                break
        flags.append(is_far)
    return flags


far_prediction = "D"


def balanced_accuracy(y_true, y_predicted):
    totals = {}
    correct = {}
    for i in range(len(y_true)):
        label = y_true[i]
        if label not in totals:
            totals[label] = 0
            correct[label] = 0
        totals[label] += 1
        if y_predicted[i] == label:
            correct[label] += 1
    recalls = []
    for label in totals:
        recalls.append(correct[label] / totals[label])
    return average(recalls)


hopeless_k = 81
mixed_accuracy = 0.9 * 0.9 + 0.1 * 0.1


def distance_contrast(X, query):
    distances = []
    for row in X:
        distances.append(math.dist(row, query))
    return (max(distances) - min(distances)) / min(distances)


cube_side = math.pow(0.01, 1 / 50)


def column_score(column, y):
    if min(column) == max(column):
        return 0
    groups = {}
    for i in range(len(column)):
        if y[i] not in groups:
            groups[y[i]] = []
        groups[y[i]].append(column[i])
    mean = average(column)
    between = 0.0
    for values in groups.values():
        between += len(values) * (average(values) - mean) ** 2
    return between / sum_of_squares(column)


def select_features(X, y, m):
    pairs = []
    for j in range(len(X[0])):
        pairs.append((column_score(get_column(X, j), y), j))
    pairs.sort(reverse=True)
    best = []
    for i in range(m):
        best.append(pairs[i][1])
    return best


noise_lessons = ["B", "D"]
too_good_to_be_true = "C"


def complete_rows(table, features, target):
    rows = []
    targets = []
    for record in table.to_dict("records"):
        complete = not pd.isna(record[target])
        row = []
        for name in features:
            if pd.isna(record[name]):
                complete = False
            row.append(record[name])
        if complete:
            rows.append(row)
            targets.append(record[target])
    print("kept", len(rows), "of", len(table))
    return pd.DataFrame(rows, columns=features), targets


def fit_species_model(table, k):
    features = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    X, y = complete_rows(table, features, "species")
    model = Pipeline([("scaler", StandardScaler()), ("knn", KNeighborsClassifier(n_neighbors=k))])
    model.fit(X, y)
    return model


def fit_mass_model(table, k):
    features = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    X, y = complete_rows(table, features, "body_mass_g")
    knn = KNeighborsRegressor(n_neighbors=k, weights="distance")
    model = Pipeline([("scaler", StandardScaler()), ("knn", knn)])
    model.fit(X, y)
    return model
