# `make` builds the programs in build/bin. README.md lists the other targets.

VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g

# Loading the shared forms of the small libraries takes longer than a small profile does.
# LINK=shared is for distributions that forbid static ones.
LINK ?= static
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
ALL_CFLAGS = -std=c17 -pthread -ffunction-sections -fdata-sections $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -Wl,--as-needed,--gc-sections $(LDFLAGS)
LIBS = $(call link_$(LINK),-ldw -lelf -lz -lzstd -llzma -lbz2) -liberty -lZydis -lm $(LDLIBS)

PROGRAMS := $(patsubst cmd/%.c,%,$(wildcard cmd/*.c))
LIB_SOURCES := $(filter-out lib/runtime/%,$(wildcard lib/*/*.c lib/*/*/*.c))
CLI_SOURCES := $(wildcard cmd/*/*.c)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
ARCHIVES = $(BUILD)/obj/cli.a $(BUILD)/obj/prof.a

.PHONY: all clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS:%=$(BUILD)/bin/%)

# Rewritten only when a name changes, which then rebuilds everything.
$(BUILD)/sonames: FORCE | $(BUILD)/have-packages
	@echo $(SONAMES) | cmp -s - $@ || echo $(SONAMES) >$@

$(BUILD)/obj/%.o: %.c Makefile $(BUILD)/sonames
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/cli.a: $(call objects,$(CLI_SOURCES))
$(BUILD)/obj/prof.a: $(call objects,$(LIB_SOURCES))
$(ARCHIVES):
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

clean:
	rm -rf $(BUILD)

# The Debian and Ubuntu packages. Those that the build needs each follow one of their headers.
BUILD_NEEDS = libelf.h:libelf-dev elfutils/libdw.h:libdw-dev bfd.h:binutils-dev \
	libiberty/demangle.h:libiberty-dev zlib.h:zlib1g-dev zstd.h:libzstd-dev \
	lzma.h:liblzma-dev bzlib.h:libbz2-dev xxhash.h:libxxhash-dev Zydis/Zydis.h:libzydis-dev
PACKAGES = gcc libc6-dev binutils-multiarch-dev \
	$(foreach need,$(BUILD_NEEDS),$(lastword $(subst :, ,$(need))))

$(BUILD)/have-packages: | $(filter deps,$(MAKECMDGOALS))
	@command -v $(firstword $(CC)) >/dev/null || missing=" gcc"; \
	for need in $(BUILD_NEEDS); do \
		$(CC) $(CPPFLAGS) -DPACKAGE -E -include $${need%:*} -x c /dev/null >/dev/null 2>&1 || \
			missing="$$missing $${need#*:}"; \
	done; \
	test -z "$$missing" || { echo "missing packages:$$missing; 'make deps' installs them" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

.PHONY: deps
deps: SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
deps:
	$(SUDO) apt-get update -qq
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		$(sort $(PACKAGES))

include tests/tests.mk
-include tests/bench/bench.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
