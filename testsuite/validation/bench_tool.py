#!/usr/bin/env python3
"""Times the tool, and its page in Chromium, on 20,000 loops.  Run nothing else meanwhile.

The loops are those of the double-precision BLAS at -O2, copied into one archive as often as needed.
Times are of the wall clock: the least of three runs.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time

import product
import sources

LOOPS = 20000
PAGE_SCRIPT = """
const times = {load: performance.now()};
const timed = (name, action) => {
  const begun = performance.now();
  action();
  document.body.getBoundingClientRect();
  times[name] = performance.now() - begun;
};
timed('sort', () => document.querySelectorAll('#loops th button')[1].click());
timed('filter', () => document.getElementById('innermost').click());
timed('choose', () => document.getElementById('scroller')
  .dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowDown'})));
document.getElementById('result').textContent = JSON.stringify(times);
"""


def make_archive() -> int:
    """Writes all.a, and returns the number of its loops."""
    files = [source.path for source in sources.blas() if source.path.name.startswith("d")]
    objects = [f"{path.stem}.o" for path in files]
    for path, output in zip(files, objects):
        product.compile_object(path, output, ["-O2"])
    count = len(product.show(*objects))
    copies = math.ceil(LOOPS / count)
    subprocess.run(["ar", "qcS", "all.a", *objects * copies], check=True)
    return copies * count


def seconds(words: str, rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        begun = time.perf_counter()
        subprocess.run([product.BUILD / "perfmodel", *words.split()], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - begun)
    return min(times)


def time_page() -> None:
    print(f"       report: {seconds('report all.a -o all.html', 1):.2f} s, "
          f"{os.path.getsize('all.html') / 1e6:.1f} MB")
    if not shutil.which("chromium"):
        print("SKIPPED the page, which needs chromium")
        return
    with open("times.js", "w", encoding="utf-8") as script:
        script.write(PAGE_SCRIPT)
    browse = product.ROOT / "testsuite/plugin/tool/browse.sh"
    result = subprocess.run([browse, "all.html", "times.js"],
                            capture_output=True, text=True, check=True)
    print("       the page:", ", ".join(f"{name} {milliseconds:.0f} ms" for name, milliseconds
                                        in json.loads(result.stdout).items()))


def main() -> int:
    other = "haswell" if "x86" in product.ask_compiler("-dumpmachine") else "neoverse-n1"
    met = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"       {make_archive()} loops")
        for options, limit in (("", 1), (" --format json", 1), (f" --machine {other}", 5),
                               (f" --machine {other} --format json", 5)):
            taken = seconds(f"show all.a{options}")
            met.append(product.verdict(f"show{options}", f"{taken:.2f} s", taken < limit))
        print(f"       diff: {seconds('diff all.a all.a'):.2f} s")
        time_page()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
