# Installing, and the tarball and the Debian package.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
PKGCONFIGDIR ?= $(PREFIX)/lib/pkgconfig
SYSTEM_WIDE = $(filter /usr /usr/local,$(PREFIX:%/=%))

# -fplugin=perfmodel looks in the compiler's plugin folder, and -fplugin=perfmodel.so where dlopen
# does, which is not /usr/local/lib.  An installation under another PREFIX stays within it.
PLUGINDIR ?= $(if $(SYSTEM_WIDE),$(GCC_PLUGIN_DIR))
LOADERDIR ?= $(if $(SYSTEM_WIDE),/usr/lib,$(PREFIX)/lib)

VERSION = $(shell sed -n 's/.*define PM_VERSION "\(.*\)"/\1/p' models/note/*.h)
PASSED_ON = VERSION GCC BUILD COMMON_BUILD DESTDIR PREFIX BINDIR PKGCONFIGDIR PLUGINDIR LOADERDIR
INSTALLER = $(foreach name,$(PASSED_ON),$(name)='$(subst ','\'',$($(name)))') \
            BUILD_NAME=$(GCC_ISA)-$(shell exec $(GCC) -dumpfullversion) plugin/packaging/install.sh

.PHONY: install uninstall uninstall-all dist deb
## install: install under PREFIX, for the compiler GCC
install: all
	@$(INSTALLER) install

## uninstall: remove the build for GCC, and with the last build all the rest
## uninstall-all: remove the builds for all compilers, and the rest
uninstall uninstall-all:
	@$(INSTALLER) $@

TARBALL = $(BUILD)/perfmodel-$(VERSION).tar.gz
## dist: write a tarball of the sources into BUILD
dist:
	@mkdir -p $(BUILD)
	plugin/packaging/dist.sh perfmodel-$(VERSION) $(TARBALL)

COMPILERS ?= $(GCC)
## deb: write a Debian package for COMPILERS into BUILD; needs make setup SETUP=packaging
deb: dist | $(AFTER_SETUP)
	COMPILERS='$(COMPILERS)' plugin/packaging/deb.sh $(VERSION) $(TARBALL)
