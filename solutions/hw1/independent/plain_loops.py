"""A synthetic solution, model-written from the student notebook alone, in a plain-loops beginner's style."""

import math

import numpy as np


def dot(u, v):
    total = 0.0
    for i in range(len(u)):
        total += float(u[i]) * float(v[i])
    return total


def average(numbers):
    total = 0.0
    for number in numbers:
        total += float(number)
    return total / len(numbers)


def euclidean_distance(u, v):
    total = 0.0
    for i in range(len(u)):
        difference = float(u[i]) - float(v[i])
        total += difference * difference
    return math.sqrt(total)


def manhattan_distance(u, v):
    total = 0
    for i in range(len(u)):
        total += math.fabs(u[i] - v[i])
    return total


longest_walk = math.sqrt(2)


def cosine_distance(u, v):
    similarity = dot(u, v) / (math.sqrt(dot(u, u)) * math.sqrt(dot(v, v)))
    if similarity > 1:
        return 0
    if similarity < -1:
        return 2
    return 1 - similarity


def subtract_mean(u):
    mean = average(u)
    centred = []
    for value in u:
        centred.append(value - mean)
    return centred


def correlation_distance(u, v):
    return cosine_distance(subtract_mean(u), subtract_mean(v))


negative_image = 2


def mahalanobis_distance(u, v, cov):
    inverse = np.linalg.inv(cov).tolist()
    total = 0.0
    for i in range(len(u)):
        for j in range(len(u)):
            total += (u[i] - v[i]) * inverse[i][j] * (u[j] - v[j])
    return math.sqrt(total)


change_of_units = "D"


def edit_distance(a, b):
    table = {}
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            if i == 0:
                table[i, j] = j
            elif j == 0:
                table[i, j] = i
            else:
                delete = table[i - 1, j] + 1
                insert = table[i, j - 1] + 1
                pair = table[i - 1, j - 1]
                if a[i - 1] != b[j - 1]:
                    pair += 1
                table[i, j] = min(delete, insert, pair)
    return table[len(a), len(b)]


boundary_pieces = "B"
after_rotation = ["A", "C"]


def distance_matrix(A, B):
    print("rows:", len(A), "columns:", len(B))
    matrix = []
    for a in A:
        row = []
        for b in B:
            row.append(euclidean_distance(a, b))
        matrix.append(row)
    return matrix


hardest_pair = "C"
by_hand_votes = [3, 5]


def nearest_neighbors(X_train, query, k):
    pairs = []
    for i in range(len(X_train)):
        pairs.append((euclidean_distance(X_train[i], query), i))
    pairs.sort()
    indices = []
    for i in range(k):
        indices.append(pairs[i][1])
    return indices


def find_winner(totals):
    winner = None
    for label in sorted(totals):
        if winner is None or totals[label] > totals[winner]:
            winner = label
    if isinstance(winner, str):
        return str(winner)
    return int(winner)


def majority_vote(labels):
    counts = {}
    for label in labels:
        if label in counts:
            counts[label] += 1
        else:
            counts[label] = 1
    return find_winner(counts)


def knn_predict(X_train, y_train, X_query, k):
    predictions = []
    for query in X_query:
        labels = []
        for i in nearest_neighbors(X_train, query, k):
            labels.append(y_train[i])
        predictions.append(majority_vote(labels))
    return predictions


effect_of_k = ["B", "D"]
accuracy_at_full_k = 71 / 178
outvoting_k = 3
by_hand_share = (1 + 1 / 6) / (1 + 1 / 2 + 1 / 5 + 1 / 6 + 1 / 8)


def weighted_vote(labels, distances):
    exact_matches = []
    for i in range(len(labels)):
        if distances[i] == 0:
            exact_matches.append(labels[i])
    if len(exact_matches) > 0:
        return majority_vote(exact_matches)
    totals = {}
    for i in range(len(labels)):
        if labels[i] not in totals:
            totals[labels[i]] = 0
        totals[labels[i]] += 1 / distances[i]
    return find_winner(totals)


def weighted_knn_predict(X_train, y_train, X_query, k):
    predictions = []
    for query in X_query:
        labels = []
        distances = []
        for i in nearest_neighbors(X_train, query, k):
            labels.append(y_train[i])
            distances.append(euclidean_distance(X_train[i], query))
        predictions.append(weighted_vote(labels, distances))
    return predictions


weighted_at_full_k = "A"


def median(numbers):
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    if len(ordered) % 2 == 1:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2


def knn_regress(X_train, y_train, X_query, k, statistic):
    print("using the", statistic)
    predictions = []
    for query in X_query:
        targets = []
        for i in nearest_neighbors(X_train, query, k):
            targets.append(float(y_train[i]))
        if statistic == "mean":
            predictions.append(average(targets))
        else:
            predictions.append(median(targets))
    return predictions


beyond_the_data = "C"
lazy_learning = ["B", "C", "E"]
training_time = "O( 1 )"
training_space = "O(d x n)"
query_time = "O(D*N)"
sorted_query_time = "O(n*(log2(n) + d))"
batch_time = "O(d * n * m)"
vote_time = "Theta(k)"
