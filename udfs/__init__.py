"""The science and the readers, on NumPy, SciPy and Arrow data."""

import time

IMPORTED_AT = time.time_ns()  # source that was edited after this may not be the code that is running
