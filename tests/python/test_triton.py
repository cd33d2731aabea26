"""Correct Triton programs. Under the checker, the plug-in fails each that draws a finding or a warning."""

import os

import numpy
import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

from kernels import add, add_under_lock, count_up, normalize_in_place, product, reverse_through
from reported import RACES


def test_a_masked_sum_over_views():
    values = torch.randn(2000, device="cuda")
    sums = torch.empty(1000, device=triton.runtime.driver.active.get_active_torch_device())
    add[(4,)](values[:1000], values[1000:], sums, 1000, 256)
    assert sums.is_cuda and torch.equal(sums, values[:1000] + values[1000:])


def test_a_barrier_and_a_lock():
    values, total = torch.arange(512, device="cuda"), torch.zeros(256, device="cuda")
    reverse_through[(1,)](values, torch.empty_like(values), 512, True)
    add_under_lock[(8,)](total, torch.zeros(1, dtype=torch.int32, device="cuda"), 256, "acquire", "release", "gpu")
    assert values.tolist() == [*range(511, -1, -1)] and total.tolist() == [8] * 256


@pytest.mark.parametrize("size", [8, 32, 64])
def test_tiles_that_several_threads_load(size):
    values, counter = torch.ones(size, device="cuda"), torch.zeros(1, dtype=torch.int32, device="cuda")
    normalize_in_place[(1,)](values, size)
    count_up[(1,)](counter, None, size, False)
    assert values.tolist() == [1 / size] * size and counter.item() == 1


@pytest.mark.parametrize("size", [4, 32])
def test_a_tile_that_is_shuffled_in_place(size):
    @triton.jit
    def flip(values, SIZE: tl.constexpr):
        at = values + tl.arange(0, SIZE)[None, :]
        tl.store(at, tl.flip(tl.load(at), 1))

    values = torch.arange(size, dtype=torch.float32, device="cuda")
    flip[(1,)](values, size)
    assert values.tolist() == [*range(size - 1, -1, -1)]


def test_a_sum_whose_copies_differ_in_the_last_bit():
    values = torch.randn(128, device="cuda", generator=torch.Generator().manual_seed(0))
    expected = values / values.square().sum()
    normalize_in_place[(1,)](values, 128)
    torch.testing.assert_close(values, expected)


@pytest.mark.parametrize("kind", [torch.float16, torch.bfloat16, torch.float32])
def test_a_matrix_product(kind):
    left, right = torch.randint(-4, 5, (2, 32, 32), device="cuda").to(kind)
    result = torch.empty(32, 32, device="cuda")
    product[(1,)](left, right, result, 32)
    assert torch.equal(result, left.float() @ right.float())


@pytest.mark.parametrize("name", RACES)
def test_reported_races_once_mended(name):
    assert torch.equal(*RACES[name](is_mended=True))


def test_arguments_of_every_kind():
    @triton.jit
    def keep(out, pair, flag, wide, real, half: tl.float16, brain: tl.bfloat16, double: tl.float64, nothing):
        values = (tl.load(pair[0]), pair[1], flag, wide, real, half, brain, double)
        for index in tl.static_range(len(values)):
            tl.store(out + index, values[index].to(tl.float64))

    out = torch.zeros(8, dtype=torch.float64, device="cuda")
    keep[(1,)](out, (torch.tensor([7], device="cuda"), -3), True, -(2**40), 0.5, 1e6, -2.5, 0.1, None)
    assert out.tolist() == [7, -3, 1, -(2**40), 0.5, float("inf"), -2.5, 0.1]


def test_pointers_in_a_tensor_and_a_descriptor():
    @triton.jit
    def gather(table, descriptor):
        row = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
        descriptor.store([tl.program_id(0), 0], tl.load(row + tl.arange(0, 16))[None, :])

    rows = [torch.full((16,), float(index), device="cuda") for index in range(3)]
    out = torch.empty(3, 16, device="cuda")
    table = torch.tensor([row.data_ptr() for row in rows], device="cuda")
    gather[(3,)](table, TensorDescriptor.from_tensor(out, [1, 16]))
    assert torch.equal(out, torch.stack(rows))


def test_storages_that_overlap_or_move():
    array = numpy.arange(8, dtype=numpy.float32)
    sums = torch.zeros(4, device="cuda")
    add[(1,)](torch.from_numpy(array[:6]), torch.from_numpy(array[4:]), sums, 4, 256)
    assert sums.tolist() == [4, 6, 8, 10]
    ones = torch.ones(200, device="cuda")
    add[(1,)](ones, ones, sums.resize_(200), 200, 256)
    assert sums.tolist() == [2] * 200


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="the word is longer than the tensor")
def test_an_atomic_on_half_a_word():
    @triton.jit
    def bump(total):
        tl.atomic_add(total, 1.0)

    total = torch.zeros(1, dtype=torch.bfloat16, device="cuda")
    bump[(5,)](total)
    assert total.item() == 5


def test_the_autotuner_runs_each_choice_once():
    @triton.autotune([triton.Config({"STEP": step}) for step in (1, 10)], key=[])
    @triton.jit
    def bump(total, STEP: tl.constexpr):
        tl.atomic_add(total, STEP)

    total = torch.zeros(1, dtype=torch.int32, device="cuda")
    bump[(1,)](total)
    assert total.item() == 1 + 10 + 1


def test_a_tensor_on_the_host_is_refused():
    values = torch.ones(4)
    with pytest.raises(ValueError, match="cpu tensor"):
        add[(1,)](values, values, values, 4, 256)


def test_a_failed_assertion_spoils_no_later_launch():
    @triton.jit(debug=True)
    def insist(value):
        tl.device_assert(tl.load(value) == 0, "not zero")

    with pytest.raises(RuntimeError, match="assert"):
        insist[(1,)](torch.ones(1, device="cuda"))
    insist[(1,)](torch.zeros(1, device="cuda"))


def test_printing(capfd):
    @triton.jit
    def show(vprintf):  # The name of a parameter must not hide that function.
        tl.device_print("value", tl.load(vprintf))

    show[(1,)](torch.full((1,), 2.5, device="cuda"), num_warps=1)
    assert "value: 2.500000" in capfd.readouterr().out


def test_a_refused_instruction_is_named_with_its_line():
    @triton.jit
    def sample(value):
        text: tl.constexpr = "tex.2dms.v4.s32.s32 {$0, $0, $0, $0}, [image, {$1}];"
        tl.store(value, tl.inline_asm_elementwise(text, "=r,r", [tl.load(value)], tl.int32, True, 1))

    line = sample.fn.__code__.co_firstlineno + 3
    with pytest.raises(RuntimeError, match=rf"(?s)'sample', because of \S*test_triton.py:{line}\b.*several samples"):
        sample[(1,)](torch.ones(1, dtype=torch.int32, device="cuda"))


def test_a_compiled_operator_sees_the_device():
    @torch.library.triton_op("picket_test::twice", mutates_args=())
    def twice(values: torch.Tensor) -> torch.Tensor:
        assert values.is_cuda
        sums = torch.empty(4, device="cuda")
        torch.library.wrap_triton(add)[(1,)](values, values, sums, 4, 256)
        return sums

    assert torch.compile(twice, backend="aot_eager")(torch.ones(4, device="cuda")).tolist() == [2] * 4


def test_torch_compile(monkeypatch):
    from picket._triton_launcher import Launcher

    launches, run = [], Launcher._run
    monkeypatch.setattr(Launcher, "_run", lambda *arguments: launches.append(run(*arguments)))

    def centred(values):
        return (values * torch.full((), 2, device="cuda")).relu() - values.mean(1, keepdim=True)

    values = torch.randn(16, 200, device="cuda", requires_grad=True)
    result = torch.compile(centred, fullgraph=True)(values)
    assert result.is_cuda and launches
    torch.testing.assert_close(result, centred(values))
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), values) for each in (result, centred(values))))
