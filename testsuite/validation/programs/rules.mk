# make validate-programs: `perfmodel program` against gcov's counts, run times and profiles.

.PHONY: validate-programs
## validate-programs: compare the counts and times of whole programs with runs; PROGRAMS=--help
validate-programs: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/whole_programs.py $(PROGRAMS)
