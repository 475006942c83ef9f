"""What kNN costs in time and space."""

from autograder.checks import mistake


@mistake(
    "lazy_learning",
    "Test rows have no labels that the model may see. Look at which rows your knn_predict searches.",
)
def searches_the_test_set() -> list[str]:
    return ["A", "B", "C", "E"]


@mistake("lazy_learning", "Look at your euclidean_distance: does it leave any feature out, or favour any?")
def selects_features() -> list[str]:
    return ["B", "C", "D", "E"]


@mistake(
    "lazy_learning",
    "One true statement is missing. What did training compute that a new row could put out of date?",
)
def new_rows_need_refitting() -> list[str]:
    return ["B", "C"]


@mistake(
    "training_time", "That is the cost of copying or reading the data. Does anything force fit to do either?"
)
def copies_the_data() -> str:
    return "O(nd)"


@mistake(
    "training_time", "That visits every row. What could fit work out from a row before any query is known?"
)
def visits_each_row() -> str:
    return "O(n)"


@mistake("training_time", "Distances between training rows are never needed. Read the three steps again.")
def precomputes_distances() -> str:
    return "O(n^2 d)"


@mistake("training_space", "That counts the rows. How many numbers does each hold?")
def one_number_a_row() -> str:
    return "O(n)"


@mistake("training_space", "Which k rows are needed depends on the query, and that is not known yet.")
def keeps_only_k_rows() -> str:
    return "O(kd)"


@mistake(
    "training_space", "The question counts all that the model depends on, even if fit did not allocate it."
)
def counts_only_the_reference() -> str:
    return "O(1)"


@mistake("training_space", "No table of distances between training rows is kept.")
def stores_all_distances() -> str:
    return "O(n^2)"


@mistake(
    "query_time", "That treats a distance as a single step. Look at what your euclidean_distance runs over."
)
def distance_in_one_step() -> str:
    return "O(n)"


@mistake("query_time", "That includes a full sort. Here the neighbours are selected without one.")
def sorts_the_distances() -> str:
    return "O(nd + n log n)"


@mistake("query_time", "To know which k rows are nearest, how many must be measured?")
def measures_only_k_rows() -> str:
    return "O(kd)"


@mistake("query_time", "That measures every pair of training rows. There is only one query.")
def compares_all_pairs() -> str:
    return "O(n^2 d)"


@mistake("sorted_query_time", "The sort is not absorbed by the distances: d may be small while n is huge.")
def sort_is_free() -> str:
    return "O(nd)"


@mistake("sorted_query_time", "That is the sort alone. The distances have to be computed first.")
def sort_alone() -> str:
    return "O(n log n)"


@mistake(
    "sorted_query_time",
    "That recomputes a distance at every comparison. Steps that follow each other do not multiply.",
)
def multiplies_the_steps() -> str:
    return "O(nd log n)"


@mistake(
    "batch_time",
    "Each query needs its own distances. One matrix product does that work sooner, but does no less of it.",
)
def queries_share_the_work() -> str:
    return "O(nd)"


@mistake("batch_time", "That counts the distances. What does each one cost?")
def counts_the_entries() -> str:
    return "O(mn)"


@mistake("batch_time", "That is the time to read the inputs. How many pairs of rows are measured?")
def reads_the_inputs() -> str:
    return "O(md + nd)"


@mistake("vote_time", "In this question k is a variable, and each label has to be read.")
def vote_is_constant() -> str:
    return "O(1)"


@mistake("vote_time", "Only the neighbours vote, and they have already been found.")
def all_rows_vote() -> str:
    return "O(n)"


@mistake("vote_time", "That sorts the labels, as np.unique does. The question counts them in a dictionary.")
def sorts_the_labels() -> str:
    return "O(k log k)"


@mistake(
    "vote_time", "That counts through all the labels again for each one. A dictionary needs no second count."
)
def recounts_for_each_label() -> str:
    return "O(k^2)"
