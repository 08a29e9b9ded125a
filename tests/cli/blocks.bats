#!/usr/bin/env bats
# libprof-bb. Addresses are looked up with addr2line, so that these tests rest on nothing of ours
# but prof-decode.
load common

LIVES=$FIXTURES/blocks/lives.c

# counted COMPILER ARGUMENT...
counted() {
	local mode=trace-pc
	[[ $1 != clang ]] || mode=trace-pc,bb,no-prune
	"$1" -Wl,--build-id "${@:2}" -w -gdwarf-4 -pthread -fsanitize-coverage=$mode -L"${LIB:-$BUILD/lib}" -lprof-bb
}

# lines BINARY FILE...: "LINE RUNS" for the most-run block of each line.
lines() {
	local binary=$1
	shift
	prof-decode "$@" | awk '$1 == "block" { n[$5] += $2 } END { for (a in n) printf "%s %.0f\n", a, n[a] }' >blocks
	cut -d' ' -f1 blocks | addr2line -e "$binary" | sed 's/.*://; s/ .*//' | paste - blocks |
		awk '$3 > most[$1] { most[$1] = $3 } END { for (line in most) print line, most[line] }' | sort
}

# runs SOURCE COMMENT BINARY FILE...: the count of the line with that comment.
runs() {
	lines "${@:3}" | awk -v line="$(grep -n "/\* $2 \*/" "$1" | cut -d: -f1)" '$1 == line { print $2 }'
}

marked() {
	runs "$LIVES" marked "$@"
}

# Reads gcov's report, and expects ./a.out to agree on at least a dozen lines and differ on none.
agrees_with_gcov() {
	awk -F: '$1 + 0 { print $2 + 0, $1 + 0 }' | sort >gcov.lines
	lines a.out gmon.cnt | join - gcov.lines >both
	same "$(awk '$2 != $3' both)" ""
	(($(wc -l <both) >= 12))
}

setup_file() {
	counted gcc -o "$BATS_FILE_TMPDIR/lives" "$LIVES"
	export PATH=$BATS_FILE_TMPDIR:$PATH PROGRAM=$BATS_FILE_TMPDIR/lives
}

@test "gcc: lines have gcov's counts" {
	counted gcc "$FIXTURES/blocks/loops.c"
	gcc --coverage -o covered "$FIXTURES/blocks/loops.c"
	for seed in 1 2 3; do
		rm -f ./*.gcda
		./a.out $seed
		./covered $seed
		gcov -t ./*.gcda | agrees_with_gcov
	done
}

@test "clang: lines have gcov's counts" {
	counted clang "$FIXTURES/blocks/loops.c"
	gcc --coverage -o covered "$FIXTURES/blocks/loops.c"
	./a.out 4
	./covered 4
	gcov -t ./*.gcda | agrees_with_gcov
}

@test "addresses are link-time ones, however the program is linked" {
	for flags in '-fPIE -pie' '-fno-PIE -no-pie' -static -static-pie '-fPIC -fno-plt' \
		'-fuse-ld=lld -Wl,--gc-sections' -mcmodel=large; do
		# shellcheck disable=SC2086
		counted gcc $flags "$LIVES" 2>/dev/null
		rm -f gmon.cnt
		./a.out 77
		same "$flags $(marked a.out gmon.cnt)" "$flags 77"
	done
}

@test "gprof reads the file beside the gmon.out of the same run" {
	counted gcc -pg "$LIVES"
	./a.out 4321
	contains "$(gprof -b -l -C a.out gmon.out gmon.cnt)" " 4321 executions"
	contains "$(gprof -b -q a.out gmon.out)" "work ["
}

# needs_jumps COMPILER: skip the test unless it jumps to the hook. gcc 14 always calls it.
needs_jumps() {
	"$1" -O2 -fsanitize-coverage=trace-pc -S "$FIXTURES/blocks/tail.c"
	grep -qE '(jmp|b).__sanitizer_cov_trace_pc' tail.s || skip "$1 does not jump to the hook"
}

@test "a jump to the hook is not charged to the caller" {
	local source=$FIXTURES/blocks/tail.c
	needs_jumps gcc
	counted gcc -O2 "$source"
	run -0 ./a.out
	contains "$output" "gmon.cnt: 201 runs of blocks that only return are left out"
	same "$(runs "$source" often a.out gmon.cnt) $(runs "$source" seldom a.out gmon.cnt)" "150 50"
	same "$(runs "$source" direct a.out gmon.cnt)$(runs "$source" indirect a.out gmon.cnt)" ""
	local placed
	placed=$(prof-decode gmon.cnt | total block)

	counted gcc -O2 -fno-optimize-sibling-calls "$source"
	same "$(./a.out 2>&1)" ""
	same "$(prof-decode gmon.cnt | total block)" $((placed + 201))
}

@test "threads count exactly, whether they have ended or still run" {
	lives threads
	same "$(marked "$PROGRAM" gmon.cnt)" 4000504
}

@test "memory does not grow with the threads that have ended" {
	lives succession >peak
	same "$(marked "$PROGRAM" gmon.cnt)" 15000
	# A page for each thread would be 20 MB.
	(($(cat peak) < 15000))
}

@test "a child writes its own counts to its own file" {
	local child
	child=$(lives family)
	same "$(echo gmon*)" "gmon.cnt gmon.cnt.$child"
	same "$(marked "$PROGRAM" gmon.cnt) $(marked "$PROGRAM" "gmon.cnt.$child")" "1120 3"
}

@test "signal handlers that interrupt the hook lose nothing" {
	lives interrupted >expected
	same "$(marked "$PROGRAM" gmon.cnt)" "$(cat expected)"
}

@test "constructors, exit handlers and destructors count" {
	AT_BOTH_ENDS=1 lives 1000
	same "$(marked "$PROGRAM" gmon.cnt)" 1111
}

@test "code that runs before thread-local storage exists counts, however long it runs" {
	local source=$FIXTURES/blocks/early.c
	for link in -static -pie; do
		counted gcc $link "$source"
		./a.out
		same "$(runs "$source" resolver a.out gmon.cnt) $(runs "$source" preinit a.out gmon.cnt)" "1 100000"
	done
}

@test "a shared library writes its own file, also when a thread outlives it" {
	counted gcc -shared -fPIC -o libplugin.so "$LIVES"
	lives plugin
	same "$(marked "$PROGRAM" gmon.cnt) $(marked libplugin.so libplugin.so.cnt)" "2 40"
}

@test "a file says which module and build it counted, and a gmon sum keeps that" {
	counted gcc -shared -fPIC -Wl,--build-id=0x1234abcd -o libplugin.so "$LIVES"
	counted gcc -Wl,--build-id=0x5678 "$LIVES"
	./a.out plugin
	prof-merge -o library.sum libplugin.so.cnt libplugin.so.cnt
	prof-merge -o program.sum gmon.cnt
	for file in libplugin.so.cnt library.sum; do
		same "$(prof-decode $file | awk '$1 == "block" { print $4 }' | sort -u)" libplugin.so
		prof-decode $file | grep '^#module path=libplugin.so .*build-id=1234abcd$'
	done
	prof-decode program.sum | grep '^#module path=- .*build-id=5678$'
	fails 1 'several modules' prof-merge -t gmon gmon.cnt libplugin.so.cnt
	lives 1
	fails 1 'different builds' prof-merge gmon.cnt program.sum
}

@test "a library that is loaded twice adds to its file, but not to another process's" {
	counted gcc -shared -fPIC -o libplugin.so "$LIVES"
	lives plugin
	lives reload
	same "$(marked libplugin.so libplugin.so.cnt)" 80
}

@test "GMON_OUT_PREFIX names a file beside glibc's" {
	counted gcc -pg "$LIVES"
	mkdir out
	GMON_OUT_PREFIX=out/rank ./a.out 5 &
	wait $!
	same "$(echo out/* gmon*)" "out/rank.$! out/rank.cnt.$! gmon*"
	same "$(marked a.out out/rank.*)" 5
}

@test "a failed write is reported and leaves the old file" {
	echo old >gmon.cnt
	run -0 bash -c "trap '' XFSZ; ulimit -f 0; lives 5 2>&1"
	same "$output" "prof-bb: gmon.cnt: File too large"
	same "$(echo gmon*) $(cat gmon.cnt)" "gmon.cnt old"
	contains "$(GMON_OUT_PREFIX=absent/p lives 5 2>&1)" "No such file or directory"
}

@test "other machines: both widths and byte orders, and counts past 32 bits" {
	for target in aarch64:aarch64-linux-gnu i386:i686-linux-gnu ppc:powerpc-linux-gnu; do
		local cc=${target#*:}-gcc qemu=qemu-${target%:*} LIB=$PWD/${target%:*}/lib
		MAKEFLAGS='' make -s -C "$ROOT" CC="$cc" BUILD="${LIB%/lib}" "$LIB/libprof-bb.a"
		counted "$cc" -static "$LIVES" 2>/dev/null
		"$qemu" a.out 99
		same "$cc $(marked a.out gmon.cnt)" "$cc 99"
		"$cc" -static -I"$ROOT/lib" "$FIXTURES/blocks/huge.c" "$LIB/libprof-bb.a"
		"$qemu" a.out
		same "$(prof-decode gmon.cnt | total block)" 10000000000
	done
	needs_jumps aarch64-linux-gnu-gcc
	LIB=aarch64/lib counted aarch64-linux-gnu-gcc -O2 -static "$FIXTURES/blocks/tail.c"
	contains "$(qemu-aarch64 a.out 2>&1)" " 201 runs "
}

@test "CFLAGS cannot instrument the library" {
	MAKEFLAGS='' make -s -C "$ROOT" BUILD="$PWD" "$PWD/lib/libprof-bb.a" \
		CFLAGS='-pg --coverage -fsanitize=address -fsanitize-coverage=trace-pc'
	nm -u lib/libprof-bb.a >undefined
	grep -q mmap undefined
	same "$(grep -E 'mcount|gcov|asan' undefined || true)" ""
}

@test "prof-sum shows the counts as runs, by line" {
	lives 321
	prof-decode gmon.cnt | prof-symbolize -l "$PROGRAM" | prof-sum --by line --tsv >report
	same "$(awk -F'\t' -v name="lives.c:$(grep -n '/\* marked' "$LIVES" | cut -d: -f1)" \
		'$8 ~ name "$" { print $6 }' report)" 321
}
