"""python -m benchmarks [NAME]...: runs the named benchmarks, or all, and fails if a target is missed."""

import pkgutil
import sys
from importlib import import_module

import benchmarks
from benchmarks.harness import HEADER, Comparison


def main(names: list[str]) -> int:
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    missed = 0
    for name in names or [module.removeprefix("bench_") for module in modules if module.startswith("bench_")]:
        print(f"\n## {name}\n")
        in_table = False
        for line in import_module(f"benchmarks.bench_{name}").run():
            if isinstance(line, Comparison) and not in_table:
                print(HEADER)
            in_table = isinstance(line, Comparison)
            missed += not getattr(line, "holds", True)
            print(line, flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
