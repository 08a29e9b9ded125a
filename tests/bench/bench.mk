# Benchmarks. tests/bench/README.md has the method and the figures.

BENCH ?= $(BUILD)/bench
PACKAGES += $(call needs,bench growth,python3 time g++ llvm valgrind libstb-dev nlohmann-json3-dev $(PERF_PACKAGE))
PACKAGES += $(call needs,bench,libgoogle-perftools4 clang rustc duktape-dev binutils-$(subst _,-,$(shell uname -m))-linux-gnu-dbg)

.PHONY: bench growth

# RACES is a regular expression that picks rows by name.
bench: all $(addprefix $(BENCH)/,M/prog L/prog tiny/prog stb/prog json/prog logs/prog duktape/prog duktape/plain systems/minix \
	$(addsuffix /perf.data,perf perf-duktape perf-json perf-logs perf-trees gold dwarf dwarf-large dwarf-clang))
	tests/bench/race $(BUILD) $(BENCH) '$(RACES)'

growth: all $(BENCH)/M/prog $(BENCH)/L/prog
	tests/bench/growth $(BUILD) $(BENCH)

$(BENCH)/M/prog: WORKLOAD = --functions 5000 --ranks 1000
$(BENCH)/L/prog: WORKLOAD = --functions 50000
$(BENCH)/M/prog $(BENCH)/L/prog: | $(AFTER_DEPS)
	rm -rf $(@D) && tests/bench/make-workload $(@D) $(WORKLOAD)

$(BENCH)/tiny/prog: $(wildcard tests/fixtures/known/*.c) | $(AFTER_DEPS)
	mkdir -p $(@D) && gcc -O2 -g -pg -o $@ $^ && cd $(@D) && ./prog 1000000

$(BENCH)/stb/prog: tests/fixtures/demo/demo.c $(RUNTIME)
	mkdir -p $(@D)
	gcc -O2 -g -o $(@D)/plain $< -lm
	cd $(@D) && gcc -O2 --coverage -o covered $(abspath $<) -lm
	gcc -O2 -g -fsanitize-coverage=trace-pc -fno-optimize-sibling-calls -o $(@D)/counted $^ -lm
	gcc -O2 -g -pg -o $@ $< -lm && cd $(@D) && ./prog

DUKTAPE = -O2 -g -I/usr/share/duktape tests/fixtures/demo/duktape_main.c /usr/share/duktape/duktape.c -lm

$(BENCH)/duktape/prog: tests/fixtures/demo/duktape_main.c | $(AFTER_DEPS)
	mkdir -p $(@D) && gcc -pg -o $@ $(DUKTAPE) && cd $(@D) && ./prog 1000

$(BENCH)/duktape/plain: tests/fixtures/demo/duktape_main.c | $(AFTER_DEPS)
	mkdir -p $(@D) && gcc -o $@ $(DUKTAPE)

# Without inlining it has thousands of functions, whose names average over 1 KB.
$(BENCH)/json/prog: tests/fixtures/demo/json.cc | $(AFTER_DEPS)
	mkdir -p $(@D) && g++ -O2 -fno-inline -g -pg -o $@ $<
	cd $(@D) && ./prog 500

# 19 seconds at 20 kHz are 380,000 samples.
RECORD = perf record -o perf.data -q -N -m 16M -e cpu-clock:u -c 50000

$(BENCH)/perf-json/perf.data: tests/fixtures/demo/json.cc | $(AFTER_DEPS)
	mkdir -p $(@D) && g++ -O2 -g -fno-omit-frame-pointer -o $(@D)/prog $<
	cd $(@D) && $(RECORD) -g sh -c 'ulimit -t 19; ./prog 1000000; true'

# Two more programs with long names: one of the C++ library's templates, and one in Rust.
$(BENCH)/logs/prog: tests/fixtures/demo/logs.cc | $(AFTER_DEPS)
	mkdir -p $(@D) && g++ -O2 -fno-inline -g -pg -o $@ $< && cd $(@D) && ./prog 50

$(BENCH)/perf-logs/perf.data: tests/fixtures/demo/logs.cc | $(AFTER_DEPS)
	mkdir -p $(@D) && g++ -O2 -g -fno-omit-frame-pointer -o $(@D)/prog $<
	cd $(@D) && $(RECORD) -g sh -c 'ulimit -t 19; ./prog 1000000; true'

$(BENCH)/perf-trees/perf.data: tests/fixtures/demo/trees.rs | $(AFTER_DEPS)
	mkdir -p $(@D) && rustc --edition 2021 -O -g -C force-frame-pointers=yes -o $(@D)/prog $<
	cd $(@D) && $(RECORD) -g sh -c 'ulimit -t 19; ./prog 1000000; true'

$(BENCH)/perf/perf.data: tests/fixtures/demo/demo.c | $(AFTER_DEPS)
	mkdir -p $(@D) && gcc -O2 -g -fno-omit-frame-pointer -o $(@D)/prog $< -lm
	cd $(@D) && { $(RECORD) -g timeout 19 sh -c 'while ./prog; do :; done' || test -s perf.data; }

$(BENCH)/perf-duktape/perf.data: tests/fixtures/demo/duktape_main.c | $(AFTER_DEPS)
	mkdir -p $(@D) && gcc -fno-omit-frame-pointer -o $(@D)/prog $(DUKTAPE)
	cd $(@D) && $(RECORD) -g sh -c 'ulimit -t 19; ./prog 1000000; true'

# A large C++ program as a distribution ships it: no frame pointers, and its DWARF apart and packed.
$(BENCH)/gold/perf.data: | $(AFTER_DEPS)
	mkdir -p $(@D) && cp "$$(command -v ld.gold)" $(@D)/prog
	cd $(@D) && { $(RECORD) timeout 19 sh -c 'while ./prog -shared -o linked.so --icf=all --defsym __dso_handle=0 --whole-archive "$$0"; do :; done' \
		"$$(g++ -print-file-name=libstdc++.a)" || test -s perf.data; }

# As programs are usually built, with no frame pointers. Each sample has 8 KB of stack.
RECORD_DWARF = perf record -o perf.data -q -N -m 16M -e cpu-clock --call-graph dwarf

# 5 seconds at 4 kHz are 160 MB, and 8 seconds at 20 kHz 1.3 GB.
$(BENCH)/dwarf/perf.data: RUN = -c 250000 sh -c 'ulimit -t 5; ./prog 1000000; true'
$(BENCH)/dwarf-large/perf.data: RUN = -c 50000 sh -c 'ulimit -t 8; ./prog 1000000; true'
$(BENCH)/dwarf/perf.data $(BENCH)/dwarf-large/perf.data: tests/fixtures/demo/duktape_main.c | $(AFTER_DEPS)
	mkdir -p $(@D) && gcc -o $(@D)/prog $(DUKTAPE)
	cd $(@D) && $(RECORD_DWARF) $(RUN)

# Very large binaries: clang's libraries have 160 MB.
$(BENCH)/dwarf-clang/perf.data: tests/fixtures/demo/json.cc | $(AFTER_DEPS)
	mkdir -p $(@D) && cd $(@D) && $(RECORD_DWARF) -c 400000 clang++ -O2 -c $(abspath $<) -o json.o

$(BENCH)/systems/minix: tests/bench/make-traces $(BENCH)/M/prog
	mkdir -p $(@D) && $^ $(@D)
