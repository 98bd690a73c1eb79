"""All that a proof about every law trusts, beside the checker of inequalities."""
