"""Machine code for many runs at once, from the formulas' trees."""
