"""All that can be told of a user's agent without playing it. `files.reads` notes what it opens in play."""

import dis
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from freaks_env.files import expand_home
from freaks_experiments.files.reads import read_by
from freaks_experiments.identity.sources import source_files, trained_files, users_modules
from freaks_experiments.identity.values import Digester, joined

_WEIGHTS = {".bin", ".ckpt", ".gguf", ".h5", ".joblib", ".keras", ".msgpack", ".npy", ".npz", ".onnx"}
_WEIGHTS |= {".pickle", ".pkl", ".pt", ".pth", ".safetensors", ".zip"}


class Survey(Digester):
    """An agent's code and values, and the files and environment variables that they name.

    Args:
        agent: A function, a class or an object.

    Attributes:
        files: Its source files, and the weights that it names. These are part of `whole_digest`.
        late_modules: The user's modules that its functions import when they are called.
        other_files: Those modules' files, and the others that it names or has read. Any may prove to be its log.
    """

    def __init__(self, agent: object) -> None:
        super().__init__()
        home = str(getattr(agent, "__module__", ""))
        self._held = self.digest(agent)
        named = dict(self._named_files())
        weights = [file for file, is_weights in named.values() if is_weights]
        self.files = [*source_files(self.modules | {home}, home.partition(".")[0]), *weights]
        late = users_modules(self._imported_late())
        self.late_modules = set(late)
        others = {*late.values(), *(file for file, _ in named.values()), *read_by(self.codes)}
        self.other_files = others - {*self.files, *(file.absolute() for file in self.files)}

    def whole_digest(self) -> bytes:
        """Of its code, its values, `files` and its environment variables. This may find an `obstacle`."""
        uses_environment = bool(self.names & {"environ", "getenv"})
        variables = {text: os.environ[text] for text in self.texts & os.environ.keys() if uses_environment}
        return joined(self._held, *sorted(map(self._contents, self.files)), repr(sorted(variables.items())).encode())

    def _contents(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError:
            self.obstacle = f"the path of a file that cannot be read, {path}"
            return b""

    def _named_files(self) -> Iterator[tuple[Path, tuple[Path, bool]]]:
        """Each by its real path, then as named, and whether it holds weights, which libraries often read in C."""
        sources = (getattr(sys.modules.get(name), "__file__", None) for name in self.modules)
        folders = {Path(), *(Path(file).parent for file in sources if file)}
        for text in self.texts:
            for path in (folder / expand_home(text) for folder in folders):
                with suppress(OSError, ValueError):
                    trained = trained_files(path) if "/" in text or os.sep in text else []
                    for file in trained or ([path] if path.is_file() else []):
                        yield file.resolve(), (file, bool(trained) or file.suffix in _WEIGHTS)

    def _imported_late(self) -> Iterator[str]:
        """Every name that may be a module. One that is loaded already is not opened again, so play will not show it."""
        if self.names & {"import_module", "__import__"}:
            yield from (text for text in self.texts if text.replace(".", "_").isidentifier())
        for code in self.codes:
            module = ""
            for step in dis.get_instructions(code):
                if step.opname == "IMPORT_NAME":
                    yield (module := step.argval)
                elif step.opname == "IMPORT_FROM":
                    yield f"{module}.{step.argval}"
