"""What is known of one program.  Each part is read or predicted when a figure first asks for it."""

import dataclasses
import functools
import pathlib

import product
from programs import gcov, predictions
from recorded import measurements, sizes_file
from recorded.subjects import Subject


@dataclasses.dataclass
class Evidence:
    subject: Subject
    tool: product.Word
    machine: list[product.Word]  # the options that name it

    def counted(self, size: str) -> list[gcov.Function]:
        measurements.load(self.subject, "gcov")
        if functions := gcov.read(self.subject.at(size).folder / "counters"):
            return functions
        raise RuntimeError("the counting build wrote no counters")

    def predict(self, size: str, *options: product.Word) -> predictions.Prediction:
        measurements.load(self.subject, "record")
        return predictions.predict(self.subject.at(size), self.subject.program.cores, "--sizes",
                                   self.subject.recorded, *self.machine, *options, tool=self.tool)

    @functools.cached_property
    def counted_small(self) -> list[gcov.Function]:
        return self.counted(self.subject.small[-1])

    @functools.cached_property
    def recorded(self) -> list[sizes_file.Function]:
        measurements.load(self.subject, "record")
        return sizes_file.read_last_run(self.subject.recorded)

    @functools.cached_property
    def profile(self) -> pathlib.Path:
        if measurements.load(self.subject, "perf") != [
                measurements.digest(self.subject.program.binary)]:
            raise RuntimeError("needs --measure perf, as the binary was built again")
        return measurements.profile_path(self.subject)

    @functools.cached_property
    def profiled(self) -> predictions.Prediction:
        """The prediction at the large size, beside the profile."""
        return self.predict(self.subject.large, "--perf", self.profile)

    def unpredicted(self) -> list[predictions.Prediction]:
        """Returns the pieces of the binary that have samples, but no predicted time."""
        return [piece for piece in self.profiled["measured"]["rest"]
                if pathlib.Path(piece["binary"] or "").name == self.subject.program.binary.name]
