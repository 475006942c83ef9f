"""What learners get wrong, question by question, each with the hint that it earns."""
