# The program behind testsuite/tool/stencil.bats.

$(BUILD)/tests/describe-stencils: \
    $(call objects,testsuite/stencil/describe.c plugin/tool/binary.c plugin/tool/symbols.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lelf -liberty -lm -o $@

check: $(BUILD)/tests/describe-stencils
