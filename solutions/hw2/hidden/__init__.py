"""The checks that carry the points.

The seeds of the kNN inputs are chosen: no result hangs on a tied distance, vote or accuracy, and each wrong
way of tuning gives another answer than the right one. The tests of this homework hold them to that.
"""
