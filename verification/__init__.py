"""Tan and Vershynin, arXiv:1910.12837v1, as a suite of claims. `suite.SUITE` lists them."""
