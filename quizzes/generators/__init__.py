"""Questions with fresh numbers in each version. Files whose names start with `_` hold no question.

`nearmark init` copies the other files into users' courses, where they go on importing from those: keep
their names and signatures.
"""
