"""Choosing the functions and the constants of a theorem, in floating point. It only proposes."""
