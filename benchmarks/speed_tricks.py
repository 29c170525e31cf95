"""What each speed trick is worth, in a layer check of Dubbo. One that saves under a tenth should go.

python benchmarks/speed_tricks.py DUBBO
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from scan_speed import DUBBO_LAYERS, LAYERS, archmate, medians, row

HEAD_START = "import archmate.repository.head_start as module; module."
TRICKS = {
    "Listing on another core (repository/head_start.py)": ("warm", HEAD_START + "can_fork = lambda: False"),
    "Freeing no memory (__main__.py)": (
        "cold",
        "import atexit, gc; atexit.register = gc.disable = gc.freeze = gc.set_threshold = lambda *_: None",
    ),
}
RUNS = 15


def main():
    print("| Trick | Run | With | Without | Saves |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARCHMATE_HOME"] = f"{scratch}/home"
        root = shutil.copytree(sys.argv[1], Path(scratch, "dubbo"), symlinks=True)
        for title, (state, patch) in TRICKS.items():
            entrants = []
            # Both sides import the same modules in the same order; only the last statement is left out.
            for name, code in (("with", patch.rpartition(";")[0]), ("without", patch)):
                tool = archmate(root, LAYERS.format(**DUBBO_LAYERS, naming=""), name)
                start = [sys.executable, "-c", f"{code}; from archmate.__main__ import run; run()"]
                entrants.append((tool._replace(command=[*start, *tool.command[1:]]), "layer-dependency"))
            medians(entrants, "cold", 1)
            fast, slow = medians(entrants, state, RUNS)
            row(title, state, f"{fast * 1000:.0f} ms", f"{slow * 1000:.0f} ms", f"{1 - fast / slow:.0%}")


if __name__ == "__main__":
    main()
