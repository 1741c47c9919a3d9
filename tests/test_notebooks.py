import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from tests.conftest import IN_FULL

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
SHORTER = {"steps=96_000": "steps=24_576", "steps=160_000": "steps=16_384", "GAMES = 1000": "GAMES = 100"}

every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def execute(path, folder):
    notebook = nbformat.read(path, as_version=4)
    for cell, (long, short) in product(notebook.cells, {} if IN_FULL else SHORTER.items()):
        cell.source = cell.source.replace(long, short)
    manager = AsyncKernelManager(transport="ipc", ip=str(folder / "kernel"))
    manager.kernel_spec.argv[0] = sys.executable  # whatever kernels the user has installed
    client = NotebookClient(notebook, manager, timeout=900, resources={"metadata": {"path": str(folder)}})
    return client.execute(cleanup_kc=True)


@every_notebook
def test_is_stored_without_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@every_notebook
def test_runs_and_draws_without_a_warning(path):
    with TemporaryDirectory() as folder:  # pytest's own may have too long a path for a socket
        outputs = [output for cell in execute(path, Path(folder)).cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]
