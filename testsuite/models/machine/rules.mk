# The test of occupancy compares with the CUDA toolkit's calculator where nvcc is installed.
# The nvcc on the PATH may be a script far from the toolkit, so it is asked for its headers.

CUDA_INCLUDE = $(shell nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. INCLUDES="-I\([^"]*\)".*/\1/p')
$(BUILD)/obj/testsuite/models/machine/gpu_machine.c.o: ALL_CFLAGS += $(addprefix -isystem ,$(CUDA_INCLUDE))
