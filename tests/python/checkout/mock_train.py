"""Says whose operators it and a spawned child have. It knows nothing of gan_ops."""

import json
import sys

import mock_network
import torch


def report(rank, who):
    mock_network.forward(torch.ones(1, 1, 2, 2))
    print(
        json.dumps({"who": who, "arguments": sys.argv[1:], "providers": sorted(mock_network.providers())}), flush=True
    )


if __name__ == "__main__":
    report(0, "parent")
    torch.multiprocessing.spawn(report, args=("child",))
    sys.exit(7)
