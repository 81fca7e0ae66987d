"""What the benchmarks share: the built commands, building a workload, and steadier timings."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, Iterator

HERE = Path(__file__).resolve().parent
STAGE = HERE.parent / "target/stage"
LAUNCHER = STAGE / "bin/rocprof-sys-causal"
REPORT = STAGE / "bin/rocprof-sys-causal-report"


def build(source: Path, folder: Path, *flags: str) -> Path:
    program = folder / source.stem
    ours = [f"-I{STAGE}/include", f"-L{STAGE}/lib", f"-Wl,--as-needed,-rpath,{STAGE}/lib", "-lrocprof-sys-user"]
    run(["cc", "-O2", "-g", "-fno-ipa-icf", "-fopenmp", "-pthread", source, *flags, *ours, "-o", program], folder)
    return program


def environment(folder: Path) -> dict[str, str]:
    return dict(os.environ, ROCPROFSYS_OUTPUT_PATH=str(folder))


def run(command: list[object], folder: Path) -> str:
    """The command's standard output. Profiles go under the folder."""
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=folder, env=environment(folder), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def journal(folder: Path, kind: str) -> Iterator[Any]:
    """The records of one type that have been written whole."""
    for path in folder.glob("causal/*.jsonl"):
        for line in path.read_text().split("\n")[:-1]:
            if (record := json.loads(line))["type"] == kind:
                yield record


def status_kib(pid: int, field: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))


def cpu_seconds(pid: int) -> float:
    """From the whole process's counters, which keep the time of threads that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def descendant(pid: int, name: str) -> int:
    """The first process of that name below this one, or 0."""
    for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
        found = child if Path(f"/proc/{child}/comm").read_text().strip() == name else descendant(child, name)
        if found:
            return found
    return 0


def keep_processors_awake() -> None:
    """A virtual processor that halts is slow to wake, so spin on each at idle priority until this process ends."""
    parent = os.getpid()
    for processor in os.sched_getaffinity(0):
        if os.fork():
            continue
        os.sched_setaffinity(0, [processor])
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        while os.getppid() == parent:
            sum(range(50_000))
        os._exit(0)


def judge(name: str, value: float, unit: str, low: float = float("-inf"), high: float = float("inf")) -> bool:
    target = f"at least {low:g}" if high == float("inf") else f"at most {high:g}"
    print(f"{name:58}{value:8.2f} {unit:7}({target})", flush=True)
    return low <= value <= high
