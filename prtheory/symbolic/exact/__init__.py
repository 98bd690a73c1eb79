"""Expectations in closed form."""
