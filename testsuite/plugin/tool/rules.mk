# The speed of the tool and its page on 20,000 loops, and SARIF against its schema.

.PHONY: bench-tool validate-sarif
## bench-tool: time the tool and its page on 20,000 loops
bench-tool: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/bench_tool.py

## validate-sarif: check SARIF against its schema; SCHEMA=FILE spares the download
validate-sarif: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/sarif.py $(SCHEMA)

.PHONY: bench-gpu
## bench-gpu: time the offload verdicts, in the compiler and in the tool
bench-gpu: all
	@$(TEST_ENV) $(PYTHON) testsuite/validation/bench_gpu.py $(BENCH)
