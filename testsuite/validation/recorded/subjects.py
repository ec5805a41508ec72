"""The programs to record, as a manifest lists them."""

import configparser
import dataclasses
import pathlib
import shlex
from typing import Optional

from programs import manifest

KEYS = manifest.KEYS - {"arguments", "values"} | {
    "recording", "command", "parameter", "small", "large", "aside", "warnings"}
HELP = """The manifest has a section for each program.  Paths are relative to its folder.
  binary     the build with the plugin
  recording  the build with -fplugin-arg-perfmodel-record
  counting   the build with -O0 --coverage, and with threads -fprofile-update=atomic
  command    how to run {binary} at the size {n}; by default, just those two
  parameter  the name of the size; without one, a single run is recorded and predicted
  small      the sizes to record, the largest last
  large      the size to predict
  cores      OMP_NUM_THREADS and --cores; 1 by default
  aside      yes to leave it out unless --aside is given
  warnings   a file with the messages of a build with -fplugin-arg-perfmodel-sizes=RECORDED,
             where RECORDED is FOLDER/NAME/recorded.yaml
  inputs, environment, status   as for whole_programs.py"""


@dataclasses.dataclass(frozen=True)
class Subject:
    """Without a parameter, the only size is the empty string."""
    program: manifest.Program  # at no size yet
    recording: Optional[pathlib.Path]
    parameter: str
    small: tuple[str, ...]
    large: str
    aside: bool
    warnings: Optional[pathlib.Path]

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def recorded(self) -> pathlib.Path:
        return self.program.folder / "recorded.yaml"

    def at(self, size: str) -> manifest.Program:
        """Each size has its own folder, so a new size never meets old measurements."""
        value = f"{self.parameter}={size}" if self.parameter else ""
        return dataclasses.replace(
            self.program, folder=self.program.folder / (value or "run"), values=value,
            command=tuple(word.replace("{n}", size) for word in self.program.command
                          if size or word != "{n}"))


def from_section(keys: configparser.SectionProxy, here: pathlib.Path,
                 folder: pathlib.Path) -> Subject:
    def path(key: str) -> Optional[pathlib.Path]:
        return here / keys[key] if keys.get(key) else None

    parameter, large = keys.get("parameter", ""), keys.get("large", "")
    small = tuple(keys.get("small", "").split())
    if not bool(parameter) == bool(small) == bool(large):
        raise ValueError(f"[{keys.name}] needs all of parameter, small and large, or none")
    command = tuple(str(here / word) if (here / word).is_file() else word
                    for word in shlex.split(keys.get("command", "{binary} {n}")))
    if not any("{binary}" in word for word in command):
        raise ValueError(f"[{keys.name}] has a command without {{binary}}")
    program = dataclasses.replace(manifest.from_section(keys, here, folder), command=command)
    return Subject(program, path("recording"), parameter, small or ("",), large,
                   keys.getboolean("aside", False), path("warnings"))


def read(path: pathlib.Path, folder: pathlib.Path) -> list[Subject]:
    return [from_section(keys, path.resolve().parent, folder)
            for keys in manifest.sections(path, KEYS)]
