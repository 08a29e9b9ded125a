# Fuzzing. tests/fuzz/README.md describes it.

FUZZ_SECONDS ?= 300
FUZZ_BUILD = $(BUILD)/libfuzzer
FUZZ_TARGETS = $(call objects,$(filter-out %/replay.c %/libfuzzer.c,$(wildcard tests/fuzz/*.c)))
PACKAGES += $(call needs,fuzz,clang clang-22 libclang-rt-22-dev llvm lld python3 gcc-mingw-w64-x86-64-win32)

.PHONY: fuzz fuzzer

$(BUILD)/fuzz/libfuzzer: DRIVER = -fsanitize=fuzzer
$(BUILD)/fuzz/replay $(BUILD)/fuzz/libfuzzer: $(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o \
		$(FUZZ_TARGETS) $(BUILD)/obj/prof.o
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) $(DRIVER) -o $@ $^ $(LIBS)

test check: $(BUILD)/fuzz/replay

fuzzer: | $(AFTER_DEPS)
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang-22 CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		CPPFLAGS=-DLIMIT_BULK=0x100000UL $(FUZZ_BUILD)/fuzz/libfuzzer $(FUZZ_BUILD)/fuzz/replay

fuzz: fuzzer
	tests/fuzz/run $(FUZZ_BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)
