"""Right answers that differ from the reference. Each must earn full marks."""
