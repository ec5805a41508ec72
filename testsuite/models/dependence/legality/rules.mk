# make validate-legality and validate-tsvc: no legal order and no CUDA changes a result.

$(BUILD)/tests/verdicts: \
    $(call objects,testsuite/models/dependence/legality/verdicts.c) $(READER_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(READER_LIBS) -lm -o $@

check: $(BUILD)/tests/verdicts

.PHONY: validate-legality validate-tsvc
## validate-legality: run 20,000 generated nests in each legal order and as CUDA; LEGALITY=--help
validate-legality: all $(BUILD)/tests/verdicts
	@$(TEST_ENV) $(PYTHON) testsuite/models/dependence/legality/legality.py $(LEGALITY)
	@$(TEST_ENV) $(PYTHON) testsuite/models/dependence/legality/splits.py

## validate-tsvc: compare the CUDA of TSVC's loops with them; needs make setup SETUP=corpus
validate-tsvc: all
	@$(TEST_ENV) $(PYTHON) testsuite/models/dependence/legality/tsvc.py
