"""`python -m splitlint`."""

import os
import sys

if __name__ == "__main__":
    # Python put the working directory first, where a user's `random.py` would be imported and run.
    if sys.path[0] == os.getcwd():  # noqa: PTH109
        del sys.path[0]

    from splitlint.cli.main import main

    main()
