# perfmodel for GNU Make.  Set any of these, before or after including this file:
#
#   PERFMODEL_MACHINE, PERFMODEL_GPU   a name or a file
#   PERFMODEL_SIZES                    sizes files
#   PERFMODEL_ARGUMENTS                other arguments, as in size=n=4000 cores=8
#
# Then put PERFMODEL_FLAGS on the compile and link lines, and let objects depend on PERFMODEL_FILES.

PERFMODEL_PREFIX := $(abspath $(dir $(realpath $(lastword $(MAKEFILE_LIST))))..)
PERFMODEL_PLUGIN = $(PERFMODEL_PREFIX)/lib/perfmodel/perfmodel.so
PERFMODEL_FILES = $(wildcard $(PERFMODEL_MACHINE) $(PERFMODEL_GPU)) $(PERFMODEL_SIZES)
PERFMODEL_FLAGS = -fplugin=$(PERFMODEL_PLUGIN) $(addprefix -fplugin-arg-perfmodel-,\
  $(PERFMODEL_MACHINE:%=machine=%) $(PERFMODEL_GPU:%=gpu=%) $(PERFMODEL_SIZES:%=sizes=%) \
  $(PERFMODEL_ARGUMENTS))
