.PHONY: validate-reported
## validate-reported: time the loops that stand for known mistakes; REPORTED=--help
validate-reported: all $(BUILD)/timed/measure
	@$(TEST_ENV) $(PYTHON) testsuite/validation/reported_loops.py $(REPORTED)
