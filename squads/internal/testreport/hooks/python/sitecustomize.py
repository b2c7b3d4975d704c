"""Python runs this at its start. It has no functions, since Python 2 must be able to read it."""

import os
import sys

here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]

# This file hides the user's or the system's own. Python 2 would empty a module that nothing refers to.
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules.setdefault("sitecustomize", ours)
    if sys.version_info >= (3, 6) and os.environ.get("SQUADLS_TEST_REPORTS"):
        sys.path.append(here)
        import squadls_imports
