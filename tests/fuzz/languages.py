"""How OpenCL C and CUDA spell what the generator asks for. oracle/ defines every function that is named here."""

from __future__ import annotations

import math
import random
from abc import ABC, abstractmethod
from enum import Enum

from expressions import C_OPERATORS, INPUTS, MAX_ITEMS, Level, Operators, Term
from program import Launch

# A variable's declaration, the ways to read it, and the ways to change it.
Variable = tuple[str, list[str], list[str], Level]

COMBINERS = ["add", "min", "max"]


def shared_header(device_function: str, global_pointer: str) -> str:
    return f"""\
typedef struct {{ uchar a; uint b[2]; short c; }} Record;
{device_function}uint quotient(uint a, uint b) {{ return b ? a / b : 0; }}
{device_function}uint guarded({global_pointer}const uint *in, uint i) {{ return i < {INPUTS} ? in[i] : 7; }}
{device_function}void mix_into(uint *p, uint x) {{ *p = *p * 33 + x; }}
"""


class Space(Enum):
    LOCAL = "local"
    GLOBAL = "global"


class Language(ABC):
    """A language, with the choices that hold for a whole kernel."""

    name: str
    header: str
    prologue: str  # declares `lid`, `gid`, `size`, `group` and `h`
    device_function: str
    global_pointer: str
    local_variable: str
    local_ids: tuple[str, str]  # in x and y
    lane: str
    sub_group: str
    lanes: str  # how many this sub-group has
    sub_groups: str
    sub_group_size: int  # 0 if the device chooses, so that no result may depend on it
    operators: Operators
    ids: list[Term]
    vector: Variable

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.leaves_early = rng.random() < 0.25  # whether some work-items may return while others go on to a barrier
        group = rng.choice([
            [rng.randint(1, 70)], [rng.randint(71, 300)], *[[rng.choice([16, 32, 64, 96, 128, 256])]] * 4,
            [rng.randint(1, 20), rng.randint(1, 6)], [rng.choice([4, 8, 16, 32]), rng.choice([2, 4, 8])],
            [rng.randint(1, 8), rng.randint(1, 5), rng.randint(1, 3)]])  # fmt: skip
        items = [size * rng.randint(1, 3 if len(group) == 1 else 2) for size in group]
        assert math.prod(items) <= MAX_ITEMS
        self.launch = Launch(items, group, [0] * len(group))

    @abstractmethod
    def kernel_start(self) -> str:
        """Up to the first statement. `lanes` is local memory whose size the launch gives."""

    @abstractmethod
    def barrier(self, space: Space, level: Level = Level.GROUP) -> str: ...

    @abstractmethod
    def atomic(self, operation: str) -> str:
        """The name of a relaxed `add`, `xor`, `max` or `xchg`."""

    @abstractmethod
    def add_by_retrying(self, pointer: str) -> str: ...

    @abstractmethod
    def release(self, space: Space, pointer: str, value: str) -> str: ...

    @abstractmethod
    def acquire(self, space: Space, pointer: str) -> tuple[str, str]:
        """An atomic read, and the fence that must follow it."""

    @abstractmethod
    def try_lock(self, pointer: str) -> tuple[str, str]:
        """The same for a read of global memory that leaves 1 there."""

    @abstractmethod
    def collectives(self, level: Level) -> list[str]:
        """The statements that may stand where `level` goes together."""


class OpenCl(Language):
    name = "OpenCL C"
    header = "constant uint table[8] = {3, 1, 4, 1, 5, 9, 2, 6};\n" + shared_header("", "global ")
    prologue = """\
uint lid = get_local_linear_id(), gid = get_global_linear_id(), h = 0;
uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
"""
    device_function, global_pointer, local_variable = "", "global ", "__local "
    local_ids = "(uint)get_local_id(0)", "(uint)get_local_id(1)"
    lane, sub_group = "get_sub_group_local_id()", "get_sub_group_id()"
    lanes, sub_groups = "get_sub_group_size()", "get_num_sub_groups()"
    vector = ("uint4 q = {@, 1, 2, 3};", ["(q.x ^ q.w)", "q[@ % 4]"],
              ["q = q.yzwx + (uint4){@, 0, @, 9};", "q[@ % 4] = @;", f"q ^= vload4(0, in + @ % {INPUTS - 4});"],
              Level.ITEM)  # fmt: skip

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.sub_group_size = rng.choice([0, 0, 0, 8, 16, 32])
        launch = self.launch
        if rng.random() < 0.25:
            launch.items = [count - rng.randrange(size) for count, size in zip(launch.items, launch.group)]
        self.ids = [
            *(Term(f"(uint)get_{what}({dimension})", Level.GROUP)
              for what in ("group_id", "local_size", "num_groups", "global_size") for dimension in (0, 1)),
            *(Term(f"(uint)get_{what}({dimension})", Level.ITEM)
              for what in ("local_id", "global_id") for dimension in (0, 0, 1, 2))]  # fmt: skip
        indices = ["get_global_id(0)", "get_global_id(1) * 7 + get_global_id(0)"]
        if rng.random() < 0.3:
            # Some make the ids cross the range of an `int` or a `uint` in the middle of the launch.
            launch.offset = [max(0, rng.choice([300, 2**31, 2**32, 2**40]) - rng.randrange(2 * count))
                             for count in launch.items]  # fmt: skip
            indices = ["get_global_id(0) - get_global_offset(0)", "get_global_id(0) % 4099",
                       "(uint)get_global_id(0) / 3 % 512",
                       "(get_global_id(1) * 7 + get_global_id(0)) & 4095"]  # fmt: skip
            for axis in 0, 0, 1, 2:
                self.ids += [Term(f"(uint)get_global_offset({axis})", Level.GROUP),
                             Term(f"(uint)(get_global_id({axis}) >> 31)", Level.ITEM)]  # fmt: skip
        self.operators = C_OPERATORS + Operators(
            unary=["popcount(@)", "clz(@)"],
            binary=["rotate(@, @)", "mul_hi(@, @)", "add_sat(@, @)", "as_uint(as_uchar4(@).wzxy + as_uchar4(@))",
                    "(uint)fma((float)(@ & 1023), (float)(@ & 1023), 3.0f)",
                    "(uint)(int)fmin((float)(short)@, (float)(char)@)"],
            indices=[*indices, "get_local_id(0) * 7 + get_local_id(1)"])  # fmt: skip

    def kernel_start(self) -> str:
        attribute = f"__attribute__((intel_reqd_sub_group_size({self.sub_group_size})))\n" * bool(self.sub_group_size)
        return (f"{attribute}kernel void fuzz(global const uint *in, global uint *out, global uint *regions, "
                "global uint *mail, uint given, local uint *lanes) {\n")  # fmt: skip

    def barrier(self, space: Space, level: Level = Level.GROUP) -> str:
        whole = "work_group_barrier_alive_onlyEXT" if self.leaves_early else "barrier"
        return f"{whole if level == Level.GROUP else 'sub_group_barrier'}(CLK_{space.name}_MEM_FENCE);"

    def atomic(self, operation: str) -> str:
        return f"atomic_{operation}"

    @staticmethod
    def scope(space: Space) -> str:
        return "memory_scope_work_group" if space == Space.LOCAL else "memory_scope_device"

    def ordered(self, function: str, space: Space, pointer: str, operands: str, side: str) -> tuple[str, str]:
        """A call, and the fence beside it if the call itself is relaxed."""
        order, scope = self.rng.choice([side, side, "seq_cst", "relaxed"]), self.scope(space)
        fence = f"atomic_work_item_fence(CLK_{space.name}_MEM_FENCE, memory_order_{side}, {scope});\n"
        call = f"atomic_{function}_explicit(({space.value} atomic_uint *)({pointer}){operands}, memory_order_{order}, "
        return f"{call}{scope})", fence * (order == "relaxed")

    def add_by_retrying(self, pointer: str) -> str:
        order = self.rng.choice(["relaxed", "acq_rel", "seq_cst"])
        return (f"{{\nuint amount = @, old = 0;\nwhile (!atomic_compare_exchange_weak_explicit((global atomic_uint *)"
                f"({pointer}), &old, old + amount, memory_order_{order}, memory_order_relaxed)) {{}}\n}}")  # fmt: skip

    def release(self, space: Space, pointer: str, value: str) -> str:
        call, fence = self.ordered(self.rng.choice(["store", "exchange"]), space, pointer, f", {value}", "release")
        return f"{fence}{call};\n"

    def acquire(self, space: Space, pointer: str) -> tuple[str, str]:
        function, operands = self.rng.choice([("load", ""), ("load", ""), ("fetch_or", ", 0")])
        return self.ordered(function, space, pointer, operands, "acquire")

    def try_lock(self, pointer: str) -> tuple[str, str]:
        return self.ordered(self.rng.choice(["exchange", "fetch_or"]), Space.GLOBAL, pointer, ", 1", "acquire")

    def collectives(self, level: Level) -> list[str]:
        op, kind = self.rng.choice(COMBINERS), self.rng.choice(["uint", "uint", "int", "ulong"])
        scan = f"scan_{self.rng.choice(['in', 'ex'])}clusive"
        forms: list[str] = []
        if level == Level.GROUP and not self.leaves_early:
            forms += [f"g0 += work_group_reduce_{op}(({kind})@);", f"v0 = work_group_{scan}_{op}(({kind})@);",
                      "g1 += work_group_any(@ % 64 == 3) ? 5 : 9;",
                      "g1 ^= work_group_broadcast(@, g0 % get_local_size(0), 0, 0);"]  # fmt: skip
        if self.sub_group_size and level <= Level.SUB_GROUP and not self.leaves_early:
            forms += [
                f"s0 += sub_group_reduce_{op}(({kind})@);", f"v1 = sub_group_scan_exclusive_{op}(({kind})@);",
                f"v2 += sub_group_scan_inclusive_{op}(({kind})@);", "s0 += sub_group_all(@ % 16) ? 3 : 8;",
                "s0 = sub_group_broadcast(@, s0 % get_sub_group_size());",
                f"v0 = sub_group_shuffle(({kind})@, @ % get_sub_group_size());"]  # fmt: skip
        if self.sub_group_size:
            op, kind = self.rng.choice([*COMBINERS, "mul", "and", "xor"]), self.rng.choice(["uint", "ulong", "uchar"])
            forms += [
                "h += sub_group_ballot(@ & 2).x;", "h += sub_group_elect() ? 3 : 4;",
                "v1 = sub_group_broadcast_first(@);", f"v2 = sub_group_non_uniform_reduce_{op}(({kind})@);",
                f"h ^= sub_group_non_uniform_{scan}_{op}(({kind})@);",
                f"h += sub_group_clustered_reduce_{op}(({kind})@, 4);",
                "h += sub_group_non_uniform_any(@ % 8 == 1) ? 1 : 6;"]  # fmt: skip
        return forms


class Cuda(Language):
    name = "CUDA"
    local_ids = "threadIdx.x", "threadIdx.y"
    header = (
        "typedef unsigned char uchar;\ntypedef unsigned uint;\ntypedef unsigned long ulong;\n"
        "__constant__ uint table[8] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
        "template <class F> __device__ uint twice(F step, uint x) { return step(step(x)); }\n"
    ) + shared_header("__device__ ", "")
    prologue = """\
uint lid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, h = 0;
uint size = blockDim.x * blockDim.y * blockDim.z;
uint group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x, gid = group * size + lid;
uint width = min(32u, size - lid / 32 * 32), warp = ~0u >> (32 - width);
"""
    device_function, global_pointer, local_variable = "__device__ ", "", "__shared__ "
    lane, sub_group, lanes, sub_groups = "(lid % 32)", "(lid / 32)", "width", "((size + 31) / 32)"
    sub_group_size = 32
    vector = ("uint4 q = make_uint4(@, 1, 2, 3);", ["(q.x ^ q.w)", "q.y"],
              ["q = make_uint4(q.y + @, q.z, q.w ^ @, q.x);", f"q = ((const uint4 *)in)[@ % {INPUTS // 4}];"],
              Level.ITEM)  # fmt: skip
    ids = [
        *(Term(f"{what}.{axis}", Level.GROUP) for what in ("blockIdx", "blockDim", "gridDim") for axis in "xy"),
        *(Term(f"threadIdx.{axis}", Level.ITEM) for axis in "xxyz"),
        *[Term("(blockIdx.x * blockDim.x + threadIdx.x)", Level.ITEM)] * 2,
    ]
    operators = C_OPERATORS + Operators(
        unary=["(uint)__popc(@)", "(uint)__clz(@)", "(uint)__ffs(@)", f"__ldg(in + @ % {INPUTS})"],
        binary=["__funnelshift_l(@, @, @)", "__umulhi(@, @)", "__vadd4(@, @)", "__byte_perm(@, @, 0x2705)",
                "(uint)fmaf((float)(@ & 1023), (float)(@ & 1023), 3.0f)",
                "(uint)(int)fminf((float)(short)@, (float)(char)@)", "twice([&](uint y) { return y * 5 ^ given; }, @)"],
        indices=["blockIdx.x * blockDim.x + threadIdx.x", "threadIdx.y * 7 + threadIdx.x",
                 "threadIdx.x * 7 + threadIdx.y"])  # fmt: skip

    def kernel_start(self) -> str:
        return ("__global__ void fuzz(const uint *in, uint *out, uint *regions, uint *mail, uint given) {\n"
                "extern __shared__ uint lanes[];\n")  # fmt: skip

    def barrier(self, space: Space, level: Level = Level.GROUP) -> str:
        return "__syncthreads();" if level == Level.GROUP else "__syncwarp(warp);"

    def atomic(self, operation: str) -> str:
        return "atomicExch" if operation == "xchg" else f"atomic{operation.title()}"

    @staticmethod
    def fence(space: Space) -> str:
        return "__threadfence_block();\n" if space == Space.LOCAL else "__threadfence();\n"

    def add_by_retrying(self, pointer: str) -> str:
        return ("{\nuint amount = @, old = 0, assumed;\ndo {\nassumed = old;\n"
                f"old = atomicCAS({pointer}, assumed, assumed + amount);\n}} while (old != assumed);\n}}")  # fmt: skip

    def release(self, space: Space, pointer: str, value: str) -> str:
        forms = [f"{self.fence(space)}atomicExch({pointer}, {value});\n",
                 f"__atomic_store_n({pointer}, {value}, __ATOMIC_RELEASE);\n"]  # fmt: skip
        if space == Space.GLOBAL:
            forms.append(f"{self.fence(space)}*(volatile uint *)({pointer}) = {value};\n")
        return self.rng.choice(forms)

    def acquire(self, space: Space, pointer: str) -> tuple[str, str]:
        forms = [
            (f"atomicOr({pointer}, 0u)", self.fence(space)),
            (f"__atomic_load_n({pointer}, __ATOMIC_ACQUIRE)", ""),
        ]
        if space == Space.GLOBAL:
            forms.append((f"*(volatile uint *)({pointer})", self.fence(space)))
        return self.rng.choice(forms)

    def try_lock(self, pointer: str) -> tuple[str, str]:
        forms = [f"atomicCAS({pointer}, 0u, 1u)", f"atomicExch({pointer}, 1u)"]
        return self.rng.choice(forms), self.fence(Space.GLOBAL)

    def collectives(self, level: Level) -> list[str]:
        op, kind = self.rng.choice(COMBINERS), self.rng.choice(["uint", "int"])
        # `__activemask()` may name any lanes, so no result rests on which. A ballot names all that reach it.
        lanes = "__ballot(in[0] != in[1])"
        forms = [f"h += {lanes};", "h ^= __ballot_sync(__activemask(), @ & 2) >> lid % 32 & 1;",
                 f"v2 = __reduce_{op}_sync({lanes}, ({kind})@);",
                 f"v1 = __shfl_sync({lanes}, @, __ffs({lanes}) - 1);"]  # fmt: skip
        if level == Level.GROUP:
            forms += ["g0 += __syncthreads_count(@ & 1);", "g1 += __syncthreads_or(@ % 64 == 3) ? 5 : 9;",
                      "g1 += __syncthreads_and(@ % 64) ? 2 : 7;"]  # fmt: skip
        if level <= Level.SUB_GROUP:
            forms += ["s0 ^= __ballot_sync(warp, @ & 4);", "s0 += __all_sync(warp, @ % 16) ? 3 : 8;",
                      "s0 += __any_sync(warp, @ % 32 == 1) ? 1 : 6;"]  # fmt: skip
        if level <= Level.SUB_GROUP and not self.leaves_early:
            forms += [f"s0 += __reduce_{op}_sync(warp, ({kind})@);",
                      "v0 = __shfl_sync(warp, (ulong)@ << 9, @ % width) >> 9;",
                      "v1 += __shfl_up_sync(warp, @, s0 % 8);", "h += __match_any_sync(warp, @ % 4);"]  # fmt: skip
            if self.launch.volume % 32 == 0:
                forms += ["v2 += __shfl_down_sync(~0u, @, s0 % 8, 16);", "v0 ^= __shfl_xor_sync(~0u, @, s0 % 32);"]
        return forms
