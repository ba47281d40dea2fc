"""The values and the first and second gradients that NVlabs/stylegan3's reference operators give."""

import json

import gan_ops
import torch
from support import HERE, Case, needs_gpu

DATA = HERE.parent / "data" / "ops"


def read_safetensors(path):
    content = bytearray(path.read_bytes())
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    tensors = {}
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        dtype = {"F32": torch.float32, "F64": torch.float64}[entry["dtype"]]
        tensors[name] = torch.frombuffer(content[start + begin : start + end], dtype=dtype).view(entry["shape"])
    return tensors


def gradients(output, inputs, upstream):
    """Zeros for an input that the output does not depend on."""
    found = torch.autograd.grad(output, inputs, upstream, create_graph=True, allow_unused=True)
    return [torch.zeros_like(x) if dx is None else dx for x, dx in zip(inputs, found, strict=True)]


class Golden(Case):
    def evaluate(self, call, stored, dtype, impl):
        def leaf(name):
            return stored[name].to(self.device, dtype, copy=True).requires_grad_()

        arguments = {key: value for key, value in call.items() if key not in ("id", "op")}
        if call["op"] == "upfirdn2d":
            arguments["f"] = None
        arguments |= {name: stored[name].to(self.device) for name in ("f", "fu", "fd") if name in stored}
        inputs = {name: leaf(name) for name in ("x", "b") if name in stored}
        function = getattr(getattr(gan_ops, call["op"]), call["op"])

        dy = leaf("dy")
        results = {"y": function(**inputs, **arguments, impl=impl)}
        first = gradients(results["y"], list(inputs.values()), dy)
        results |= {"d" + name: gradient for name, gradient in zip(inputs, first, strict=True)}
        results["d_dy"], results["d_x"] = gradients(results["dx"], [dy, inputs["x"]], leaf("v"))
        return results

    def check_all(self, dtype, impl, tolerance):
        calls = json.loads((DATA / "cases.json").read_text())
        golden = read_safetensors(DATA / "golden.safetensors")
        self.assertEqual(len(calls), 30)
        for call in calls:
            prefix = call["id"] + "."
            stored = {name.removeprefix(prefix): value for name, value in golden.items() if name.startswith(prefix)}
            for name, actual in self.evaluate(call, stored, dtype, impl).items():
                with self.subTest(call=call["id"], result=name):
                    self.assertEqual((actual.dtype, actual.device.type), (dtype, self.device))
                    self.assert_close(actual, stored[name], tolerance)

    def test_kernels_in_float64(self):
        self.check_all(torch.float64, "cuda", 1e-6)

    def test_kernels_in_float32(self):
        self.check_all(torch.float32, "cuda", 1e-5)

    def test_decompositions(self):
        self.check_all(torch.float64, "ref", 1e-6)


@needs_gpu
class GoldenOnGpu(Golden):
    device = "cuda"
