"""usage: demo.py PICKET

Runs this folder's kernels with `picket run` on each device, and compares their results with NumPy's.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


@dataclass
class Example:
    title: str
    file: str
    launch: str
    inputs: dict[str, np.ndarray]
    output: str
    expected: np.ndarray


def examples() -> list[Example]:
    random = np.random.default_rng(1)
    n = 1 << 22
    keys = random.integers(0, 256, n, np.int32)
    # Small whole numbers, so that the sums of products are exact in any order.
    a, b = random.integers(-4, 5, (2, 512, 512)).astype(np.float32)
    return [
        Example("512 keys in one bin (local atomics)", "histogram.cl",
                "--global 512 --local 256 --arg keys=fill:512:1 --arg bins=zeros:256 --arg n=512",
                {}, "bins", np.bincount([1] * 512, minlength=256)),
        Example("histogram of 4M keys", "histogram.cl",
                f"--global {n // 16} --local 256 --arg bins=zeros:256 --arg n={n}",
                {"keys": keys}, "bins", np.bincount(keys)),
        Example("512x512 matrix product (local tiles)", "matmul.cl",
                "--global 512,512 --local 16,16 --arg c=unwritten:512x512 --arg n=512",
                {"a": a, "b": b}, "c", a @ b),
        Example("scan of 4M numbers (sub-groups)", "scan.cl",
                f"--global {n} --local 256 --arg out=unwritten:{n // 256}x256",
                {"in": keys}, "out", keys.reshape(-1, 256).cumsum(1)),
        Example("sum of 4M numbers (CUDA shuffles)", "sum.cu",
                f"--grid {n // 256} --block 256 --arg total=0 --arg n={n}",
                {"in": keys}, "total", keys.sum(keepdims=True)),
    ]


def run(picket: str, device: str, example: Example, folder: Path) -> bool:
    command = [picket, "run", str(HERE / example.file), "--device", device, "--time", *example.launch.split(),
               "--save", f"{example.output}={folder / 'output.npy'}"]
    for name, array in example.inputs.items():
        np.save(folder / f"{name}.npy", array)
        command += ["--arg", f"{name}={folder / name}.npy"]
    process = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    right = process.returncode == 0 and np.array_equal(np.load(folder / "output.npy"), example.expected)
    time = "".join(re.findall(r"time: (\S+ ms)", process.stdout))
    print(f"  {example.file:14}{example.title:40}{'right' if right else 'WRONG':6}{time:>12}", flush=True)
    return right


def main() -> int:
    picket = sys.argv[1]
    devices = dict(reversed(re.findall(r"^(\w+) +(.+)", subprocess.check_output([picket, "devices"], text=True), re.M)))
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for device, name in devices.items():
            print(f"{device}: {name}")
            results += [run(picket, device, example, Path(folder)) for example in examples()]
    print(f"{sum(results)} of {len(results)} results agree with NumPy's.")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
