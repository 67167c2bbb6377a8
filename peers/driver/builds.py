"""What the annotations add to a build."""

import shutil
from pathlib import Path

from .tools import CHECKOUT, Bench, Command, print_table

FUNCTIONS = 1000
RUNTIME = f"nvtx-runtime = {{ path = '{CHECKOUT / 'nvtx-runtime'}' }}"
# `skip_all` is its cheapest form, and records as much as ours does.
VARIANTS = {
    "bare": ("", ""),
    "ours": (RUNTIME, "#[nvtx_runtime::nvtx_range]"),
    "tracing": ("tracing = '0.1'", "#[tracing::instrument(skip_all)]"),
}


def create(bench: Bench, name: str, dependency: str, source: str) -> Path:
    folder = bench.folder / name
    (folder / "src").mkdir(parents=True)
    package = f"[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[dependencies]\n{dependency}\n"
    (folder / "Cargo.toml").write_text(package)
    (folder / "src/main.rs").write_text(source)
    bench.run(["cargo", "fetch", "--manifest-path", folder / "Cargo.toml"])
    return folder


def program(attribute: str) -> str:
    """Functions that differ, and that a table keeps from being inlined or dropped."""
    functions = "".join(
        f"{attribute}\nfn f{n}(x: u64) -> u64 {{ x.rotate_left({n % 63 + 1}) ^ {n} }}\n"
        for n in range(FUNCTIONS)
    )
    table = ", ".join(f"f{n}" for n in range(FUNCTIONS))
    return f"""{functions}
fn main() {{
    let all: &[fn(u64) -> u64] = std::hint::black_box(&[{table}]);
    println!("{{}}", all.iter().fold(1, |x, f| f(x)));
}}
"""


def build(folder: Path, profile: str) -> Command:
    manifest = folder / "Cargo.toml"
    return ["env", "CARGO_INCREMENTAL=0", "cargo", "build", "--profile", profile, "--manifest-path", manifest]


def loaded_bytes(bench: Bench, binary: Path) -> int:
    """Code and data, without symbols and debug information."""
    text, data = bench.run(["size", binary]).splitlines()[1].split()[:2]
    return int(text) + int(data)


def annotated_functions(bench: Bench) -> None:
    folders = [create(bench, name, needs, program(attribute)) for name, (needs, attribute) in VARIANTS.items()]
    rows = []
    for profile, output in (("dev", "debug"), ("release", "release")):
        # The first round builds the dependencies, and so is never the fastest.
        again = [["sh", "-c", 'touch "$0" && "$@"', f / "src/main.rs", *build(f, profile)] for f in folders]
        bare, ours, theirs = (cost.seconds for cost in bench.least(again, rounds=6))
        ours, theirs = ours - bare, theirs - bare
        rows.append([f"Time, {profile}", f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"])
        bare, ours, theirs = (loaded_bytes(bench, f / "target" / output / f.name) / 1000 for f in folders)
        ours, theirs = ours - bare, theirs - bare
        rows.append([f"Size, {profile}", f"{ours:.0f} kB", f"{theirs:.0f} kB", f"{ours / theirs:.2f}"])
    header = ["Added", "`#[nvtx_range]`", "`#[tracing::instrument]`", "Ratio"]
    print_table("Building 1,000 annotated functions", header, rows)


def clean(bench: Bench) -> None:
    crates = (("with_ours", RUNTIME), ("with_theirs", "nvtx = '2'"))
    folders = [create(bench, name, dependency, "fn main() {}") for name, dependency in crates]

    def seconds(folder: Path, profile: str) -> float:
        shutil.rmtree(folder / "target", ignore_errors=True)
        return bench.cost(build(folder, profile)).seconds

    rows = []
    for profile in ("dev", "release"):
        rounds = [[seconds(folder, profile) for folder in folders] for _ in range(3)]
        ours, theirs = map(min, zip(*rounds))
        rows.append([profile, f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}"])
    print_table("A clean build", ["Profile", "`nvtx-runtime`", "`nvtx` 2.0", "Ratio"], rows)
