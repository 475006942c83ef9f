"""Spellings of an order of growth."""

from autograder.checks import style


@style("training_time")
def training_time_in_theta() -> str:
    return "Θ(1)"


@style("training_space")
def space_with_the_labels() -> str:
    return "O(n(d + 1))"


@style("training_space")
def space_in_capitals() -> str:
    return "O(N x D)"


@style("training_space")
def space_without_a_wrapper() -> str:
    return "d*n"


@style("query_time")
def query_time_in_latex() -> str:
    return r"$\mathcal{O}(n \cdot d)$"


@style("query_time")
def query_time_with_selection() -> str:
    return "O(nd + kn)"


@style("query_time")
def query_time_as_a_sum() -> str:
    return "O(n·d) + O(n) + O(k)"


@style("sorted_query_time")
def sorted_time_factored() -> str:
    return "O(n (d + log(n)))"


@style("sorted_query_time")
def sorted_time_in_latex() -> str:
    return r"\Theta(n \log n + dn)"


@style("batch_time")
def batch_time_with_selection() -> str:
    return "O(m * (n*d + n))"


@style("vote_time")
def vote_time_in_two_passes() -> str:
    return "O(2k)"
