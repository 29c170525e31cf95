"""Refreshes the explorer's layout library from npm. Run it after changing a version here; it needs Node."""

import subprocess
import tempfile
from pathlib import Path

PACKAGES = {"@dagrejs/dagre": "3.1.5", "@dagrejs/graphlib": "4.1.0"}  # dagre's bundle holds graphlib
STATIC = Path(__file__).parent.parent / "src/archmate/ui/explorer/static"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pinned = [f"{name}@{version}" for name, version in PACKAGES.items()]
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, *pinned], check=True)
        modules = Path(folder, "node_modules")
        bundle = (modules / "@dagrejs/dagre/dist/dagre.min.js").read_text()
        licences = [f"{name} {PACKAGES[name]}\n\n{(modules / name / 'LICENSE').read_text()}" for name in PACKAGES]
    notice = "\n".join(licences)
    code = "\n".join(line for line in bundle.splitlines() if not line.startswith(("//# source", "/*! For license")))
    exports = "export const Graph = dagre.Graph;\nexport const layout = dagre.layout;\n"
    (STATIC / "dagre.js").write_text(f"/*! Written by scripts/vendor_explorer.py.\n\n{notice}*/\n{code}\n{exports}")


if __name__ == "__main__":
    main()
