"""The `gan-generate` command: it becomes the C++ program, which takes its libtorch from this Python's torch."""

import importlib.util
import json
import os
import runpy
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    package = Path(__file__).parent
    built = json.loads((package.parent / "gan_ops" / "build.json").read_text())
    release = ".".join(built["torch"].split(".")[:2])
    wanted = f"torch {release}" + (f" for CUDA {built['cuda']}" if built["cuda"] else "")
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        sys.exit(f"error: gan-generate needs {wanted}. Run: pip install 'torch=={release}.*'")
    torch = Path(spec.origin).parent
    found = runpy.run_path(str(torch / "version.py"))
    if not found["__version__"].startswith(f"{release}.") or not (found["cuda"] or "").startswith(built["cuda"]):
        sys.exit(f"error: gan-generate needs {wanted}, but {torch} is {found['__version__']}. Install that one.")

    search_path = os.pathsep.join(filter(None, [str(torch / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(package / "gan-generate", ["gan-generate", *sys.argv[1:]], {**os.environ, "LD_LIBRARY_PATH": search_path})


if __name__ == "__main__":
    main()
