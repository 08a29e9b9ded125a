#!/usr/bin/env bats
# prof-merge, and writing gmon. tests/unit/test_merge.c has the properties of order and grouping.
load common
load placed

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -pg "$FIXTURES"/known/*.c
	./a.out 1000000
}

known() {
	cp "$BATS_FILE_TMPDIR"/{a.out,gmon.out} .
}

# run_at LOW COUNT: a small profile of one program, loaded at LOW.
run_at() {
	gmon "header() + histogram($1, $1 + 64, 16, {1: $2}) + arc($1 + 16, $1 + 37, $2)"
}

@test "gprof reads the true totals of bins past 16 bits and arcs past 32" {
	known
	local heavy main high
	heavy=$(address_of a.out heavy 16) main=$(address_of a.out main 16)
	high=$((($(address_of a.out etext) + 15) / 16 * 16))
	gmon "header() + histogram(0, $high, $high // 4, {$heavy // 4: 40000}) + arc($main, $heavy, 3 * 10**9)" >big
	prof-merge -o gmon.sum big big big
	same "$(gprof -b -p a.out gmon.sum | awk '$NF == "heavy" { print $3, $4 }')" '1200.00 9000000000'
}

@test "a symbolized stream goes back into the bins that it came from" {
	known
	prof-merge gmon.out >expected
	prof-decode gmon.out | prof-symbolize -i | prof-encode -t gmon | prof-merge | cmp - expected
	prof-decode gmon.out gmon.out | prof-encode -t gmon | cmp - <(prof-merge -t gmon gmon.out gmon.out)
}

@test "a filtered stream with no # lines still encodes, for its own target" {
	powerpc-linux-gnu-gcc -O2 -g -pg -static "$FIXTURES"/known/*.c
	qemu-ppc ./a.out 1000000
	prof-decode gmon.out | prof-symbolize -l | grep -v '^#' >bare
	prof-encode -o bare.gmon bare
	same "$(prof-decode bare.gmon | prof-symbolize | prof-sum --tsv)" "$(prof-sum --tsv bare)"
	same "$(powerpc-linux-gnu-gprof -b -p a.out bare.gmon | awk '$NF == "heavy" { print $4 }')" 20
}

@test "what gmon cannot hold is refused by name, and the file stays" {
	echo kept >out.gmon
	refuses() {
		fails 1 "$1" prof-encode -o out.gmon <<<"$(tabs <<<"$2")"
	}
	refuses 'mixed rates' $'sample|1|seconds/100|-|0x10|4\nsample|1|seconds/1000|-|0x10|4'
	refuses 'fractions' 'sample|0.5|seconds/100|-|0x10|4'
	refuses 'call stacks' 'sample|1|samples|-|0x10|1|-|-|-|-|0x20|1'
	refuses 'several modules' $'sample|1|samples|a|0x10|1\nsample|1|samples|b|0x10|1'
	refuses "no address, such as that of 'f'" 'sample|1|samples|-|-|-|f'
	refuses 'labels' 'sample|1|samples|-|0x10|1|-|-|-|-|-|label|r0'
	refuses 'limit' 'sample|10000000000000000|samples|-|0x10|1'
	same "$(cat out.gmon)" kept
}

@test "different rates and bin widths add up in a stream, and never coarsen a gmon sum" {
	gmon 'header() + histogram(0x1000, 0x1040, 16, {1: 50})' 4 >fine
	gmon 'header() + histogram(0x1000, 0x1040, 4, {0: 25})' 4 >coarse
	gmon 'header() + histogram(0x1000, 0x1040, 16, {1: 250}, rate=1000)' 4 >fast
	same "$(prof-merge fine coarse fast | prof-sum --tsv --by module | cell - self)" 1
	prof-merge --into gmon.sum fine
	fails 1 'bins of both 4 and 16 bytes' prof-merge --into gmon.sum coarse
	fails 1 'bins of both 4 and 16 bytes' prof-merge -t gmon coarse fine
	same "$(prof-decode gmon.sum | records)" 'sample|50|seconds/100|-|0x1004|4'
}

@test "runs that differ in load address add up at the lowest, as files or as streams" {
	run_at 0x7f0000003000 1 >a && run_at 0x550000001000 2 >b && run_at 0x560000000000 4 >c
	prof-merge a b c >sum
	same "$(records <sum)" 'sample|7|seconds/100|-|0x550000001004|4
arc|7|calls|-|0x550000001025|1|-|-|-|-|0x550000001010|16'
	prof-decode c a b | sort -r | prof-merge | cmp - sum
}

@test "different builds are refused by name, unless they are merged by function" {
	known
	mkdir v2
	(cd v2 && cc -O0 -g -pg "$FIXTURES"/known/*.c && ./a.out 1)
	fails 1 'gmon.out are profiles of different builds' prof-merge gmon.out v2/gmon.out
	contains "$(cat fails.err)" v2/gmon.out
	prof-decode gmon.out | prof-symbolize -l >1.prof
	prof-decode v2/gmon.out | prof-symbolize -l v2/a.out >2.prof
	fails 1 'different builds' prof-merge 1.prof 2.prof
	same "$(prof-merge --by function 1.prof 2.prof | prof-sum --tsv | cell heavy calls)" 40
	same "$(prof-merge --by line 1.prof 2.prof | prof-sum --tsv --by line --only heavy | awk '{ n += $5 } END { print n }')" 40
	fails 1 'not symbolized' prof-merge --by function gmon.out
}

@test "by line, each input's most-run block counts" {
	printf 'block\t%s\truns\tp\t%s\t1\tf\ta.c\t3\n' 5 0x1 4 0x2 >in
	same "$(prof-merge --by line in in | records)" 'block|10|runs|p|-|-|f|a.c|3'
}

@test "directories, lists and an input that is the output" {
	mkdir -p ranks/deeper
	run_at 0x1000 1 >ranks/a && run_at 0x1000 2 >ranks/deeper/b && echo junk >ranks/.hidden
	same "$(prof-merge ranks | total arc)" 3
	printf '\xef\xbb\xbfranks/a\r\n\r\n"ranks/deeper/b"' >list
	same "$(prof-merge --files-from list | total arc)" 3
	prof-merge -o ranks/gmon.sum ranks
	prof-merge -o ranks/gmon.sum ranks/gmon.sum ranks/a
	fails 1 'is in a directory or list that is being read' prof-merge -o ranks/gmon.sum ranks
	prof-merge --into ranks/gmon.sum ranks
	same "$(prof-decode ranks/gmon.sum | total arc)" 7
	prof-merge -o sum.gz ranks/a
	same "$(gunzip <sum.gz | total arc)" 1
}

@test "a sum that a link leads to is not counted twice" {
	mkdir ranks && run_at 0x1000 1 >ranks/a
	prof-merge -o ranks/gmon.sum ranks
	ln -s ranks/gmon.sum link.sum
	fails 1 'is in a directory or list that is being read' prof-merge -o link.sum ranks
	prof-merge --into link.sum ranks
	same "$(prof-decode ranks/gmon.sum | total arc)" 2
	ln -s gmon.sum ranks/latest
	prof-merge --into ranks/gmon.sum ranks
	same "$(prof-decode ranks/gmon.sum | total arc)" 3
}

@test "more files than a 32-bit bin could take" {
	run_at 0x1000 65535 >a
	same "$(awk 'BEGIN { while (n++ < 70000) print "a" }' | prof-merge -j1 --files-from - | total sample)" $((70000 * 65535))
}

@test "--into from many jobs at once loses nothing and leaves nothing behind" {
	mkdir out && run_at 0x1000 3000 >a
	seq 40 | xargs -P 20 -I{} prof-merge --into out/gmon.sum a
	same "$(prof-decode out/gmon.sum | total sample)" 120000
	same "$(ls -A out)" gmon.sum
}

@test "a bad input, among many, leaves the sum whole" {
	run_at 0x1000 1 >a && head -c 70 a >short
	prof-merge --into gmon.sum a && cp gmon.sum before
	fails 1 'short: offset' prof-merge --into gmon.sum a a short a a
	fails 1 'missing: No such file' prof-merge -o gmon.sum a missing
	fails 1 'is empty' prof-merge -o gmon.sum </dev/null
	cmp gmon.sum before
}

@test "overflow is an error" {
	echo 'arc|18446744073709551615|calls|-|0x1|1|-|-|-|-|0x2|1' | tabs >most
	same "$(prof-merge most | cut -s -f2)" 18446744073709551615
	fails 1 overflow prof-merge most most
}

@test "one binary under two paths adds up" {
	known
	prof-decode gmon.out | prof-symbolize a.out >1.prof
	prof-decode gmon.out | prof-symbolize "$PWD/a.out" >2.prof
	prof-merge 1.prof 2.prof | cmp - <(prof-merge 2.prof 2.prof)
}

@test "a path with two build ids gets the same alias in any order" {
	stream() {
		printf '#prof 2\n#module path=%s build-id=%s\n' "$1" "$2"
		printf 'sample\t1\tsamples\t%s\t0x10\t1\tf\t-\t-\n#end\n' "$1"
	}
	stream /a/lib.so 11 >a && stream /b/lib.so 11 >b && stream /b/lib.so 22 >c
	stream /c/lib.so 11 >d
	for order in 'a b c d' 'c b a d' 'd c b a'; do
		# shellcheck disable=SC2086
		same "$(prof-merge --force -j 1 $order | grep ^sample | cut -f 2,4)" $'4\t/a/lib.so'
	done
}

@test "--into takes only formats that lose nothing" {
	run_at 0x1000 1 >a
	fails 1 'pprof loses too much' prof-merge --into sum.pb.gz a
	[[ ! -e sum.pb.gz ]]
}

@test "--salvage gets past the files of killed ranks" {
	run_at 0x1000 1 >a && head -c 70 a >short && : >empty
	same "$(prof-merge --salvage a short empty a | total sample)" 2
}

@test "links in a directory are followed, count once, and must lead somewhere" {
	mkdir -p ranks/one scratch
	run_at 0x1000 1 >ranks/one/g && run_at 0x1000 2 >scratch/g && run_at 0x1000 4 >lone
	ln -s ../scratch ranks/two && ln -s ../lone ranks/three
	ln -s one ranks/latest && ln -s one/g ranks/first && ln -s .. ranks/one/up
	same "$(prof-merge ranks | total arc)" 7
	ln -s ../purged ranks/four
	fails 1 'ranks/four: the symbolic link leads nowhere' prof-merge ranks
}

@test "the output is not counted again through a list, or beside its directory" {
	mkdir ranks && run_at 0x1000 1 >ranks/a
	prof-merge -o ranks/gmon.sum ranks
	find ranks -type f >list
	fails 1 'or list that is being read' prof-merge --files-from list -o ranks/gmon.sum
	fails 1 'or list that is being read' prof-merge -o ranks/gmon.sum ranks/gmon.sum ranks
	fails 1 'or list that is being read' prof-encode -o ranks/gmon.sum ranks
	prof-merge --files-from list --into ranks/gmon.sum
	same "$(prof-decode ranks/gmon.sum | total arc)" 2
}

@test "a sum does not replace a recording, and an empty pipe changes nothing" {
	gmon 'bsd(0x1000, 0x1040, 16, {1: 5})' >kept && cp kept before && run_at 0x1000 1 >a
	fails 1 'kept is a recording in the bsd format' prof-merge --into kept a
	fails 1 'kept is an input' prof-merge -t stream -o kept kept
	fails 1 'kept is an input' prof-encode -t gmon -o kept kept
	cmp kept before
	prof-merge --into gmon.sum a && cp gmon.sum before
	: | fails 1 'empty' prof-merge --into gmon.sum
	: | fails 1 'empty' prof-merge --salvage --into gmon.sum
	: | fails 1 'empty' prof-merge -o new.sum
	cmp gmon.sum before
	[[ ! -e new.sum ]]
}

@test "-o appends through /dev/stdout, and writes through a link to a new file" {
	echo 'main;f 10' >in.folded
	{ echo before && prof-merge -t folded -o /dev/stdout in.folded && echo after; } >log
	prof-merge -t folded -o /dev/fd/5 in.folded 5>>log
	same "$(cat log)" $'before\nmain;f 10\nafter\nmain;f 10'
	mkdir common && ln -s common/sum.prof sum.prof
	prof-merge --into sum.prof in.folded && prof-merge --into sum.prof in.folded
	[[ -L sum.prof ]]
	same "$(total sample <common/sum.prof)" 20
}

@test "a replaced file keeps its owner, whoever replaces it" {
	((EUID == 0)) || skip 'needs root, to make files of other users'
	run_at 0x1000 1 >a
	prof-merge -o gmon.sum a && chown 1234:5678 gmon.sum && chmod 666 gmon.sum
	prof-merge --into gmon.sum a
	same "$(stat -c '%u:%g %a' gmon.sum)" '1234:5678 666'
	# The capability only lets the other user find this directory and the program.
	chmod 777 .
	setpriv --reuid 4321 --regid 4321 --clear-groups --inh-caps +dac_read_search \
		--ambient-caps +dac_read_search prof-merge --into gmon.sum a
	same "$(stat -c '%u:%g %a' gmon.sum)" '1234:5678 666'
	same "$(prof-decode gmon.sum | total arc)" 3
	same "$(ls -A)" $'a\ngmon.sum'
}

@test "gzip, xz, zstd and bzip2 are read, written, joined and refused when cut" {
	local tool suffix
	seq -f 'main;f%g 2' 20000 >in.folded
	for tool in gzip:gz xz:xz zstd:zst bzip2:bz2; do
		suffix=${tool#*:} tool=${tool%:*}
		"$tool" -c in.folded >packed
		same "$(cat packed packed | prof-merge | total sample)" 80000
		head -c -3 packed >short
		fails 1 "damaged $tool data" prof-merge short
		prof-merge -o "out.folded.$suffix" in.folded
		"$tool" -dc "out.folded.$suffix" | cmp - <(sort in.folded)
		prof-merge -o "out.pb.$suffix" in.folded
		same "$(prof-merge "out.pb.$suffix" | total sample)" 40000
	done
}

@test "files joined by cat are read a window at a time" {
	gmon 'header() + histogram(0, 400000, 100000, {7: 1}) + arc(16, 37, 2)' >run
	joined() { for _ in {1..500}; do echo run; done | xargs cat; }
	joined | /usr/bin/time -o peak -f %M prof-merge >sum
	same "$(total sample <sum) $(total arc <sum)" '500 1000'
	sanitized || (($(cat peak) < 40000))
	{ joined && head -c 70 run; } >short
	fails 1 'bins declared' prof-merge short
	same "$(prof-merge --salvage short | total sample)" 500
}

@test "many short runs, and a bin that may have wrapped, are each reported once" {
	run_at 0x1000 2 >short && run_at 0x1000 32767 >long && run_at 0x1000 60000 >full
	warnings() { prof-merge -o sum "$@" 2>&1; }
	same "$(warnings short short short short short long | grep -c '5 of 6 runs are so short.*prof-record')" 1
	same "$(warnings full long full | grep -c 'may have wrapped.*prof-record')" 1
	contains "$(prof-decode full 2>&1 >out)" 'may have wrapped'
	same "$(warnings short short long long)" ''
	prof-merge -o gmon.sum long short
	same "$(warnings gmon.sum)" ''
}

@test "no program's -o replaces an input, or counts its own last result" {
	known
	mkdir ranks && cp gmon.out ranks
	local program
	for program in prof-decode prof-filter 'prof-histo --stream'; do
		rm -f ranks/all
		$program -o ranks/all ranks
		read -ra words <<<"$program"
		fails 1 'ranks/all is in a directory or list' "${words[@]}" -o ranks/all ranks
		fails 1 'gmon.out is an input' "${words[@]}" -o gmon.out gmon.out
	done
	# shellcheck disable=SC2094 # that is the mistake
	fails 1 'gmon.out is an input' prof-decode -o gmon.out <gmon.out
	fails 1 'a.out is an input' prof-sum -o a.out a.out gmon.out
	prof-decode -o all.prof gmon.out
	fails 1 'all.prof is an input' prof-sum -o all.prof all.prof
	prof-filter -o all.prof all.prof all.prof
	same "$(total arc <all.prof)" $((2 * $(prof-decode gmon.out | total arc)))
	cmp gmon.out "$BATS_FILE_TMPDIR/gmon.out" && cmp a.out "$BATS_FILE_TMPDIR/a.out"
}

@test "--into keeps a file's hard links and its compression" {
	run_at 0x1000 1 >a
	prof-merge a | xz >sum && ln sum other
	prof-merge --into sum a
	same "$(xz -dc other | total arc)" 2
}
