"""Known mistakes, written as a learner would write them. A hint names the mistake and never the fix."""
