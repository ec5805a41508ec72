#!/usr/bin/env python3
"""Takes code that Debian ships through a plugin and a tool that were built with the sanitisers.

In an ordinary build an overrun stays within an arena, and shows at most as a wrong figure.
"""

import argparse
import concurrent.futures
import os
import pathlib
import random
import re
import subprocess
import sys
import tempfile

import corpus
import product
import sources

LOOPS_A_FILE = 2
FILE_COMMANDS = ("sizes -o -", "report -o -", "show --format sarif --cores 4 --machine znver3")
LOOP_COMMANDS = ("explain", "gpu --gpu a100 --quick --emit out.cu")
FINDING = re.compile(
    r"(ERROR: \w+Sanitizer|runtime error:|internal (compiler )?error).*(\n.*){0,8}")


def examine(source: sources.Source, flags: list[str]) -> list[str]:
    """Returns what the sanitisers found."""
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=0",
                                "UBSAN_OPTIONS": "print_stacktrace=1"}
    findings = []
    with tempfile.TemporaryDirectory() as folder:
        def run(*words: product.Word, preload: str = "") -> bool:
            result = subprocess.run(words, cwd=folder, env=environment | {"LD_PRELOAD": preload},
                                    capture_output=True, text=True, errors="replace", check=False)
            found = FINDING.search(result.stderr)
            if found or result.returncode < 0:
                findings.append(f"{' '.join(map(str, words))}\n"
                                f"{found[0] if found else f'signal {-result.returncode}'}")
            return result.returncode == 0

        tool = product.BUILD / "perfmodel"
        runtimes = " ".join(product.ask_compiler(f"-print-file-name=lib{name}.so")
                            for name in ("asan", "ubsan"))
        if not run(product.GCC, product.PLUGIN, product.argument("gpu", "a100"), *flags,
                   *source.flags, "-c", source.path, "-o", "out.o", preload=runtimes):
            return findings
        if not run(tool, "show", "out.o"):
            return findings
        for command in FILE_COMMANDS:
            run(tool, *command.split(), "out.o")
        places = sorted({f"{loop['file']}:{loop['line']}"
                         for loop in product.show(pathlib.Path(folder) / "out.o")})
        for place in random.Random(1).sample(places, min(LOOPS_A_FILE, len(places))):
            for command in LOOP_COMMANDS:
                run(tool, *command.split(), "out.o", place)
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take one file in this many")
    parser.add_argument("suites", nargs="*", help="the default is all")
    options = parser.parse_args()
    files = [file for suite, files in sources.suites().items()
             for file in files[options.every // 2::options.every]
             if suite in options.suites or not options.suites]
    count = 0
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = {file: pool.submit(examine, file, corpus.FLAG_SETS[index % len(corpus.FLAG_SETS)])
                for index, file in enumerate(files)}
        for file, job in jobs.items():
            for finding in job.result():
                count += 1
                print(f"FAULT  {file.path}: {finding}", flush=True)
    met = product.verdict("sanitisers", f"{count} findings in {len(files)} files",
                          bool(files) and not count)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
