"""The process's entry point."""

import gc
import os
import sys

from skillmend.cli import main


def run() -> None:
    # An ASCII locale can hold neither a Chinese feedback line nor the path of a skill.
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Parsing makes many objects and few cycles. Collecting rarely, and not at exit, saves a tenth.
    gc.set_threshold(200_000)
    try:
        main(prog_name="skillmend")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
