"""`python -m gan_ops SCRIPT [ARGUMENT...]` runs a script after gan_ops.install()."""

import runpy
import sys
from pathlib import Path

from . import install

USAGE = """usage: python -m gan_ops SCRIPT [ARGUMENT...]

Runs a script of an NVlabs/stylegan3 checkout on the operators of gan_ops, as in
  python -m gan_ops gen_images.py --network=model.pkl --seeds=0-3 --outdir=out"""


def main(arguments: list[str]) -> int:
    if not arguments:
        print(USAGE, file=sys.stderr)
        return 2
    if arguments[0] in ("-h", "--help"):
        print(USAGE)
        return 0
    script = Path(arguments[0])
    if not script.is_file():
        print(f"gan_ops: there is no script '{script}'. Name a Python file first, then its arguments.", file=sys.stderr)
        return 2

    install()
    sys.argv = arguments
    sys.path.insert(0, str(script.resolve().parent))
    runpy.run_path(str(script.absolute()), run_name="__main__")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
