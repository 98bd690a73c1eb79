"""Run notebooks from a clean kernel and save their outputs: all of them, or those named."""

import sys
from base64 import b64decode
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))


def executed(path):
    notebook = nbformat.read(path, as_version=4)
    return NotebookClient(notebook, timeout=600, record_timing=False).execute()


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or NOTEBOOKS):
        notebook = executed(path)
        nbformat.write(notebook, path)
        for cell in notebook.cells:
            if "export" in cell.metadata:  # a figure that the manual shows too
                image = b64decode(cell.outputs[-1].data["image/png"])
                (path.parent / cell.metadata.export).write_bytes(image)
        print(f"{path.name}: {path.stat().st_size // 1000} kB")
