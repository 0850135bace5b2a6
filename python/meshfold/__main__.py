"""The `meshfold` command, which is a C program inside the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from meshfold import _core


def main() -> NoReturn:
    # Python ignores these, which the command and the ranks that it starts would inherit.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(Path(_core.__file__).parent / "bin" / "meshfold", ["meshfold", *sys.argv[1:]])


if __name__ == "__main__":
    main()
