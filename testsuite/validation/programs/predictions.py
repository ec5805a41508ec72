"""Runs `perfmodel program`."""

import json
import subprocess
from typing import Any

import product
from programs import manifest

Prediction = dict[str, Any]


def predict(program: manifest.Program, cores: int, *options: product.Word,
            tool: product.Word = product.TOOL) -> Prediction:
    values = [f"-D{value}" for value in manifest.words(program.values, cores)]
    done = subprocess.run([tool, "program", program.binary, *values,
                           "--cores", str(cores), "--format", "json", *options],
                          capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{program.name}: perfmodel ended with {done.returncode}: {done.stderr}")
    prediction: Prediction = json.loads(done.stdout)
    return prediction
