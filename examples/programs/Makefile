# Builds the four programs in the current folder: make [-f PATH/Makefile] [FLAGS=...]
# Each takes its parameters as arguments, in the order of its sizes.yaml.

GCC = gcc
FLAGS = -O2 -fplugin=perfmodel.so
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
# In the order of their names, each Fortran module comes before its users.
files = $(sort $(wildcard $(HERE)$(1)/*.[chf]*))
BUILD_IT = $(GCC) $(FLAGS) $(filter-out %.h,$^) -o $@

all: heat.out particles.out multigrid.out waves.out

heat.out: $(call files,heat)
	$(BUILD_IT) -lm

particles.out: $(call files,particles)
	$(BUILD_IT) -lstdc++ -lm

multigrid.out: $(call files,multigrid)
	$(BUILD_IT) -lgfortran -lm

waves.out: $(call files,waves)
	$(BUILD_IT) -fopenmp -lm
