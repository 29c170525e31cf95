"""How often the recovered style is right: python benchmarks/layer_styles.py FOLDER

FOLDER holds a checkout named OWNER+NAME of each GitHub repository in layer_styles.tsv. The styles there are
model-labelled, from each project's documents and layout. A project that blends two styles lists both.
"""

import sys
from pathlib import Path

from archmate.analysis.recovery import recover_layers
from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository


def main(folder):
    labels = dict(line.split("\t") for line in Path(__file__).with_suffix(".tsv").read_text().splitlines())
    right = 0
    for name, accepted in labels.items():
        style = recover_layers(Codebase(open_repository(folder / name.replace("/", "+")), tests=False)).style
        if style in accepted.split():
            right += 1
        else:
            print(f"{name}: {style}, labelled {accepted}")
    print(f"{right} of {len(labels)} right")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
