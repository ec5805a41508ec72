# The tests that build the project again, or start daemons.

WHOLE_TESTS = testsuite/plugin/packaging/whole
.PHONY: check-packaging
## check-packaging: test the package, the tarball, a clone, and distributed builds
check-packaging: all
	@$(TEST_ENV) testsuite/run.sh 'bats --tap $(WHOLE_TESTS)'
