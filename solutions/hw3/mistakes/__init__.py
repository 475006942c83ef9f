"""Known mistakes. Each is a hint for students, and a proof that the checks catch it."""
