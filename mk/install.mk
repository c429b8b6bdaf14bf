# make install [PREFIX=/usr/local] [DESTDIR=], make uninstall, and make deb.

PREFIX ?= /usr/local
MAINTAINER ?= cugrade <root@localhost>
NEEDS_deb := deb

# $(call install_tree,ROOT,EXECUTABLE). The data is under libexec because the sandbox lets compilers read lib.
define install_tree
root=$1 && umask 022 && home=$$root/libexec/cugrade && $(remove_tree) && \
mkdir -p "$$home" "$$root/bin" "$$root/share/man/man1" "$$root/share/doc/cugrade" && \
install -m 755 -s $2 "$$home/cugrade" && \
cp -RL $(BUILD)/share "$$home/share" && \
cp -RL $(wildcard README.md CHANGELOG.md docs) "$$root/share/doc/cugrade" && \
chmod -R u=rwX,go=rX "$$home" "$$root/share/doc/cugrade" && \
install -m 644 $(BUILD)/cugrade.1 "$$root/share/man/man1/cugrade.1" && \
ln -s ../libexec/cugrade/cugrade "$$root/bin/cugrade"
endef
remove_tree = rm -rf "$$root/libexec/cugrade" "$$root/share/doc/cugrade" && \
	rm -f "$$root/bin/cugrade" "$$root/share/man/man1/cugrade.1"

$(BUILD)/cugrade.1: packaging/man-page packaging/cugrade.1.in | setup
	@sh packaging/man-page $(BUILD)/cugrade >$@
$(BUILD)/cugrade.1: force

# The path reaches the shell through its environment, so that it may hold spaces and quotes.
.PHONY: install uninstall deb
install uninstall: export INSTALL_ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install: $(BUILD)/cugrade.1
	@$(call install_tree,"$$INSTALL_ROOT",$(BUILD)/cugrade)
	@echo "Installed $$INSTALL_ROOT/bin/cugrade"

uninstall:
	@root=$$INSTALL_ROOT && $(remove_tree)

deb: $(BUILD)/cugrade.1
	@rm -rf $(BUILD)/deb
	@$(call install_tree,$(BUILD)/deb/debian/cugrade/usr,$(BUILD)/cugrade)
	@sh packaging/deb $(BUILD) $(VERSION) '$(MAINTAINER)'
