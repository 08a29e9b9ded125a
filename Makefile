# `make` builds the programs in build/bin. README.md lists the other targets.

VERSION = 0.2.0
PREFIX ?= /usr/local
BUILD ?= build
# Vectorising the copies of small structs makes them wait for the stores that filled them.
CFLAGS ?= -O3 -g1 -flto=auto -fno-tree-slp-vectorize
# The block counter and the sampler go into users' programs and must not be instrumented, so CFLAGS
# stays out.
RUNTIME_CFLAGS ?= -O2 -g

# Loading the shared forms of the small libraries takes longer than a small profile does.
# LINK=shared is for distributions that forbid static ones.
# It is the default where elfutils' archives are incomplete, as in Debian 13.
SMALL_LIBS = -ldw -lelf -ldeflate -lz -lzstd -llzma -lbz2
LINK ?= $(eval LINK := $(shell echo 'int main(void) { return 0; }' | $(CC) $(LDFLAGS) -o /dev/null -xc - \
	-u dwarf_begin $(call link_static,$(SMALL_LIBS)) 2>/dev/null && echo static || echo shared))$(LINK)
link_static = -Wl,-Bstatic $1 -Wl,-Bdynamic
link_shared = $1

# libbfd and libopcodes are slow to load, so the programs open them by soname when they need them.
# The multiarch ones are taken if they are installed, unless MULTIARCH=no.
MULTIARCH ?= yes
soname = $(shell for lib in $(if $(filter yes,$(MULTIARCH)),$1-multiarch) $1; do \
	objdump -p "$$($(CC) -print-file-name=lib$$lib.so)"; done 2>/dev/null | \
	awk '$$1 == "SONAME" { print $$2; exit }')
LIBBFD ?= $(call soname,bfd)
LIBOPCODES ?= $(call soname,opcodes)
# Looked up once, at first use, which is after `make deps` has installed them.
SONAMES = $(eval SONAMES := -DLIBBFD='"$(LIBBFD)"' -DLIBOPCODES='"$(LIBOPCODES)"')$(SONAMES)

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
ALL_CPPFLAGS = -D_GNU_SOURCE -DPROF_VERSION='"$(VERSION)"' $(SONAMES) -Ilib -Icmd $(CPPFLAGS)
ALL_CFLAGS = -std=c23 -pthread -ffunction-sections -fdata-sections -fno-math-errno $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -pthread $(CFLAGS) -Wl,--as-needed,--gc-sections $(LDFLAGS)
LIBS = $(call link_$(LINK),$(SMALL_LIBS)) -liberty -lZydis -lm $(LDLIBS)

PROGRAMS := $(patsubst cmd/%.c,%,$(wildcard cmd/*.c))
LIB_SOURCES := $(filter-out lib/runtime/%,$(wildcard lib/*/*.c lib/*/*/*.c))
CLI_SOURCES := $(wildcard cmd/*/*.c)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
ARCHIVES = $(BUILD)/obj/cli.a $(BUILD)/obj/prof.a
RUNTIME = $(BUILD)/lib/libprof-bb.a
SAMPLER = $(BUILD)/lib/proftools/libprof-record.so
BINARIES = $(PROGRAMS:%=$(BUILD)/bin/%)
BASH_COMPLETIONS = $(PROGRAMS:%=$(BUILD)/completions/bash/%)
ZSH_COMPLETIONS = $(PROGRAMS:%=$(BUILD)/completions/zsh/_%)
FISH_COMPLETIONS = $(PROGRAMS:%=$(BUILD)/completions/fish/%.fish)
# In `make deps GOAL`, whatever needs a package waits for it.
AFTER_DEPS = $(filter deps,$(MAKECMDGOALS))

.PHONY: all clean demo install uninstall dist deb deps check-release check-fresh FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BINARIES) $(RUNTIME) $(SAMPLER) $(BASH_COMPLETIONS) $(ZSH_COMPLETIONS) $(FISH_COMPLETIONS)

# Rewritten only when a name changes, which then rebuilds everything.
$(BUILD)/sonames: FORCE | $(BUILD)/have-packages
	@echo $(SONAMES) | cmp -s - $@ || echo $(SONAMES) >$@

$(BUILD)/obj/%.o: %.c Makefile $(BUILD)/sonames
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The block counter is C17, because each target's own compiler builds it, however old that is.
STANDARD = c17
$(BUILD)/obj/lib/runtime/sampler/%.o: STANDARD = c23
$(BUILD)/obj/lib/runtime/%.o: lib/runtime/%.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -std=$(STANDARD) -fPIC -fno-stack-protector $(WARNINGS) $(RUNTIME_CFLAGS) \
		$(VISIBILITY) -MMD -MP -c -o $@ $<

$(BUILD)/obj/cli.a: $(call objects,$(CLI_SOURCES))
$(BUILD)/obj/prof.a: $(call objects,$(LIB_SOURCES) lib/runtime/sampler/environment.c)
$(RUNTIME): $(call objects,$(wildcard lib/runtime/*.c))
$(ARCHIVES) $(RUNTIME):
	@mkdir -p $(@D) && rm -f $@
	@$(AR) rcs $@ $^

# It starts before other libraries, and its signal handler must not wait for the loader to bind a call.
$(BUILD)/obj/lib/runtime/sampler/%.o: VISIBILITY = -fvisibility=hidden
$(SAMPLER): $(call objects,$(wildcard lib/runtime/sampler/*.c))
	@mkdir -p $(@D)
	$(CC) -shared -pthread -Wl,--as-needed,-z,initfirst,-z,now,-z,defs $(LDFLAGS) -o $@ $^ -ldl

$(BUILD)/bin/prof-record: | $(SAMPLER)
$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

complete = mkdir -p $(@D) && $< --help | awk -f completions/help.awk -f completions/$1.awk >$@

$(BUILD)/completions/bash/%: $(BUILD)/bin/% completions/help.awk completions/bash.awk
	@$(call complete,bash)
$(BUILD)/completions/zsh/_%: $(BUILD)/bin/% completions/help.awk completions/zsh.awk
	@$(call complete,zsh)
$(BUILD)/completions/fish/%.fish: $(BUILD)/bin/% completions/help.awk completions/fish.awk
	@$(call complete,fish)

clean:
	rm -rf $(BUILD)

# The demo: profile a small real program.

$(BUILD)/demo/demo: tests/fixtures/demo/demo.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@$(CC) -E $< >/dev/null 2>&1 || \
		{ echo "missing packages: libstb-dev; 'make deps demo' installs them" >&2; exit 1; }
	$(CC) -O2 -g -pg -o $@ $< -lm

demo: export PATH := $(abspath $(BUILD)/bin):$(PATH)
demo: all $(BUILD)/demo/demo
	cd $(BUILD)/demo && env -u GMON_OUT_PREFIX ./demo
	cd $(BUILD)/demo && prof-decode gmon.out | prof-symbolize demo | prof-sum --top 10

# Installing.

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
# prof-record looks here from wherever it is, so an installation can be moved.
SAMPLERDIR = $(BINDIR)/../lib/proftools
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
FISHDIR ?= $(PREFIX)/share/fish/vendor_completions.d

# Everything that is installed, as $(call ACTION,MODE,FILES,DIRECTORY).
define each_installed
$(call $1,755,$(BINARIES),$(BINDIR))
$(call $1,644,$(RUNTIME),$(LIBDIR))
$(call $1,644,$(SAMPLER),$(SAMPLERDIR))
$(call $1,644,$(wildcard man/*.1),$(MANDIR)/man1)
$(call $1,644,$(wildcard man/*.5),$(MANDIR)/man5)
$(call $1,644,$(wildcard man/*.7),$(MANDIR)/man7)
$(call $1,644,$(BASH_COMPLETIONS),$(BASHDIR))
$(call $1,644,$(ZSH_COMPLETIONS),$(ZSHDIR))
$(call $1,644,$(FISH_COMPLETIONS),$(FISHDIR))
endef
copy = $(if $2,install -D -m $1 -t "$(DESTDIR)$3" $2)
remove = $(if $2,rm -f $(foreach file,$(notdir $2),"$(DESTDIR)$3/$(file)"))

install: all
	$(call each_installed,copy)

uninstall:
	$(call each_installed,remove)
	! test -d "$(DESTDIR)$(SAMPLERDIR)" || rmdir "$(DESTDIR)$(SAMPLERDIR)"

# Releasing. Both files appear in $(BUILD).

RELEASE = proftools-$(VERSION)
DIST_FILES = $(wildcard Makefile LICENSE *.md .ci .clang-* .git[ai]* cmd completions lib man tests)
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)
MAINTAINER ?= proftools <proftools@localhost>
DEB = $(BUILD)/deb/debian/proftools

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(RELEASE).tar.gz --transform='s,^,$(RELEASE)/,S' --exclude=__pycache__ \
		--sort=name --owner=0 --group=0 --numeric-owner --mode=go=rX \
		--mtime=@$(SOURCE_DATE_EPOCH) $(DIST_FILES)

# dpkg-shlibdeps cannot see what is loaded on demand, so it is shown a stub that links to it.
deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(DEB) PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions
	strip $(DEB)/usr/bin/*
	strip --strip-debug $(DEB)/usr/lib/*.a $(DEB)/usr/lib/proftools/*.so
	gzip -9n $(DEB)/usr/share/man/*/*
	install -d $(DEB)/DEBIAN $(DEB)/usr/share/doc/proftools
	cat lib/runtime/LICENSE LICENSE | install -m 644 /dev/stdin $(DEB)/usr/share/doc/proftools/copyright
	$(CC) -shared -o $(BUILD)/deb/on-demand.so -Wl,--no-as-needed -l:$(LIBBFD) -l:$(LIBOPCODES)
	printf '%s\n' 'Source: proftools' 'Section: devel' 'Priority: optional' \
		'Maintainer: $(MAINTAINER)' '' 'Package: proftools' 'Architecture: any' \
		'Depends: $${shlibs:Depends}' 'Description: filters for profiler sample files' \
		' Decode, symbolize, merge and report on gmon, perf, pprof and other profiles.' \
		>$(BUILD)/deb/debian/control
	printf '%s\n' 'proftools ($(VERSION)) unstable; urgency=low' '' '  * Release $(VERSION).' '' \
		" -- $(MAINTAINER)  $$(date -uRd @$(SOURCE_DATE_EPOCH))" >$(BUILD)/deb/debian/changelog
	cd $(BUILD)/deb && dpkg-shlibdeps --warnings=0 debian/proftools/usr/bin/* on-demand.so \
		debian/proftools/usr/lib/proftools/*.so && dpkg-gencontrol -Pdebian/proftools
	SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) dpkg-deb --root-owner-group --build $(DEB) $(BUILD)

# Too slow for `make test`. Each script says what it proves.
check-release: dist deb
	tests/release/builds $(BUILD)/$(RELEASE).tar.gz $(BUILD)/proftools_$(VERSION)_*.deb

check-fresh: dist | $(AFTER_DEPS)
	tests/release/fresh-root $(BUILD)/$(RELEASE).tar.gz

# The Debian and Ubuntu packages. Those that the build needs each follow one of their headers.
BUILD_NEEDS = libelf.h:libelf-dev elfutils/libdw.h:libdw-dev bfd.h:binutils-dev \
	libiberty/demangle.h:libiberty-dev zlib.h:zlib1g-dev zstd.h:libzstd-dev \
	libdeflate.h:libdeflate-dev lzma.h:liblzma-dev bzlib.h:libbz2-dev xxhash.h:libxxhash-dev Zydis/Zydis.h:libzydis-dev
PACKAGES = gcc libc6-dev $(if $(filter yes,$(MULTIARCH)),binutils-multiarch-dev) \
	$(foreach need,$(BUILD_NEEDS),$(lastword $(subst :, ,$(need))))
# $(call needs,GOALS,PACKAGES): the packages, if one of the goals is being made.
needs = $(if $(filter $1,$(MAKECMDGOALS)),$2)
PACKAGES += $(call needs,demo,libstb-dev) $(call needs,deb check-release,dpkg-dev)
PACKAGES += $(call needs,check-release,clang-22 git qemu-user) $(call needs,check-fresh,debootstrap)

$(BUILD)/have-packages: | $(AFTER_DEPS)
	@command -v $(firstword $(CC)) >/dev/null || missing=" gcc"; \
	test -n "$$missing" || printf '\043if __GNUC__ < 16 && __clang_major__ < 22\n\043error\n\043endif\n' | \
		$(CC) -E - >/dev/null 2>&1 || \
		{ echo "$(CC) is too old; set CC to GCC 16 or clang 22, or a later one" >&2; exit 1; }; \
	for need in $(BUILD_NEEDS); do \
		$(CC) $(CPPFLAGS) -DPACKAGE -E -include $${need%:*} -x c /dev/null >/dev/null 2>&1 || \
			missing="$$missing $${need#*:}"; \
	done; \
	test -z "$$missing" || { echo "missing packages:$$missing; 'make deps' installs them" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

deps: SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
deps:
	$(SUDO) apt-get update -qq
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		$(sort $(PACKAGES))

include tests/tests.mk
-include tests/bench/bench.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
