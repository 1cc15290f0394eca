"""The process's entry point."""

import os
import sys

from skillmend.cli import main


def run() -> None:
    # An ASCII locale can hold neither a Chinese feedback line nor the path of a skill.
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    main(prog_name="skillmend")


if __name__ == "__main__":
    run()
