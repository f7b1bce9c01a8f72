#!/usr/bin/env python3
"""Races casemill against CPython, PyPy, C++, a tuned C reader, wc -l, Polars and the csv crate.

Prints the tables of docs/performance.md, and redraws docs/speed.svg.
Needs cargo, cc, c++, pypy3, bash, pip and 6 GB under target/compare.
"""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from statistics import geometric_mean

import chart

WORK = Path("target/compare")
CASEMILL = os.environ.get("CASEMILL", "target/release/casemill")
SCRIPTS = Path("tests/scripts/race")
OUTPUT = WORK / "output"
WORKLOADS = ["knight", "knight-crlf", "bishop", "bishop-wide", "krug", "krug-mixed"]
ROUTES = {
    "null": "{command} < {input} > {output}",
    "file": "{command} < {input} > {output}",
    "pipe": "cat {input} | {command} | cat > {output}",
}


def shell(line: str) -> bytes:
    return subprocess.check_output(["bash", "-o", "pipefail", "-c", line])


@dataclass
class Track:
    cases: int
    runs: int

    def input(self, workload: str) -> Path:
        path = WORK / f"{workload}-{self.cases}.in"
        if not path.exists():
            maker = (
                f"make_input {workload} {self.cases}"
                if workload in WORKLOADS
                else f"scripts {workload} 1"
            )
            shell(f"{WORK}/{maker} > {OUTPUT} && mv {OUTPUT} {path}")
            os.sync()
        return path

    def run(self, command: str, workload: str, route: str, output: Path) -> float:
        line = ROUTES[route].format(command=command, input=self.input(workload), output=output)
        OUTPUT.unlink(missing_ok=True)
        started = time.perf_counter()
        shell(line)
        return time.perf_counter() - started

    def require_same_answers(self, commands: list[str], workload: str, route: str) -> list[float]:
        """Returns the time of each one's run."""
        times, checksums = [], set()
        for command in commands:
            times.append(self.run(command, workload, route, OUTPUT))
            checksums.add(shell(f"cksum < {OUTPUT}"))
        if len(checksums) > 1:
            sys.exit(f"{workload}: the answers differ among {commands}")
        return times

    def race(self, commands: list[str], workload: str, route: str = "null") -> list[float]:
        """The commands take turns, and each one's best time counts."""
        output = OUTPUT if route == "file" else Path(os.devnull)
        turns = [
            [self.run(command, workload, route, output) for command in commands]
            for _ in range(self.runs)
        ]
        return [min(times) for times in zip(*turns, strict=True)]


def baseline(workload: str) -> str:
    return f"{WORK}/baseline {workload}"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.0f} ms"


def race_solve(track: Track, label: str, workload: str, arguments: str, route: str) -> None:
    solve = f"{CASEMILL} solve {arguments}"
    solvers = [baseline(workload), f"{solve} --threads 1", solve]
    track.require_same_answers(solvers, workload, route)
    theirs, one, every, count = track.race([*solvers, "wc -l"], workload, route)
    ours = [f"{milliseconds(each)} ({theirs / each:.1f}×)" for each in (one, every)]
    row(label, milliseconds(theirs), milliseconds(count), *ours)


def solve_table(track: Track) -> None:
    heading("Workload", "Baseline", "`wc -l`", "One thread", "All threads")
    for workload in WORKLOADS:
        race_solve(track, workload, workload, workload.split("-")[0], "null")
    for name in ["knight", "bishop", "krug"]:
        race_solve(track, f"{name}, as a problem file", name, f"data/problems/{name}.py", "null")
    for name in ["knight", "krug"]:
        race_solve(track, f"{name}, to a file", name, name, "file")
        race_solve(track, f"{name}, pipe to pipe", name, name, "pipe")
        race_solve(track, f"{name}, portable backend", name, f"{name} --backend portable", "null")


def judge_table(track: Track) -> None:
    answers = WORK / "krug.ans"
    shell(f"{baseline('krug')} < {track.input('krug')} > {answers}")
    commands = {
        "validate --any-count": "validate krug --any-count",
        "check": f"check krug - {answers} 2> /dev/null",
        "gen --profile uniform": f"gen krug -n {track.cases} --profile uniform",
        "gen": f"gen krug -n {track.cases}",
    }
    lines = [f"{CASEMILL} {arguments}" for arguments in commands.values()]
    theirs, *ours = track.race([baseline("krug"), *lines], "krug")
    heading("Command", "Time", "Of the baseline's time to solve")
    for name, seconds in zip(commands, ours, strict=True):
        row(f"`{name}`", milliseconds(seconds), f"{seconds / theirs:.2f}")


def rivals_table(track: Track) -> None:
    script = "data/samples/krug.py"
    slow = {
        "CPython": f"{quote(sys.executable)} {script}",
        "PyPy": f"pypy3 {script}",
        "C++ with cin and cout": f"{WORK}/krug",
    }
    solvers = {
        f"casemill run, {os.cpu_count()} threads": f"{CASEMILL} run {script}",
        "casemill run, 1 thread": f"{CASEMILL} run {script} --threads 1",
        f"casemill solve, {os.cpu_count()} threads": f"{CASEMILL} solve krug",
        "C, tuned and unchecked": baseline("krug"),
    }
    once = track.require_same_answers([*slow.values(), *solvers.values()], "krug", "null")
    fast = {**solvers, "wc -l (only counts lines)": "wc -l"}
    times = track.race([*fast.values()], "krug") + once[: len(slow)]
    seconds = dict(zip([*fast, *slow], times, strict=True))
    heading("Program", "Time")
    for name, each in seconds.items():
        row(name, milliseconds(each))
    megabytes = track.input("krug").stat().st_size / 1e6
    title = f"Answering {track.cases:,} Krug cases ({megabytes:.0f} MB)"
    Path("docs/speed.svg").write_text(chart.draw(title, track.cases, seconds))


def scripts_table(track: Track) -> None:
    heading("Script", "C++", "PyPy", "One thread", "All threads")
    ratios = []
    for script in sorted(SCRIPTS.glob("*.py")):
        run = f"{CASEMILL} run --compiled-only {script}"
        commands = [f"{WORK}/scripts {script.stem}", f"{run} --threads 1", run]
        pypy, *_ = track.require_same_answers([f"pypy3 {script}", *commands], script.stem, "null")
        theirs, one, every = track.race(commands, script.stem)
        ratios.append(theirs / one)
        row(
            script.stem,
            milliseconds(theirs),
            *(f"{theirs / each:.2f}" for each in (pypy, one, every)),
        )
    row("Geometric mean", "", "", f"{geometric_mean(ratios):.2f}", "")


def reader_table(track: Track) -> None:
    python = WORK / "venv/bin/python"
    shell(
        f"{quote(sys.executable)} -m venv {WORK}/venv && {python} -m pip install -q 'polars==1.*'"
    )
    shell("cargo build --release --target-dir target --no-default-features --example sum_columns")
    summers = {
        "`Reader::fold`": "target/release/examples/sum_columns casemill",
        "Polars, with Python's start": f"{python} benches/rivals/sum_polars.py",
        "The `csv` crate, one thread": "target/release/examples/sum_columns csv",
    }
    track.require_same_answers([*summers.values()], "krug", "null")
    programs = {**summers, "`casemill validate`": f"{CASEMILL} validate krug --any-count"}
    times = track.race([*programs.values()], "krug")
    heading("Program", "Time", "Of `Reader`'s")
    for name, seconds in zip(programs, times, strict=True):
        row(name, milliseconds(seconds), f"{seconds / times[0]:.1f}")


def main() -> None:
    tables = {
        "rivals": rivals_table,
        "scripts": scripts_table,
        "solve": solve_table,
        "judge": judge_table,
        "reader": reader_table,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, help="print this table alone")
    parser.add_argument("--cases", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()

    os.chdir(Path(__file__).resolve().parent.parent)
    # It would cost Python a system call for each line.
    os.environ.pop("PYTHONUNBUFFERED", None)
    WORK.mkdir(parents=True, exist_ok=True)
    if "CASEMILL" not in os.environ:
        shell("cargo build --release --target-dir target")
    for source in Path("benches").glob("**/*.cpp"):
        shell(f"c++ -O2 -std=c++17 -ffp-contract=off {source} -o {WORK / source.stem}")
    for source in Path("benches").glob("**/*.c"):
        shell(f"cc -O3 -march=native {source} -o {WORK / source.stem}")
    for name, table in tables.items():
        if arguments.only in (None, name):
            table(Track(arguments.cases, arguments.runs))


if __name__ == "__main__":
    main()
