# make install and make uninstall.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
BUILDS_DIR = $(PREFIX)/lib/perfmodel
THIS_BUILD = $(BUILDS_DIR)/$(GCC_ISA)-$(call gcc_field,basever)
SYSTEM_WIDE = $(filter /usr /usr/local,$(PREFIX:%/=%))

# -fplugin=perfmodel looks in the compiler's plugin folder, and -fplugin=perfmodel.so where dlopen
# does, which is not /usr/local/lib.  An installation under another PREFIX stays within it.
PLUGINDIR ?= $(if $(SYSTEM_WIDE),$(GCC_PLUGIN_DIR),$(THIS_BUILD))
LOADERDIR ?= $(if $(SYSTEM_WIDE),/usr/lib,$(PREFIX)/lib)

.PHONY: install uninstall
install: all
	$(CC) $(ALL_CFLAGS) -DPM_BUILDS_DIR='"$(BUILDS_DIR)"' -shared $(LDFLAGS) plugin/loader/loader.c \
	  -o $(BUILD)/loader.so
	install -D -m 755 $(BUILD)/perfmodel '$(DESTDIR)$(BINDIR)/perfmodel'
	install -D -m 644 $(BUILD)/loader.so '$(DESTDIR)$(LOADERDIR)/perfmodel.so'
	install -D -m 644 $(BUILD)/perfmodel.so '$(DESTDIR)$(THIS_BUILD)/perfmodel.so'
	install -D -m 644 $(BUILD)/perfmodel.so '$(DESTDIR)$(PLUGINDIR)/perfmodel.so'
	$(if $(SYSTEM_WIDE),,@echo 'Use -fplugin=$(LOADERDIR)/perfmodel.so, or add $(LOADERDIR) to LD_LIBRARY_PATH.')

# The tool and the loader go with the last compiler's build.
uninstall:
	rm -f '$(DESTDIR)$(PLUGINDIR)/perfmodel.so' '$(DESTDIR)$(THIS_BUILD)/perfmodel.so'
	rmdir '$(DESTDIR)$(THIS_BUILD)' '$(DESTDIR)$(BUILDS_DIR)' 2>/dev/null || true
	test -d '$(DESTDIR)$(BUILDS_DIR)' || \
	  rm -f '$(DESTDIR)$(BINDIR)/perfmodel' '$(DESTDIR)$(LOADERDIR)/perfmodel.so'
