#!/usr/bin/env bats
# Sample files and binaries as operands: one command prints what its pipeline does.
# shellcheck disable=SC2016,SC2086
load common
load placed
load sampled

READERS=(prof-sum prof-graph prof-histo prof-flame prof-annotate 'prof-filter --focus ping'
	'prof-encode -t folded')

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir home home/ranks
	cd home || return
	cp "$FIXTURES"/known/{main,checksum}.c .
	gcc -O2 -g -pg -o prog main.c checksum.c
	env -u GMON_OUT_PREFIX ./prog 10
	prof-decode gmon.out | grep -v '^sample' >arcs
	local rank name
	for rank in 1 2 3; do
		for name in heavy light checksum; do
			printf 'sample\t%s\tseconds/100\t-\t%s\t1\n' $((rank * ${#name})) "$(address_of prog $name 16)"
		done | cat arcs - | prof-encode -o ranks/gmon.$rank
	done
	cp ranks/gmon.1 gmon.out
	prof-decode gmon.out | prof-symbolize prog >stored.prof
	printf 'main;f 3\nmain;g 5\n' >stacks.txt
}

home() {
	cp -R "$BATS_FILE_TMPDIR"/home/. .
}

# pipeline DECODE-ARGUMENTS SYMBOLIZE-ARGUMENTS COMMAND...
pipeline() {
	prof-decode $1 | prof-symbolize $2 | "${@:3}"
}

@test "every reader takes a binary and a sample file, in either order" {
	local reader
	home
	for reader in "${READERS[@]}"; do
		pipeline gmon.out prog $reader >expected
		grep -q light expected
		$reader prog gmon.out | cmp - expected
		$reader gmon.out prog | cmp - expected
	done
}

@test "operands may be directories, compressed files and stored streams, mixed" {
	home
	gzip <gmon.out >one.gz
	xz <stored.prof >two.xz
	same "$(prof-sum one.gz ranks prog two.xz stacks.txt)" \
		"$(pipeline 'one.gz ranks two.xz stacks.txt' prog prof-sum)"
	same "$(prof-sum --tsv one.gz ranks prog two.xz | cell heavy calls)" 100
}

@test "samples may come on standard input or through other pipes" {
	home
	pipeline gmon.out prog prof-sum >expected
	prof-sum prog </dev/null | cmp - expected
	prof-sum prog <gmon.out | cmp - expected
	gzip <gmon.out | prof-sum prog - | cmp - expected
	prof-sum prog <(cat gmon.out) | cmp - expected
	mv prog a.out
	gzip <gmon.out | prof-sum | cmp - expected
	same "$(prof-sum --tsv <(cat stacks.txt) <(prof-decode stacks.txt) | cell g self)" 10
	# More than the part that is looked at first.
	same "$(seq 50000 | sed 's/.*/main;f 1/' | prof-sum --tsv | cell f self)" 50000
}

@test "options that need lines or labels get them" {
	local reader
	home
	for reader in prof-sum prof-histo prof-flame; do
		same "$($reader --by line prog gmon.out)" "$(pipeline gmon.out '-l prog' $reader --by line)"
	done
	same "$(prof-sum --by file prog gmon.out)" "$(pipeline gmon.out '-l prog' prof-sum --by file)"
	same "$(prof-filter --focus file=checksum.c prog gmon.out | total sample)" 8
	same "$(prof-sum --tsv --only file=checksum.c prog gmon.out | cell checksum samples)" 8
	same "$(prof-sum --spread prog ranks)" "$(pipeline '--label file ranks' prog prof-sum --spread)"
	same "$(prof-sum --tsv --by label=file prog ranks | cell ranks/gmon.2 samples)" 36
	same "$(prof-filter --focus label:file='*.3' prog ranks | total sample)" 54
}

@test "several stored streams are labelled by file, unless they are already" {
	home
	cp stored.prof other.prof
	same "$(prof-sum --spread stored.prof other.prof)" \
		"$(prof-decode --label file stored.prof other.prof | prof-sum --spread)"
	pipeline '--label file ranks/gmon.1 ranks/gmon.2' prog cat >stored.prof
	pipeline '--label file ranks/gmon.3' prog cat >other.prof
	same "$(prof-sum --spread stored.prof other.prof)" "$(prof-sum --spread prog ranks)"
}

@test "the options of prof-decode and prof-symbolize are passed on" {
	home
	same "$(prof-sum -i prog gmon.out)" "$(pipeline gmon.out '-i prog' prof-sum)"
	same "$(prof-sum --rate 1000 --tsv prog gmon.out | cell checksum self)" 0.008
	nm -S prog >symbols
	same "$(prof-graph -S symbols gmon.out)" "$(pipeline gmon.out '-S symbols' prof-graph)"
	sampled perf 'file(comm(1, 1, b"a") + comm(2, 2, b"b") + sample(3, 1, 0x10) + sample(4, 2, 0x20))' >perf.data
	same "$(prof-filter --reverse --pid 2 perf.data | total sample)" 1
	same "$(prof-filter --reverse --comm a <perf.data | total sample)" 1
	same "$(prof-sum --by label=comm perf.data)" "$(pipeline '--label comm perf.data' '' prof-sum --by label=comm)"
	fails 2 "prof-sum: --pid takes" prof-sum --pid x perf.data
}

@test "a comparison symbolizes sample files, and leaves a stored stream as it is" {
	home
	pipeline ranks/gmon.3 prog cat >new.prof
	prof-diff --tsv stored.prof new.prof >expected
	prof-diff --tsv prog gmon.out ranks/gmon.3 | cmp - expected
	prof-diff --tsv --old-binary prog --new-binary prog gmon.out ranks/gmon.3 | cmp - expected
	sed -i 's/build-id=[0-9a-f]*/build-id=00112233/' stored.prof
	prof-diff --tsv stored.prof ranks/gmon.3 prog | cmp - expected
	same "$(prof-flame --base stored.prof prog ranks/gmon.3)" "$(prof-flame --base stored.prof new.prof)"
}

@test "a failed stage fails the command, with one message and no output" {
	local reader
	home
	head -c 100 gmon.out >cut.out
	gcc -O0 -pg -o other main.c checksum.c
	for reader in "${READERS[@]}"; do
		fails 1 "${reader%% *}: cut.out: " $reader prog gmon.out cut.out -o report
		same "$(wc -l <fails.err)" 1
		[[ ! -e report ]]
		fails 1 "other" $reader other gmon.out
		same "$(wc -l <fails.err)" 1
	done
	fails 1 "absent: No such file" prof-sum prog absent
	fails 1 "main.c: offset 0x0: not a sample file" prof-sum prog main.c
	seq 100000 | sed 's/.*/main;f& 1/' | gzip >whole.gz
	fails 1 "standard input" sh -c 'head -c 150000 whole.gz | prof-sum'
	same "$(wc -l <fails.err)" 1
}

@test "a stage that is missing, killed or fails after its output is a failure" {
	home
	mkdir alone
	cp "$BUILD"/bin/prof-{sum,decode} alone
	alone/prof-sum stored.prof >report
	fails 1 "alone/prof-symbolize: No such file" alone/prof-sum prog gmon.out
	printf '#!/bin/sh\nkill -KILL $$\n' >alone/prof-symbolize
	chmod +x alone/prof-symbolize
	fails 1 "prof-symbolize: Killed" alone/prof-sum prog gmon.out
	printf '#!/bin/sh\ncat\nexit 3\n' >alone/prof-symbolize
	fails 1 "prof-symbolize: exit status 3" alone/prof-sum prog gmon.out
}

@test "a report that fails early stops the stages that feed it from a pipe" {
	awk 'BEGIN { for (i = 1; i <= 200000; i++) printf "sample\t1\tsamples\t-\t0x%x\t1\n", i }' >nameless.prof
	fails 1 "the records have no functions" timeout 20 prof-annotate --salvage < <(cat nameless.prof || true)
}

@test "a stage's warning is passed on" {
	home
	strip --strip-debug prog
	contains "$(prof-sum --by line prog gmon.out 2>&1)" "prof-symbolize: prog has no line information"
}

@test "operands reach the stages as they are, whatever the signals and descriptors" {
	home
	prof-sum --tsv prog gmon.out | cut -f1-4 >expected
	(trap '' CHLD PIPE && exec prof-sum --tsv prog gmon.out) | cut -f1-4 | cmp - expected
	sh -c 'prof-sum --tsv prog gmon.out <&- 2>&-' | cut -f1-4 | cmp - expected
	mv -- prog '-a; b'
	mv -- gmon.out '-$(c)'
	prof-sum --tsv -- '-a; b' '-$(c)' | cut -f1-4 | cmp - expected
}

@test "prof-decode gets the binary that it needs to unwind stacks" {
	home
	gcc -O2 -g -Wl,--build-id -o recorded main.c checksum.c
	perf record -q -N -e cpu-clock:u --call-graph dwarf ./recorded 300000 2>/dev/null ||
		skip 'perf cannot record here'
	mv recorded moved
	contains "$(prof-encode -t folded moved perf.data)" ";main;heavy "
	prof-annotate moved perf.data >report 2>messages
	run ! grep truncated messages
}

@test "--format reaches prof-decode" {
	home
	fails 1 gmon prof-sum --format gmon stacks.txt
	address_of prog heavy 16 | sed 's/^0x//' >addresses
	same "$(prof-encode -t folded --format addresses prog addresses)" "heavy 1"
	fails 2 nonesuch prof-sum --format nonesuch stacks.txt
}
