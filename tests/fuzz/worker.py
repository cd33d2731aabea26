"""Runs the kernels that fuzz.py sends, one JSON line each, on the device that the environment selects."""

import json
import sys

import numpy as np

import opencl

# A store past a group's last work-item is mostly overwritten by the next group, but here it shows.
GUARD = np.full(64, 0x5A5A5A5A, np.uint32)


def main() -> None:
    try:
        device = opencl.Device()
    except opencl.Error:
        print("absent")
        return
    print("ready", flush=True)
    for line in sys.stdin:
        job = json.loads(line)
        inputs = np.random.default_rng(job["seed"]).integers(0, 2**32, job["inputs"], np.uint32)
        outputs = [np.concatenate([np.zeros(size, np.uint32), GUARD]) for size in job["outputs"]]
        buffers = [device.upload(values) for values in (inputs, *outputs)]
        try:
            program = device.build(job["source"], "-cl-std=CL3.0 -w")
            kernel = device.kernel(program, "fuzz", [*buffers, opencl.Local(job["local_bytes"]), inputs[0]])
            device.launch(kernel, job["global_size"], job["group_size"])
            reply = np.concatenate([device.download(buffer) for buffer in buffers[1:]]).tolist()
            device.release_kernel(kernel)
            device.release_program(program)
        except opencl.Error as error:
            reply = str(error)
        for buffer in buffers:
            device.release(buffer)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
