# make validate: predictions against times measured on this host.  VALIDATE=--help lists the options.

$(BUILD)/timed/measure: $(call objects,testsuite/validation/timed/*.c plugin/tool/timing/stopwatch.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -ldl -lm -o $@

.PHONY: validate
## validate: compare predictions with times measured on this host; VALIDATE=--help
validate: all $(BUILD)/timed/measure
	@$(TEST_ENV) $(PYTHON) testsuite/validation/timing.py $(VALIDATE)
