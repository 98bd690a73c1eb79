"""Expectations as numbers: the second opinion, which shares no formula with `exact`."""

import numpy as np

# The rules make and drop megabytes of arrays at each call. glibc hands such memory back to the
# system every time, which doubles their cost, until it has seen one block this large freed.
np.empty(2**24, np.uint8)
