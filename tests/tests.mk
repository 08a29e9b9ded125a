# Tests and lint. tests/README.md says how they are laid out.

CROSS_PACKAGES = gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf \
	libc6-dev-armhf-cross gcc-i686-linux-gnu libc6-dev-i386-cross gcc-m68k-linux-gnu \
	libc6-dev-m68k-cross gcc-powerpc-linux-gnu libc6-dev-powerpc-cross gcc-powerpc64-linux-gnu \
	libc6-dev-ppc64-cross gcc-riscv64-linux-gnu libc6-dev-riscv64-cross gcc-s390x-linux-gnu \
	libc6-dev-s390x-cross gcc-mingw-w64-x86-64-win32 qemu-user
# Debian 14 has no compiler for MIPS, and apt lets a pattern match nothing.
CROSS_PACKAGES += '?exact-name(gcc-mips-linux-gnu)' '?exact-name(libc6-dev-mips-cross)'
TEST_PACKAGES = $(CROSS_PACKAGES)
TEST_PACKAGES += bats libcmocka-dev parallel python3 gawk mandoc
TEST_PACKAGES += g++ gfortran clang libclang-rt-dev llvm lld libstb-dev nlohmann-json3-dev
TEST_PACKAGES += chromium graphviz valgrind strace zsh fish bash-completion dpkg-dev git
TEST_PACKAGES += xz-utils zstd bzip2 time golang-go dwz binutils-gold
PERF_PACKAGE = $(if $(shell grep -s ^ID=ubuntu /etc/os-release),linux-tools-generic,linux-perf)
TEST_PACKAGES += $(PERF_PACKAGE)
LINT_PACKAGES = clang-format-22 clang-tidy-22 shellcheck mandoc

# `make deps GOAL` installs what GOAL needs, and `make deps` alone what the tests need.
PACKAGES += $(call needs,test check sanitize sanitize-threads,$(TEST_PACKAGES)) $(call needs,lint,$(LINT_PACKAGES))
PACKAGES += $(if $(filter-out deps,$(MAKECMDGOALS)),,$(TEST_PACKAGES) $(LINT_PACKAGES))

UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT = $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
with_gcc = $(if $(findstring clang,$(CC)),,$1)

C_FILES = $(shell find cmd lib tests -name '*.[ch]' -not -path 'tests/fixtures/*')
C_SOURCES = $(filter %.c,$(C_FILES))
FIXTURE_C_FILES = $(shell find tests/fixtures -name '*.[ch]' -o -name '*.cc')
SHELL_FILES = $(shell grep -rlE '^.!/(usr/)?bin/(env )?(sh|bash|bats)|^. shellcheck shell=' \
	$(wildcard .ci tests completions examples))

.PHONY: test check sanitize sanitize-threads lint format

# The library is optimised once for all test programs, and not again as each is linked.
$(BUILD)/obj/prof.o: $(BUILD)/obj/prof.a
	$(CC) $(CFLAGS) -fno-sanitize=all -r $(call with_gcc,-flinker-output=nolto-rel) -o $@ \
		-Wl,--whole-archive $<

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(BUILD)/obj/prof.o
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

test check: all $(UNIT_TESTS)
	@tests/run $(BUILD) $(UNIT_TESTS)

# A program starts a third sooner with the sanitizers linked statically, as clang does unasked.
STATIC_SANITIZERS = $(call with_gcc,-static-libasan -static-libubsan)
sanitize: | $(AFTER_DEPS)
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1 $(SANITIZERS) $(STATIC_SANITIZERS)' test

# ThreadSanitizer cannot cope with the widest randomisation of addresses, which setarch turns off.
sanitize-threads: | $(AFTER_DEPS)
	$(MAKE) BUILD=$(BUILD)/sanitize-threads CFLAGS='-O1 -g1 -fsanitize=thread' \
		$(PROGRAMS:%=$(BUILD)/sanitize-threads/bin/%)
	@BATS_FILES=tests/cli/threads.bats setarch -R tests/run $(BUILD)/sanitize-threads

format:
	@clang-format-22 -i $(C_FILES) $(FIXTURE_C_FILES)

$(BUILD)/lint/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(BUILD)/have-packages
	@echo "lint $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -fsyntax-only $<
	@clang-tidy-22 --quiet $< -- $(ALL_CPPFLAGS) -std=c23 2>/dev/null
	@mkdir -p $(@D) && touch $@

lint: $(C_SOURCES:%.c=$(BUILD)/lint/%.ok)
	@clang-format-22 --dry-run -Werror $(C_FILES) $(FIXTURE_C_FILES)
	shellcheck -x $(SHELL_FILES)
	mandoc -T lint -W warning man/*.[1-9]

include tests/fuzz/fuzz.mk
.PHONY: check-spark
check-spark: all
	tests/spark $(BUILD)
