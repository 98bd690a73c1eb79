"""Loading a suite, checking its claims on workers, and the record of the run."""
