"""Expectations as numbers: the second opinion, which shares no formula with `exact`."""
