"""The grading engine. It knows nothing about the subject of a homework."""
