# make [PREFIX=where perfmodel is] [CFLAGS='-O2 -flto']

PERFMODEL_MACHINE = ../machine.yaml
PERFMODEL_SIZES = ../sizes.yaml
# Make looks in /usr/include and /usr/local/include by itself.
include $(PREFIX:%=%/include/)perfmodel.mk

CC = gcc
CFLAGS = -O2
vpath %.c ..

smooth: main.o smooth.o
	$(CC) $(CFLAGS) $(PERFMODEL_FLAGS) $^ -o $@

%.o: %.c ../smooth.h $(PERFMODEL_FILES)
	$(CC) $(CFLAGS) $(PERFMODEL_FLAGS) -c $< -o $@
