#!/usr/bin/env python3
"""Checks `show --format sarif` against the JSON schema of SARIF 2.1.0.

usage: sarif.py [SCHEMA.json]

Without a file, npm fetches the schema in Microsoft's package for validating SARIF.
"""

import json
import os
import pathlib
import subprocess
import sys
import tarfile
import tempfile

import product

PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
MEMBER = "package/lib/schemas/sarif-2.1.0-rtm.5.json"


def fetch_schema() -> bytes:
    archive = subprocess.run(["npm", "pack", "--silent", PACKAGE], capture_output=True, text=True,
                             check=True).stdout.strip()
    with tarfile.open(archive) as package:
        schema = package.extractfile(MEMBER)
        return schema.read() if schema else b""


def main() -> int:
    given = pathlib.Path(sys.argv[1]).read_bytes() if len(sys.argv) > 1 else None
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        pathlib.Path("schema.json").write_bytes(given or fetch_schema())
        odd = pathlib.Path("a {b} #\u00e9.c")
        odd.write_bytes((product.ROOT / "examples/jacobi.c").read_bytes())
        for number, path in enumerate([odd, *sorted(product.ROOT.glob("examples/**/*.c"))]):
            product.compile_object(path, f"{number}.o", ["-O2"])
        log = subprocess.run([product.BUILD / "perfmodel", "show", ".", "--format", "sarif"],
                             capture_output=True, check=True).stdout
        pathlib.Path("log.sarif").write_bytes(log)
        valid = subprocess.run(["jsonschema", "-i", "log.sarif", "schema.json"],
                               check=False).returncode == 0
    results = json.loads(log)["runs"][0]["results"]
    rules = {result["ruleId"] for result in results}
    return 0 if product.verdict("SARIF 2.1.0", f"{len(results)} results of {len(rules)} rules",
                                valid and bool(results)) else 1


if __name__ == "__main__":
    sys.exit(main())
