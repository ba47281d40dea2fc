"""`python tests/python [OPTION...]` runs these tests on whichever gan_ops it can import. The options are unittest's."""

import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    arguments = [sys.argv[0], "discover", "--start-directory", str(Path(__file__).parent), *sys.argv[1:]]
    result = unittest.main(module=None, argv=arguments, exit=False).result
    for test, reason in result.skipped:
        print(f"{test.id()}: Skipped\n{reason}")  # as scripts/test.sh counts them
    sys.exit(0 if result.wasSuccessful() and result.testsRun > 0 else 1)
