"""Random kernels that have exactly one right result.

Every value and every branch has a `Level`, and a barrier or collective stands only where all who must meet at it go
together. Shared memory alternates between two states: each work-item uses only its own slot, or, between a pair of
barriers, anyone reads any slot and nobody writes. Atomics commute, and their sums are read only between such a pair.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from expressions import IDS, INPUTS, MAX_ITEMS, SUB_GROUP_IDS, Expressions, Level, Term
from program import Node, Program, fill, statement

OUTPUTS = 2  # words for each work-item
SUMS = 12  # words that all groups update with atomics
MAX_DEPTH = 4

HEADER = f"""\
constant uint table[8] = {{3, 1, 4, 1, 5, 9, 2, 6}};
typedef struct {{ uchar a; uint b[2]; short c; }} Record;
uint quotient(uint a, uint b) {{ return b ? a / b : 0; }}
uint guarded(global const uint *in, uint i) {{ return i < {INPUTS} ? in[i] : 7; }}
void mix_into(uint *p, uint x) {{ *p = *p * 33 + x; }}
"""
PROLOGUE = """\
uint lid = get_local_linear_id(), gid = get_global_linear_id(), h = 0;
uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
"""
# Each variable's declaration, the ways to read it, and the ways to change it.
VARIABLES = [
    *((f"uint g{n} = @;", [f"g{n}"] * 3, [f"g{n} = @;", f"g{n} += @;"], Level.GROUP) for n in range(2)),
    ("uint s0 = @;", ["s0"] * 3, ["s0 = @;", "s0 ^= @;"], Level.SUB_GROUP),
    *((f"uint v{n} = @;", [f"v{n}"] * 4, [f"v{n} = @;", f"v{n} += @;", f"mix_into(&v{n}, @);"], Level.ITEM)
      for n in range(3)),
    ("ulong w = @;", ["(uint)(w >> 17)"], ["w = w * 0x9e3779b97f4a7c15 + @;"], Level.ITEM),
    ("bool b = @ & 2;", ["(uint)b"], ["b = @ & 8;", "b = !b;"], Level.ITEM),
    ("uint4 q = (uint4)(@, 1, 2, 3);", ["(q.x ^ q.w)", "q[@ % 4]"],
     ["q = q.yzwx + (uint4)(@, 0, @, 9);", "q[@ % 4] = @;", f"q ^= vload4(0, in + @ % {INPUTS - 4});"], Level.ITEM),
    ("uint a[5] = {@, 2, 3};", ["a[@ % 5]", "a[1]"], ["a[@ % 5] = @;", "a[3] += @;", "mix_into(a + @ % 5, @);"],
     Level.ITEM),
    ("uint u[3] = {@, 5};", ["u[@ % 3]"], ["u[@ % 3] += @;"], Level.GROUP),
    ("Record r[2] = {{1, {@, 2}, 3}};", ["r[@ & 1].b[@ & 1]", "(uint)(r[0].a + r[1].c)"],
     ["r[@ & 1] = r[1];", "r[@ & 1].c = @;", "r[0].b[@ & 1] = @;", "r[1].a = @;"], Level.ITEM),
]  # fmt: skip
COMBINERS = ["add", "min", "max"]


@dataclass(frozen=True)
class Shared:
    """An array with a slot for each work-item, and what may be done with it in each state."""

    fence: str
    level: Level
    own: str
    others: list[str]
    updates: list[str]


SHARED = [
    Shared("CLK_LOCAL_MEM_FENCE", Level.GROUP, "tile[lid]",
           ["tile[@ % size]", "tile[size - 1 - lid]", "tile[(lid + 1) % size]", "tile[0]", "counts[@ % 2]",
            "(uint)(wide >> 20)"],
           ["atomic_add(counts + @ % 2, @);", "atomic_inc(counts);", "h += atomic_xchg(tile + lid, @);"]),
    Shared("CLK_GLOBAL_MEM_FENCE", Level.GROUP, "region[lid]", ["region[@ % size]", "region[lid / 2]"],
           ["h ^= atomic_max(region + lid, @);"]),
    Shared("CLK_LOCAL_MEM_FENCE", Level.SUB_GROUP, "lanes[lid]",
           ["lanes[lid - get_sub_group_local_id() + @ % get_sub_group_size()]"], []),
]  # fmt: skip


@dataclass(frozen=True)
class Place:
    """What is allowed at one point of a function."""

    level: Level  # of the control flow that leads here
    terms: tuple[Term, ...]
    writes: tuple[Term, ...]
    shared: tuple[Shared, ...]  # those of which each work-item owns its slot here
    leave: str  # the statement that returns
    may_return: Level  # the widest set of work-items that may return without the others
    loop: Level | None = None  # the same for `break` and `continue`
    depth: int = 0
    meets: bool = True  # false where it is open to argument which lanes are there together

    def inside(self, level: Level) -> Place:
        return replace(self, level=max(self.level, level), depth=self.depth + 1)


class Generator:
    def __init__(self, seed: int) -> None:
        self.seed, self.rng = seed, random.Random(seed)
        self.sub_group_size = self.rng.choice([0, 0, 0, 8, 16, 32])
        self.alive_only = self.rng.random() < 0.25
        self.budget = self.names = 0
        self.helpers: list[tuple[str, Level]] = []

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def level(self, least: Level = Level.GROUP) -> Level:
        levels = [Level.GROUP, Level.GROUP, Level.ITEM, Level.ITEM] + [Level.SUB_GROUP] * bool(self.sub_group_size)
        return max(least, self.rng.choice(levels))

    def values(self, place: Place, level: Level) -> Expressions:
        return Expressions(self.rng, list(place.terms), level)

    def filled(self, template: str, place: Place, level: Level = Level.ITEM) -> Node:
        return statement(template, *(self.values(place, level).value() for _ in range(template.count("@"))))

    def block(self, place: Place) -> Node:
        return Node([self.statement(place) for _ in range(self.rng.randint(1, 4))])

    def statement(self, place: Place) -> Node:
        self.budget -= 1
        kinds: list[tuple[Callable[[Place], Node], float]] = [(self.assign, 6), (self.observe, 2)]
        if self.budget > 0 and place.depth < MAX_DEPTH:
            kinds += [(self.branch, 3), (self.loop, 2), (self.switch, 0.5), (self.tangle, 0.3), (self.jump, 1.5)]
            kinds += [(self.exchange, 2.5), (self.collective, 2.5), (self.call, 0.7)] * place.meets
        choices, weights = zip(*kinds)
        return self.rng.choices(choices, weights)[0](place)

    def assign(self, place: Place) -> Node:
        target = self.rng.choice([write for write in place.writes if write.level >= place.level])
        return self.filled(target.text, place, target.level if target.level < Level.ITEM else self.level())

    def observe(self, place: Place) -> Node:
        return self.filled("h = h * 31 + @;", place)

    def branch(self, place: Place) -> Node:
        level = self.level()
        condition, body = self.values(place, level).condition(), self.block(place.inside(level))
        if self.rng.random() < 0.6:
            return statement("if (@) {\n@}", condition, body, simpler=[body])
        other = self.block(place.inside(level))
        return statement("if (@) {\n@} else {\n@}", condition, body, other, simpler=[body, other])

    def loop(self, place: Place) -> Node:
        level, i = self.level(place.level), self.name("i")
        counting = self.rng.choice([level, self.level() if level == Level.ITEM else level])
        values = self.values(place, counting)
        forms = [
            (f"for (int {i} = 0; {i} < {self.rng.randint(1, 4)}; {i}++) {{\n@}}", []),
            (f"for (uint {i} = 0; {i} < @ % 4; {i}++) {{\n@}}", [values.value()]),
            (f"for (int {i} = @ % 9; {i} > 0; {i} >>= 1) {{\n@}}", [values.value()]),
            (f"for (int {i} = 0; @ && {i} < 3; {i}++) {{\n@}}", [values.condition()]),
        ]
        if level == Level.ITEM:
            forms.append((f"for (int {i} = lid; {i} < (int)(@ % (3 * size)); {i} += size) {{\n@}}", [values.value()]))
        template, parts = self.rng.choice(forms)
        counter = [Term(f"(uint){i}", level), Term(f"in[{i} + gid]", Level.ITEM), Term(f"in[{i}]", level)]
        body = self.block(replace(place.inside(level), loop=level, terms=(*place.terms, *counter * 4)))
        if self.rng.random() < 0.2:
            template = f"{{\nint {i} = 0;\ndo {{\n@}} while (++{i} < 3 && @);\n}}"
            return statement(template, body, values.condition(), simpler=[body])
        return statement(template, *parts, body, simpler=[body])

    def switch(self, place: Place) -> Node:
        level, falls = self.level(), self.rng.random() < 0.5
        inner = replace(place.inside(level), loop=None, meets=place.meets and not falls)
        cases = [self.block(inner) for _ in range(3)]
        first = "case 0:;\n@" if falls else "case 0:;\n@break;\n"
        template = "switch (@ % 5) {\n" + first + "case 1: case 3:;\n@break;\ndefault:;\n@}"
        return statement(template, self.values(place, level).value(), *cases, simpler=cases)

    def tangle(self, place: Place) -> Node:
        """A loop with two entries."""
        level, fuel = self.level(), self.name("fuel")
        inner, values = replace(place.inside(level), meets=False), self.values(place, level)
        first, second = self.block(inner), self.block(inner)
        template = (f"{{\nint {fuel} = 0;\nif (@) goto {fuel}_b;\n{fuel}_a:;\n@{fuel}_b:;\n@"
                    f"if ({fuel}++ < 2 && @) goto {fuel}_a;\n}}")  # fmt: skip
        return statement(template, values.condition(), first, second, values.condition(), simpler=[first, second])

    def jump(self, place: Place) -> Node:
        jumps = [(place.leave, place.may_return)]
        if place.loop is not None:
            jumps += [("break;", place.loop), ("continue;", place.loop)] * 2
        jumps = [(text, level) for text, level in jumps if level >= place.level]
        if not jumps:
            return self.assign(place)
        text, level = self.rng.choice(jumps)
        values = self.values(place, level)
        condition = Node(fill("@ && @ % 4 == 1", values.condition(), values.value())) if text == place.leave else None
        return statement(f"if (@) {{\n@{text}\n}}", condition or values.condition(), self.assign(place.inside(level)))

    def barrier(self, shared: Shared) -> str:
        if shared.level == Level.SUB_GROUP:
            return f"sub_group_barrier({shared.fence});"
        return f"{'work_group_barrier_alive_onlyEXT' if self.alive_only else 'barrier'}({shared.fence});"

    def exchange(self, place: Place) -> Node:
        if not (usable := [shared for shared in place.shared if shared.level >= place.level]):
            return self.assign(place)
        shared = self.rng.choice(usable)
        # Where the address is the same for all, so is the value.
        reads = [Term(text, Level.ITEM if "lid" in text else Level.GROUP) for text in shared.others]
        inner = replace(
            place,
            terms=(*place.terms, *reads * 6),
            writes=tuple(write for write in place.writes if write.text not in own_writes(shared)),
            shared=tuple(other for other in place.shared if other != shared),
            loop=None,
            depth=place.depth + 1,
        )
        parts = self.filled(f"{shared.own} = @;", place), self.filled(f"h += {self.rng.choice(shared.others)};", inner)
        return statement(f"@{self.barrier(shared)}\n@@{self.barrier(shared)}", *parts, self.block(inner))

    def collective(self, place: Place) -> Node:
        op, kind = self.rng.choice(COMBINERS), self.rng.choice(["uint", "uint", "int", "ulong"])
        forms: list[str] = []
        if place.level == Level.GROUP and not self.alive_only:
            forms += [f"g0 += work_group_reduce_{op}(({kind})@);",
                      f"v0 = work_group_scan_{self.rng.choice(['in', 'ex'])}clusive_{op}(({kind})@);",
                      "g1 += work_group_any(@ % 64 == 3) ? 5 : 9;",
                      "g1 ^= work_group_broadcast(@, g0 % get_local_size(0), 0, 0);"]  # fmt: skip
        if self.sub_group_size and place.level <= Level.SUB_GROUP and not self.alive_only:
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
                f"h ^= sub_group_non_uniform_scan_{self.rng.choice(['in', 'ex'])}clusive_{op}(({kind})@);",
                f"h += sub_group_clustered_reduce_{op}(({kind})@, 4);",
                "h += sub_group_non_uniform_any(@ % 8 == 1) ? 1 : 6;"]  # fmt: skip
        return self.filled(self.rng.choice(forms), place) if forms else self.assign(place)

    def call(self, place: Place) -> Node:
        names = [name for name, level in self.helpers if level >= place.level]
        return self.filled(f"h += {self.rng.choice(names)}(in, given, @);", place) if names else self.assign(place)

    def body(self, place: Place, statements: int) -> Node:
        """Declares the variables, changes them at random, and folds them into `h`."""
        parts: list[str | Node] = []
        results: list[str] = []
        for declaration, reads, writes, level in VARIABLES:
            if not declaration.startswith(("uint g", "uint s", "uint v")) and self.rng.random() < 0.5:
                continue
            parts.append(self.filled(declaration, place, level))
            terms, changes = (tuple(Term(text, level) for text in texts) for texts in (reads, writes))
            place = replace(place, terms=place.terms + terms, writes=place.writes + changes)
            results.append(reads[0])
        self.budget = statements
        while self.budget > 0:
            parts.append(self.statement(place))
        return Node([*parts, *(self.filled(f"h = h * 31 + {result};", place) for result in results)])

    def start(self, level: Level, leave: str, may_return: Level) -> Place:
        terms = (*IDS, *SUB_GROUP_IDS * (2 if self.sub_group_size else 0), Term("h", Level.ITEM))
        return Place(level, terms, (), (), leave, may_return)

    def helper(self) -> Node:
        name, level = self.name("helper"), self.level()
        place = self.start(level, "return h;", level)
        body = self.body(replace(place, terms=(*place.terms, *[Term("x", Level.ITEM)] * 4), depth=1), 3)
        self.helpers.append((name, level))
        return statement(f"uint {name}(global const uint *in, uint given, uint x) {{\n{PROLOGUE}@return h;\n}}", body)

    def kernel(self, group_volume: int) -> Node:
        leave = f"out[{SUMS} + {OUTPUTS} * gid] = h; return;"
        whole_sub_groups = self.sub_group_size and not self.alive_only
        shared = SHARED if whole_sub_groups else SHARED[:2]
        own = f"out[{SUMS + 1} + {OUTPUTS} * gid]"
        writes = [f"{own} += @;", "atomic_add(out + @ % 4, @);", "atomic_xor(out + 4 + @ % 4, @);",
                  "atomic_max(out + 8, @);", *(text for each in shared for text in own_writes(each))]  # fmt: skip
        place = self.start(Level.GROUP, leave, Level.ITEM if self.alive_only else Level.GROUP)
        place = replace(
            place,
            terms=place.terms + tuple(Term(text, Level.ITEM) for text in [own, *(each.own for each in shared)]),
            writes=tuple(Term(text, Level.ITEM) for text in writes),
            shared=tuple(shared),
        )
        attribute = f"__attribute__((intel_reqd_sub_group_size({self.sub_group_size})))\n" * bool(self.sub_group_size)
        return Node(fill(
            f"{attribute}kernel void fuzz(global const uint *in, global uint *out, global uint *regions, "
            f"local uint *lanes, uint given) {{\n{PROLOGUE}local uint tile[{group_volume}], counts[2];\n"
            "local ulong wide;\n"
            f"global uint *region = regions + group * {group_volume};\ntile[lid] = lanes[lid] = lid;\n"
            "if (lid == 0) counts[0] = counts[1] = 0, wide = given * 0x100000001UL;\n"
            f"barrier(CLK_LOCAL_MEM_FENCE);\n@{leave}\n}}\n",
            self.body(place, self.rng.randint(7, 27))))  # fmt: skip

    def program(self) -> Program:
        group = self.rng.choice([
            [self.rng.randint(1, 70)], [self.rng.randint(1, 70)], [self.rng.choice([16, 32, 64, 128, 256])],
            [self.rng.randint(71, 300)], [self.rng.randint(1, 20), self.rng.randint(1, 6)],
            [self.rng.choice([4, 8, 16, 32]), self.rng.choice([2, 4, 8])],
            [self.rng.randint(1, 8), self.rng.randint(1, 5), self.rng.randint(1, 3)]])  # fmt: skip
        items = [size * self.rng.randint(1, 3 if len(group) == 1 else 2) for size in group]
        if self.rng.random() < 0.25:
            items = [count - self.rng.randrange(size) for count, size in zip(items, group)]
        assert math.prod(items) <= MAX_ITEMS
        helpers = [self.helper() for _ in range(self.rng.choice([0, 0, 0, 0, 1, 1, 2]))]
        return Program(self.seed, Node([HEADER, *helpers, self.kernel(math.prod(group))]), items, group)


def own_writes(shared: Shared) -> list[str]:
    swap = f"{{ uint old = {shared.own}; {shared.own} = h; h = old; }}"
    return [f"{shared.own} = @;", f"{shared.own} += @;", swap, f"if (@ & 1) {swap}", *shared.updates]


def generate(seed: int) -> Program:
    return Generator(seed).program()
