"""Starts the real program as a server, on loopback."""

import http.client
import io
import json
import os
import signal
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image, ImageChops

PROGRAM = os.environ["GAN_PROGRAM"]
DATA = Path(__file__).parent.parent.resolve() / "data"
STYLEGAN3 = str(DATA / "checkpoints/sg3_t.pkl")
CONDITIONAL = str(DATA / "checkpoints/sg2_ada_cond.pkl")
WEIGHTS = Path(os.environ.get("GAN_TEST_WEIGHTS", "no weights"))

needs_lpips = unittest.skipUnless(
    (WEIGHTS / "lpips_vgg.pth").exists() and any(WEIGHTS.glob("vgg16*")), "no trained VGG16 in GAN_TEST_WEIGHTS"
)


def picture(source):
    return Image.open(io.BytesIO(source if isinstance(source, bytes) else Path(source).read_bytes())).convert("RGB")


def levels_between(first, second):
    assert first.size == second.size
    return max(high for _, high in ImageChops.difference(first, second).getextrema())


def write_npy(path, shape, values):
    header = repr({"descr": "<f4", "fortran_order": False, "shape": shape}).encode() + b"\n"
    numbers = struct.pack(f"<{len(values)}f", *values)
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + numbers)


class Server:
    def __init__(self, folder, environment, flags):
        self.process = subprocess.Popen(
            [PROGRAM, "explore", "--json", "--quiet", "--threads", "1", *map(str, flags)],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
        )
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path

    def begin(self, route, body=None, headers=None, method=None):
        """Sends a request, and gives the connection that has its answer. A route that starts with / has no token."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        path = route if route.startswith("/") else self.root + route
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method or ("GET" if body is None else "POST"), path, sent, headers or {})
        return connection

    def ask(self, *arguments, **options):
        return answer_of(self.begin(*arguments, **options))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=60)
        return self.process.returncode


def answer_of(connection):
    """The response, whose `content` is its bytes or its JSON."""
    response = connection.getresponse()
    response.content = response.read()
    connection.close()
    if response.getheader("Content-Type") == "application/json":
        response.content = json.loads(response.content)
    return response


class ServerTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name).resolve()
        # Commands have to quote this name.
        self.folder = self.scratch / "it's $HOME"
        self.folder.mkdir()
        self.out = self.folder / "out"
        self.environment = {
            **os.environ,
            "GAN_GENERATE_CACHE": str(self.scratch / "cache"),
            "GAN_GENERATE_OFFLINE": "1",
        }

    def serve(self, *flags, port=0):
        server = Server(self.folder, self.environment, ["--port", port, *flags])
        self.addCleanup(lambda: (server.process.kill(), server.process.wait(), server.process.stdout.close()))
        return server

    def run_program(self, *arguments, status=0):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def paste(self, command):
        """Runs a command in a shell, in a new folder, which it gives."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        done = subprocess.run(["sh", "-c", command], cwd=folder, env=self.environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return folder
