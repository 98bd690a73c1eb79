"""Counterexamples, and points where a formula is undefined."""
