"""Other correct answers. Each must earn full marks."""
