"""When the program began. The package imports this first, so a time limit covers its loading."""

from time import monotonic, process_time

BEGAN = monotonic() - process_time()
