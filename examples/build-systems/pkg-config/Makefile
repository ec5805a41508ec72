# [PKG_CONFIG_PATH=PREFIX/lib/pkgconfig] make [CFLAGS='-O2 -flto']

ARGUMENTS = -fplugin-arg-perfmodel-machine=../machine.yaml -fplugin-arg-perfmodel-sizes=../sizes.yaml
CC = gcc
CFLAGS = -O2
vpath %.c ..

smooth: main.o smooth.o
	$(CC) $(CFLAGS) $^ $(shell pkg-config --libs perfmodel) $(ARGUMENTS) -o $@

# The plugin adds the files that it reads to those that -MMD lists.
%.o: %.c
	$(CC) $(CFLAGS) $(shell pkg-config --cflags perfmodel) $(ARGUMENTS) -MMD -c $< -o $@

-include *.d
