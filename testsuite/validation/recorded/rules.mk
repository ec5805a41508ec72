# make validate-recorded: predictions from `perfmodel record` against gcov, run times and profiles.

.PHONY: validate-recorded
## validate-recorded: compare what small recorded runs predict with large runs; RECORDED=--help
validate-recorded: all $(BUILD)/timed/measure
	@$(TEST_ENV) $(PYTHON) testsuite/validation/recorded_programs.py $(RECORDED)
