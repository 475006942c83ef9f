from inspect import ismodule

import pytest

from solutions.hw1 import reference as hw1
from solutions.hw2 import reference as hw2
from solutions.hw3 import reference as hw3


@pytest.mark.parametrize("reference", [hw1, hw2, hw3], ids=["hw1", "hw2", "hw3"])
def test_supplied_cells_leave_no_name_that_a_student_might_give_a_helper(solved_notebook, reference):
    def is_supplied(value):
        imported = ismodule(value) or (callable(value) and value.__module__ not in (None, "builtins"))
        return not imported

    left = {name for name, value in vars(solved_notebook(reference)).items() if is_supplied(value)}
    left -= {*vars(reference), "plots", "printed"}
    assert left
    assert [name for name in left if not name.isupper() and "_" not in name] == []
