"""`picket.Kernel` on arrays. It needs neither the command nor a plug-in."""

import array
import enum
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import picket
import pytest

SCALE = """kernel void scale(global float *out, global const float *in, float by, uint n) {
  if (get_global_id(0) < n) out[get_global_id(0)] = in[get_global_id(0)] * by;
}"""
REVERSE = """kernel void reverse(global int *data, local int *tile) {
  size_t i = get_local_id(0);
  tile[i] = data[i];
  barrier(FLAGS);
  data[i] = tile[get_local_size(0) - 1 - i];
}"""
ROTATE = """template <class T> __device__ T same(T x) { return x; }
__global__ void rotate(unsigned *data, long long by, float3 more) {
  extern __shared__ unsigned tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = same(tile[(threadIdx.x + by) % blockDim.x]) + more.z;
}"""


def test_launch_writes_in_place():
    numbers, out = np.arange(100, dtype=np.float32), np.zeros(100, np.float32)
    numbers.flags.writeable = False
    picket.Kernel(SCALE).launch(out, numbers, 2, 100, size=128)
    assert (out == numbers * 2).all()


def test_cuda_with_dynamic_shared_memory():
    data = np.arange(64, dtype=np.uint32)
    picket.Kernel(ROTATE, "rotate", language="cuda").launch(data, 3, (0, 0, 100), grid=1, block=64, shared=256)
    assert (data == np.roll(np.arange(64), -3) + 100).all()


def test_ptx():
    text = """.version 7.0
.target sm_80
.address_size 64
.entry put(.param .u64 out, .param .u32 value) {
  .reg .b64 address; .reg .b32 word;
  ld.param.u64 address, [out]; ld.param.u32 word, [value];
  st.u32 [address+4], word;
}"""
    out = np.zeros(2, np.int32)
    picket.Kernel(text, language="ptx").launch(out, np.int32(7), size=1)
    assert out.tolist() == [0, 7]


@pytest.mark.parametrize("suffix", ["ll", "bc"])
def test_compiled_modules(tmp_path, suffix):
    source, module = tmp_path / "scale.cl", tmp_path / f"scale.{suffix}"
    source.write_text("kernel void add(global int *out, int more) { out[get_local_id(0)] += more; }")
    subprocess.run([os.environ["PICKET"], "compile", source, "--emit=kernel-ir", "-o", module], check=True)
    out = np.arange(8, dtype=np.int32)
    picket.Kernel.from_file(module).launch(out, np.int32(5), grid=1, block=8)
    assert out.tolist() == list(range(5, 13))


def test_tensors_of_another_library():
    torch = pytest.importorskip("torch")
    out = torch.zeros(4, 8)
    assert not picket.Kernel(SCALE).check(out, torch.ones(32), 1.5, 32, size=32)
    picket.Kernel(SCALE).launch(out, out, 2, 32, size=32)
    assert out.eq(3).all()


def test_findings_name_the_file_and_the_repair(tmp_path):
    file = tmp_path / "a folder" / "reverse.cl"
    file.parent.mkdir()
    file.write_bytes(b"\xef\xbb\xbf" + REVERSE.replace("\n", "\r\n").encode())
    data = np.arange(64, dtype=np.int32)
    (finding,) = report = picket.Kernel.from_file(file, options=["-DFLAGS=0"]).check(
        data, picket.Local(256), size=64, block=64
    )
    assert (finding.kind, finding.cause, finding.variable) == ("data-race", "missing-fence-flag", "tile")
    assert {(place.file, place.line) for place in finding.locations} == {(str(file), 3), (str(file), 5)}
    assert "CLK_LOCAL_MEM_FENCE" in str(report) and "tile[i] = data[i];" in report._repr_html_()


def test_a_clean_check_gives_the_results():
    data = np.arange(64, dtype=np.int32)
    kernel = picket.Kernel(REVERSE, options="-DFLAGS=CLK_LOCAL_MEM_FENCE")
    assert str(kernel.check(data, picket.Local(256), size=64, block=64)) == "no findings"
    assert (data == np.arange(64)[::-1]).all()


def test_two_views_of_one_array_race():
    shift = picket.Kernel("kernel void k(global int *a, global int *b) { int i = get_global_id(0); a[i ^ 1] = b[i]; }")
    data = np.arange(8, dtype=np.int32)
    assert {finding.kind for finding in shift.check(data, data[:], size=8)} == {"data-race"}


FLOATS = np.zeros(8, np.float32)


@pytest.mark.parametrize("method", ["launch", "check"])
@pytest.mark.parametrize(
    "arguments, message",
    [
        ((np.zeros(8), FLOATS, 1, 8), "'float. out': the array holds float64, not float32"),
        ((FLOATS[::2], FLOATS.copy(), 1, 4), "gaps"),
        ((FLOATS[1:], FLOATS, 1, 4), "overlaps"),
        ((FLOATS, FLOATS, 1, -1), "'uint n': it cannot hold -1"),
        ((FLOATS, [1.0], 1, 1), "takes an array, not list"),
        ((np.zeros(8, "S4"), FLOATS, 1, 8), "holds .S4"),
        ((np.frombuffer(bytes(32), np.float32), FLOATS, 1, 8), "read-only"),
        ((FLOATS, FLOATS, lambda: 1, 8), "argument 3: no kernel takes this function"),
        ((FLOATS, FLOATS), r"takes 4 arguments \(out, in, by, n\), not 2"),
    ],
)
def test_wrong_arguments_are_named(method, arguments, message):
    with pytest.raises(picket.PicketError, match=message):
        getattr(picket.Kernel(SCALE), method)(*arguments, size=4)


def test_wrong_code_and_sizes_are_named():
    with pytest.raises(picket.PicketError, match="undeclared identifier 'FLAGS'"):
        picket.Kernel(REVERSE).launch(size=1)
    with pytest.raises(picket.PicketError, match="name one of the kernels a, b"):
        picket.Kernel("kernel void a() {} kernel void b() {}").launch(size=1)
    with pytest.raises(picket.PicketError, match="size is 0"):
        picket.Kernel(SCALE).launch(size=0)
    for method in picket.Kernel.launch, picket.Kernel.check:
        with pytest.raises(picket.PicketError, match="^cannot launch.*1024"):
            method(picket.Kernel(SCALE), FLOATS, FLOATS, 1, 0, grid=1, block=2048)
    with pytest.raises(picket.PicketError, match=r"called 'c': name one of the kernels a\(int\), b\(\)"):
        picket.Kernel("__global__ void a(int) {} __global__ void b() {}", "c", language="cuda").launch(size=1)
    with pytest.raises(picket.PicketError, match="no dynamic shared memory"):
        picket.Kernel(SCALE).launch(FLOATS, FLOATS, 1, 0, size=1, shared=4)
    with pytest.raises(picket.PicketError, match="local memory is -1"):
        picket.Local(-1)
    with pytest.raises(picket.PicketError, match="last axis must be 4"):
        picket.Kernel("kernel void k(global float3 *points) {}").launch(np.zeros((4, 3), np.float32), size=1)
    with pytest.raises(picket.PicketError, match="not a report"):
        picket.Report.from_json("{}")


@pytest.mark.parametrize(
    "language, code",
    [
        ("cl", "typedef float2 T; kernel void k(global T *out, T by, ulong n) { out[n] = by; }"),
        ("cuda", "typedef float2 T; __global__ void k(T *out, T by, size_t n) { out[n] = by; }"),
    ],
)
def test_a_typedef_is_as_good_as_its_type(language, code):
    kernel, out = picket.Kernel(code, language=language), np.zeros(2, "f4,f4")
    kernel.launch(out, (3, 4), 1, size=1)
    assert out.tolist() == [(0, 0), (3, 4)]
    with pytest.raises(picket.PicketError, match="holds float64, not float32"):
        kernel.launch(np.zeros(4), (3, 4), 1, size=1)


@pytest.mark.parametrize(
    "language, types",
    [
        ("cl", "char uchar short ushort int uint long ulong half float double".split()),
        ("cuda", ["bool", "signed char", "unsigned char", "unsigned short", "unsigned long", "unsigned long long"]),
    ],
)
def test_each_type_takes_a_plain_number(language, types):
    start = {"cl": "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global", "cuda": "__global__ void k("}
    parameters = "".join(f", {name} x{index}" for index, name in enumerate(types))
    body = "".join(f"out[{index}] = x{index};" for index in range(len(types)))
    out = np.zeros(len(types), np.uint64)
    code = f"{start[language]} unsigned long *out{parameters}) {{ {body} }}"
    picket.Kernel(code, language=language).launch(out, *[1] * len(types), size=1)
    assert (out == 1).all()


def test_options_arrive_as_they_were_given():
    code = "kernel void k(global int *out) { out[0] = sizeof(TEXT); out[1] = LETTER; }"
    out = array.array("i", [0, 0])
    assert not picket.Kernel(code, options=['-DTEXT="a b"', r"-DLETTER='\n'"]).check(out, size=1, options="--seed 2")
    assert list(out) == [4, 10]


def test_a_launch_forgets_the_shared_memory_of_the_last():
    kernel = picket.Kernel("__global__ void k() {}", language="cuda")
    with pytest.raises(picket.PicketError, match="local memory"):
        kernel.launch(size=1, shared=2**30)
    kernel.launch(size=1)


@pytest.mark.parametrize("method", ["launch", "check"])
def test_views_of_one_array_may_differ(method):
    class Amount(enum.IntEnum):
        TWO = 2

    code = "kernel void k(global const uint *in, global float *out, int by) { out[0] = as_float(in[1]) * by; }"
    data = np.ma.array([0, 21], np.float32)
    bits = data.data.view(np.uint32)
    bits.flags.writeable = False
    assert not getattr(picket.Kernel(code), method)(bits, data, Amount.TWO, size=1)
    assert data.tolist() == [42, 21]


def test_tensors_that_cannot_be_shared_are_refused():
    torch = pytest.importorskip("torch")
    for tensor, message in (torch.ones(8, requires_grad=True), "detach"), (torch.ones(8).bfloat16(), "as integers"):
        with pytest.raises(picket.PicketError, match=f"argument 1: .*{message}"):
            picket.Kernel(SCALE).launch(tensor, FLOATS, 1, 8, size=8)


def test_dlpack_keeps_an_array_read_only():
    class Foreign:
        numbers = np.frombuffer(bytes(32), np.float32)

        def __dlpack__(self, **wishes):
            return self.numbers.__dlpack__(**wishes)

        def __dlpack_device__(self):
            return self.numbers.__dlpack_device__()

    with pytest.raises(picket.PicketError, match="read-?only"):
        picket.Kernel(SCALE).launch(Foreign(), FLOATS, 1, 8, size=8)


def test_a_file_is_read_once_and_finds_its_headers(tmp_path):
    file = tmp_path / 'say "a\\b"' / "put.cl"
    file.parent.mkdir()
    file.with_name("value.h").write_text("#define VALUE 7")
    file.write_bytes(b'#include "value.h"\nkernel void k(global int *out) { out[0] = out[1] = VALUE; } // caf\xe9')
    kernel = picket.Kernel.from_file(file)
    file.unlink()
    out = np.zeros(2, np.int32)
    kernel.launch(out, size=1)
    assert out.tolist() == [7, 7]
    (place,) = kernel.check(out[:1], size=1)[0].locations
    assert (place.file, place.line) == (str(file), 2)


def test_the_working_folder_hides_no_module_from_a_check(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert not picket.Kernel(SCALE).check(FLOATS, FLOATS, 1, 8, size=8)


def test_threads_share_a_kernel():
    def scaled(by):
        out = np.ones(64, np.float32)
        kernel.launch(out, out, by, 64, size=64)
        return set(out)

    kernel = picket.Kernel(SCALE)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scaled, range(200))) == [{by} for by in range(200)]
