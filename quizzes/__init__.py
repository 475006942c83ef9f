"""Quiz banks, and the code that turns them into handouts, slides, exports and scores."""
