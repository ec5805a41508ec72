# The program behind testsuite/models/gpu/stencil.bats.

$(BUILD)/tests/describe-stencils: \
    $(call objects,testsuite/models/gpu/stencil/describe.c) $(READER_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(READER_LIBS) -lm -o $@

check: $(BUILD)/tests/describe-stencils
