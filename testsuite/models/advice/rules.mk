# make validate-advice: the speedups of the pairs in examples/advice, measured on this host.
# ADVICE=--help lists the options.

.PHONY: validate-advice
## validate-advice: measure the speedups that the advice promises; ADVICE=--help
validate-advice: all $(BUILD)/timed/measure
	@$(TEST_ENV) $(PYTHON) testsuite/validation/advice.py $(ADVICE)
