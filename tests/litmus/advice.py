#!/usr/bin/python3
"""Follows the checker's advice for every race of the faulty litmus cases and of the mutants, and sees the race go.

The edits are made from the report alone, so advice fails here if it is no code, names an argument that the function
does not take, or asks for what is already there. Where it offers two ways, both are tried. Every edit stays on its
line, so that a race is known again by its lines.
"""

from __future__ import annotations

import argparse
import copy
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from litmus import COMMAND, LOST_THROUGH, SKIPPED, lacks_compilers, launch
from litmus_case import Case
from mutation import mutants

Finding = dict[str, Any]
CALL = r"\w+\([^()]*\)"

# The cases reach SPIR-V from OpenCL C, so its advice is followed in that language.
FROM_SPIRV = [
    (r"an OpMemoryBarrier with (the scope \w+), (\w+ semantics) and (.*? in its semantics)",
     r"atomic_work_item_fence(\3, \2, \1)"),
    (r"an OpControlBarrier with (\w+)", r"barrier(\1)"),
    (r"a Subgroup OpControlBarrier with (\w+)", r"sub_group_barrier(\1)"),
    (r" \(0x\d00\) in its semantics", ""),
    (r"WorkgroupMemory and Cross", "WorkgroupMemory | Cross"),
    (r"CrossWorkgroupMemory", "CLK_GLOBAL_MEM_FENCE"),
    (r"WorkgroupMemory", "CLK_LOCAL_MEM_FENCE"),
    (r"the scope Workgroup", "memory_scope_work_group"),
    (r"the scope Device", "memory_scope_device"),
    (r"AcquireRelease semantics", "memory_order_acq_rel"),
    (r"Acquire semantics", "memory_order_acquire"),
    (r"Release semantics", "memory_order_release"),
]


def in_source_words(advice: str) -> str:
    for pattern, replacement in FROM_SPIRV:
        advice = re.sub(pattern, replacement, advice)
    return advice


def substitute(pattern: str, replacement: str, call: str) -> str:
    changed = re.sub(pattern, replacement, call, count=1)
    if changed == call:
        raise ValueError(f"'{replacement}' changes nothing in {call}")
    return changed


def mend(call: str, advice: str, prefers_fence: bool) -> str:
    for part in advice.split(", and "):
        part = part.split(", or ")[-1 if prefers_fence else 0]
        if match := re.fullmatch(rf"use ({CALL})", part):
            call = substitute(r".*", match[1], call)
        elif match := re.fullmatch(r"use (memory_(?:order|scope)_)\w+", part):
            call = substitute(match[1] + r"\w+", part.removeprefix("use "), call)
        elif match := re.fullmatch(r"(use|add) (CLK_.*)", part):
            call = substitute(r"\(([^,]*)(?=[,)])", "(" + (r"(\1) | " if match[1] == "add" else "") + match[2], call)
        elif part == "use the form without _block":
            call = substitute("_block", "", call)
        elif match := re.fullmatch(rf"put (?:({CALL}) before it)?(?: and )?(?:({CALL}) after it)?", part):
            if match[2]:
                call = f"({{ __typeof__({call}) old = {call}; {match[2]}; old; }})"
            if match[1]:
                call = f"({match[1]}, {call})"
        else:
            raise ValueError(f"cannot follow '{part}'")
    return call


def edit_call(source: str, place: Finding, advice: str, prefers_fence: bool) -> str:
    start = sum(map(len, source.splitlines(keepends=True)[:place["line"] - 1])) + place["column"] - 1
    if not re.match(r"\w+\(", source[start:]):
        raise ValueError(f"the advice on line {place['line']} points at no call")
    end = next(end for end in range(source.index("(", start) + 1, len(source))
               if source.count("(", start, end) == source.count(")", start, end))
    call = source[start:end]
    return source[:start] + mend(call.replace("\n", ""), advice, prefers_fence) + "\n" * call.count("\n") + source[end:]


def attempts(case: Case, finding: Finding) -> list[list[str]]:
    """Each way that the advice offers, as the sources of which one has to be free of the race."""
    notes = sorted({(note["line"], note["column"]): note for note in finding["notes"] if note["advice"]}.items())
    if notes:
        ways = []
        for prefers_fence in False, True:
            source = case.source
            for _, note in reversed(notes):
                source = edit_call(source, note, in_source_words(note["advice"]), prefers_fence)
            ways.append(source)
        return [[source] for source in dict.fromkeys(ways)]
    match = re.search(rf"put ({CALL}) (between the accesses|before the copy)", in_source_words(finding["advice"]))
    if not match or not case.path.stem.endswith("_bug") or "read into a variable" in finding["advice"]:
        return []
    # The advice does not say where the barrier goes, so each statement's end is tried.
    lines = case.source.splitlines()
    first = next(number for number, line in enumerate(lines) if not line.startswith("//"))
    return [["\n".join([*lines[:number], f"{lines[number].split('//')[0]} {match[1]};", *lines[number + 1:]])
             for number in range(first, len(lines) - 1) if re.search(r"^ .*[;{}]\s*(//.*)?$", lines[number])]]


def check(picket: str, cases: list[Case], through: str | None) -> dict[str, list[Finding] | None]:
    """The findings of each case, or nothing for one that does not build."""
    with tempfile.TemporaryDirectory() as folder:
        work, report = Path(folder, "work"), Path(folder, "report")
        for case in cases if through else []:
            case.path = Path(folder, case.path.name)
            case.path.write_text(case.source)
        work.write_bytes(pickle.dumps((cases, through)))
        subprocess.run([picket, "check", "--format", "json", "--output", report, "--step-limit", "1000000", "--",
                        sys.executable, "-B", __file__, "--launch", work],
                       stderr=subprocess.DEVNULL, env={**os.environ, "PICKET_CACHE": "off", COMMAND: str(picket)})
        findings, unbuilt = json.loads(report.read_text())["findings"], json.loads(work.read_text())
    return {case.path.stem: None if case.path.stem in unbuilt else
            [finding for finding in findings if finding["kernel"] == case.path.stem] for case in cases}


def identity(finding: Finding) -> tuple[str, str, frozenset[int]]:
    return finding["kind"], finding["variable"], frozenset(place["line"] for place in finding["locations"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picket", default=Path(__file__).parents[2] / "build/bin/picket", metavar="PATH")
    parser.add_argument("--through", choices=["spirv"], help="hand over the cases as clang-15 compiles them")
    parser.add_argument("--launch", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.launch:
        cases, through = pickle.loads(options.launch.read_bytes())
        options.launch.write_text(json.dumps([case.path.stem for case in cases if "error" in launch(case, through)]))
        return 0
    if lacks_compilers(options.through):
        return SKIPPED

    cases = [case for case in map(Case, sorted(Path(__file__).with_name("cases").glob("*_bug.*"))) if case.causes]
    if options.through:
        cases = [case for case in cases if case.path.suffix == ".cl" and not case.path.stem.startswith("old_")
                 and LOST_THROUGH[options.through].isdisjoint(case.words("needs"))]
    else:
        cases += mutants()
    before = check(options.picket, cases, options.through)
    trials: list[tuple[Case, Finding, list[Case]]] = []
    failures = []
    for case in cases:
        for finding in before[case.path.stem] or []:
            try:
                ways = attempts(case, finding) if finding["kind"] == "data-race" else []
            except ValueError as error:
                failures.append(f"{case.path.name}: {error}")
                continue
            for sources in ways:
                trials.append((case, finding, [copy.copy(case) for _ in sources]))
                for number, (mended, source) in enumerate(zip(trials[-1][2], sources, strict=True)):
                    mended.source, mended.path = source, case.path.with_stem(f"mended_{len(trials)}_{number}")

    after = check(options.picket, [mended for *_, group in trials for mended in group], options.through)
    followed: Counter[str] = Counter()
    for case, finding, group in trials:
        kinds = {old["kind"] for old in before[case.path.stem] or []}
        if any(left is not None and all(identity(new) != identity(finding) and new["kind"] in kinds for new in left)
               for left in (after[mended.path.stem] for mended in group)):
            followed[f"{finding['cause']} in {case.path.suffix}"] += 1
        else:
            advice = [finding["advice"], *(note["advice"] for note in finding["notes"])]
            failures.append(f"{case.path.name}: lines {sorted(identity(finding)[2])}: still there after {advice}")
    print(*failures, *(f"{count:4} mended: {what}" for what, count in sorted(followed.items())), sep="\n")
    return int(bool(failures) or len(followed) < (6 if options.through else 10))


if __name__ == "__main__":
    sys.exit(main())
