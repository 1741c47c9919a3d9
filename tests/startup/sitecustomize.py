"""Python runs this in every process that a test starts, since conftest.py puts its folder on PYTHONPATH.

Importing Numba and torch makes millions of objects that last. Searching them for garbage, as they come and again at
exit, takes a third of a short process's time.
"""

import atexit
import gc

gc.set_threshold(50_000, 20, 20)
atexit.register(gc.freeze)
