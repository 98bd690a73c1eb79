"""The value of a formula in one case: exact numbers, finite laws and simulated draws."""
