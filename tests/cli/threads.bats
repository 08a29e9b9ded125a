#!/usr/bin/env bats
# Inputs that are large enough to start each program's threads. `make sanitize-threads` runs this
# file under ThreadSanitizer.
load common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local unit
	for unit in {0..7}; do
		seq 0 99 | awk -v u="$unit" '{
			printf "void f%d_%d(void) { __asm__(\".skip 3000, 0x90\"); %s }\n", u, $1, $1 ? "f" u "_" $1 - 1 "();" : ""
		}' >"u$unit.c"
	done
	echo 'int main(void) { return 0; }' >main.c
	cc -g -o prog ./*.c
	cc -g -shared -fPIC -o lib.so u0.c
	for unit in prog lib.so; do
		nm "$unit" | awk -v m="$unit" '/ T f[0-9]/ { printf "sample\t1\tsamples\t%s\t0x%s\t1\n", m, $1 }'
	done >bare.prof
	awk 'BEGIN { for (i = 1; i < 3e4; i++)
		printf "sample\t1\tsamples\tp\t-\t-\tf%d\narc\t1\tcalls\tp\t-\t-\tf%d\t-\t-\tp\t-\t-\tf%d\n", i, i, i / 2 }' >graph.prof
	mkdir ranks
	gmon 'header() + histogram(0x1000, 0x41000, 65536, {7: 1}) + arc(0x1010, 0x1200, 3)' >ranks/0
	for unit in {1..63}; do cp ranks/0 "ranks/$unit"; done
}

# threaded COMMAND...: it starts a thread, and prints what it prints on one processor.
threaded() {
	(($(nproc) > 1)) || skip 'there is only one processor'
	cd "$BATS_FILE_TMPDIR" || return
	local out=$BATS_TEST_TMPDIR in=${INPUT:-bare.prof}
	"$@" <"$in" >"$out/many"
	[[ -s $out/many ]]
	taskset -c "$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')" "$@" <"$in" | cmp - "$out/many"
	sanitized || {
		strace -o "$out/trace" -e clone,clone3 "$@" <"$in" >/dev/null
		grep -q CLONE_THREAD "$out/trace"
	}
}

@test "threads: merging ranks" {
	threaded prof-merge ranks
}

@test "threads: reading line tables" {
	threaded prof-symbolize -i
}

@test "threads: finding calls" {
	threaded prof-calls prog
}

@test "threads: annotating several modules" {
	threaded prof-annotate --min 0
}

@test "threads: compressing" {
	threaded prof-encode -t pprof graph.prof
}

@test "threads: counting call chains" {
	cd "$BATS_FILE_TMPDIR"
	# In gperftools' format: 100 stacks of 20 frames, each 500 times.
	python3 -c 'import struct, sys
words = [0, 3, 0, 10000, 0] + [w for i in range(50000) for w in (1, 20, *[4096 + i % 100] * 20)] + [0, 1, 0]
sys.stdout.buffer.write(struct.pack(f"{len(words)}Q", *words) + b"1000-2000 r-xp 00000000 00:00 0 prog\n")' >cpu.prof
	threaded prof-decode cpu.prof
	same "$(cut -s -f2 "$BATS_TEST_TMPDIR/many" | uniq -c | xargs)" '100 500'
}

@test "threads: demangling" {
	cd "$BATS_FILE_TMPDIR"
	seq 4000 | awk '{ printf "%016x T _ZN9namespace5klassIiE8functionILi%dEEEvRKSt6vectorIdSaIdEE\n", 4096 + 16 * $1, $1 }' >nm.txt
	gmon 'header() + histogram(0x1000, 0x11000, 16384, {i: 1 for i in range(4, 16000, 4)})' | prof-decode >cxx.prof
	INPUT=cxx.prof threaded prof-symbolize -S nm.txt
}

@test "threads: printing a call graph" {
	threaded prof-graph graph.prof
}
