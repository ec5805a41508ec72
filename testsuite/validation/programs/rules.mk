# make validate-programs: `perfmodel program` against gcov's counts, run times and profiles.

.PHONY: validate-programs validate-counts validate-ports validate-applied
## validate-programs: compare the counts and times of whole programs with runs; PROGRAMS=--help
validate-programs: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/whole_programs.py $(PROGRAMS)

## validate-counts: compare the counts of random programs with gcov's; COUNTS=--help
validate-counts: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/drawn_programs.py $(COUNTS)

## validate-ports: compare the GPU plans of random programs with a replay; PORTS=--help
validate-ports: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/ports.py $(PORTS)

## validate-applied: time programs before and after their advice was applied; APPLIED=--help
validate-applied: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/applied_advice.py $(APPLIED)
