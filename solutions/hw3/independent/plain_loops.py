"""A synthetic solution, model-written from the student notebook alone, in a plain-loops beginner's style."""

import math

from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC


def dot(u, v):
    total = 0.0
    for i in range(len(u)):
        total += float(u[i]) * float(v[i])
    return total


def linear_predict(w, b, X):
    labels = []
    for row in X:
        if dot(w, row) + b >= 0:
            labels.append(1)
        else:
            labels.append(-1)
    return labels


def margin_width(w):
    return 2 / math.sqrt(dot(w, w))


weight_norm_by_hand = 2 / 5


def hinge(score, label):
    if label * score >= 1:
        return 0
    return float(1 - label * score)


def hinge_loss(scores, y):
    total = 0
    for i in range(len(y)):
        total += hinge(scores[i], y[i])
    return total / len(y)


def slacks(w, b, X, y):
    result = []
    for i in range(len(X)):
        result.append(hinge(dot(w, X[i]) + b, y[i]))
    return result


def svm_objective(w, b, X, y, C):
    return 0.5 * dot(w, w) + C * sum(slacks(w, b, X, y))


outlier_effect = "C"


def find_support_vectors(scores, y, tol):
    indices = []
    for i in range(len(y)):
        if y[i] * scores[i] <= 1 + tol:
            indices.append(i)
    print("found", len(indices))
    return indices


support_vector_claims = ["B", "C", "E"]


def svm_subgradient(w, b, X, y, C):
    grad_w = []
    for weight in w:
        grad_w.append(float(weight))
    grad_b = 0
    for i in range(len(X)):
        label = int(y[i])
        if label * (dot(w, X[i]) + b) < 1:
            for j in range(len(w)):
                grad_w[j] -= C * label * float(X[i][j])
            grad_b -= C * label
    return grad_w, grad_b


def train_linear_svm(X, y, C, step_size, n_steps):
    w = [0.0] * len(X[0])
    b = 0.0
    for t in range(1, n_steps + 1):
        grad_w, grad_b = svm_subgradient(w, b, X, y, C)
        rate = step_size / math.sqrt(t)
        for j in range(len(w)):
            w[j] -= rate * grad_w[j]
        b -= rate * grad_b
    return w, b


descent_curve = "A"


def lift(X):
    lifted = []
    for row in X:
        x = float(row[0])
        y = float(row[1])
        lifted.append([x, y, x * x + y * y])
    return lifted


circle_radius = 3


def polynomial_kernel(A, B, degree, gamma, coef0):
    matrix = []
    for u in A:
        row = []
        for v in B:
            row.append(math.pow(gamma * dot(u, v) + coef0, degree))
        matrix.append(row)
    return matrix


def squared_distance(u, v):
    total = 0.0
    for i in range(len(u)):
        total += (float(u[i]) - float(v[i])) ** 2
    return total


def rbf_kernel(A, B, gamma):
    matrix = []
    for u in A:
        row = []
        for v in B:
            row.append(math.exp(-gamma * squared_distance(u, v)))
        matrix.append(row)
    return matrix


kernel_claims = ["A", "D"]


def svm_decision(X, support_vectors, dual_coef, intercept, gamma):
    scores = []
    for row in rbf_kernel(X, support_vectors, gamma):
        scores.append(dot(row, dual_coef) + float(intercept))
    return scores


distant_query = "D"
raising_c_and_gamma = "B"


def pick(items, indices):
    picked = []
    for i in indices:
        picked.append(items[i])
    return picked


def share_correct(predictions, labels):
    correct = 0
    for i in range(len(labels)):
        if predictions[i] == labels[i]:
            correct += 1
    return correct / len(labels)


def make_model(C, gamma):
    return Pipeline([("scaler", StandardScaler()), ("svm", SVC(kernel="rbf", C=C, gamma=gamma))])


def svc_cv_accuracy(X, y, C, gamma, folds):
    total = 0
    for train, validation in folds:
        model = make_model(C, gamma)
        model.fit(pick(X, train), pick(y, train))
        total += share_correct(model.predict(pick(X, validation)), pick(y, validation))
    return total / len(folds)


heat_map_claims = ["A", "C", "D"]


def tune_svc(X, y, Cs, gammas, folds):
    best_pair = None
    best_score = -1
    for C in Cs:
        for gamma in gammas:
            score = svc_cv_accuracy(X, y, C, gamma, folds)
            if score >= best_score:
                best_pair = (C, gamma)
                best_score = score
    print("best:", best_pair, best_score)
    return best_pair


def fit_final_model(X, y, Cs, gammas, folds):
    C, gamma = tune_svc(X, y, Cs, gammas, folds)
    model = make_model(C, gamma)
    model.fit(X, y)
    return model


def baseline_accuracy(y_train, y_test):
    counts = {}
    for label in y_train:
        counts[label] = counts.get(label, 0) + 1
    commonest = None
    for label in sorted(counts):
        if commonest is None or counts[label] > counts[commonest]:
            commonest = label
    return share_correct([commonest] * len(y_test), y_test)


after_the_test = "B"


def fit_approximate_svm(X, y, method, gamma, n_components, seed):
    steps = [("scaler", StandardScaler())]
    if method == "nystroem":
        steps.append(("map", Nystroem(gamma=gamma, n_components=n_components, random_state=seed)))
    else:
        steps.append(("map", RBFSampler(gamma=gamma, n_components=n_components, random_state=seed)))
    steps.append(("svm", LinearSVC()))
    model = Pipeline(steps)
    model.fit(X, y)
    return model


approximation_claims = ["B", "D"]
model_for_genes = "A"
model_for_machines = "D"
model_for_payments = "C"
