# `make dist`: a statically linked archive that runs wherever it is unpacked, and needs only clang or nvcc.

NEEDS_dist := dist
DIST_NAME = cugrade-$(VERSION)-linux-$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
STATIC := $(BUILD)/static
STATIC_WRAPPED := g_convert getpwuid getpwuid_r getpwnam_r dlopen
# libarchive's zip writer names the xar writer, which is never called and would bring libxml2 and its HTTP client.
STATIC_LIBS = $(STATIC_WRAPPED:%=-Wl,--wrap=%) -Wl,--defsym=archive_write_set_format_xar=abort \
	-Wl,--start-group $(shell pkg-config --static --libs $(LIBRARIES)) -lcsv -lm -pthread -Wl,--end-group

$(BUILD)/packaging/static.o: $(BUILD)/generated/code_pages.def
$(BUILD)/generated/code_pages.def: packaging/code-pages
	@mkdir -p $(@D) && bash $< WINDOWS-1252 CP437 >$@

$(STATIC)/cugrade: $(BUILD)/packaging/static.o | setup
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -static -Wl,--gc-sections -Wl,-Map=$@.map $(BUILD)/grader/cli/main.o $< \
		$(BUILD)/libcugrade.a $(STATIC_LIBS) -o $@
$(STATIC)/cugrade: force

.PHONY: dist
dist: $(STATIC)/cugrade $(BUILD)/cugrade.1
	@rm -rf $(STATIC)/$(DIST_NAME)
	@$(call install_tree,$(STATIC)/$(DIST_NAME),$<)
	@sh packaging/notices $<.map $(STATIC)/$(DIST_NAME)/licenses
	@tar -C $(STATIC) --sort=name --owner=0 --group=0 --mode=u=rwX,go=rX -czf $(BUILD)/$(DIST_NAME).tar.gz $(DIST_NAME)
	@echo $(BUILD)/$(DIST_NAME).tar.gz

NEEDS_test-install := dist bare-root
.PHONY: test-install
test-install: dist
	@sh tests/install/bare-root $(BUILD)/$(DIST_NAME).tar.gz

$(BUILD)/tests/unit/static_test: $(BUILD)/packaging/static.o
