"""How often a right value fails against a simulation."""

import math

# Probabilities and distributions are tested exactly, at this level.
EXACTLY_TESTED = ("probability", "distribution")
LEVEL = 1e-7
# A mean may be this far off. Its level is the normal tail beyond, and so approximate.
STANDARD_ERRORS = 5
LEVEL_FOR_A_MEAN = math.erfc(STANDARD_ERRORS / math.sqrt(2))
