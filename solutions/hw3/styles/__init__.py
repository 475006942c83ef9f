"""Other correct ways to answer. Each must earn full marks."""
