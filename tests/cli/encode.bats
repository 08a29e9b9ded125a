#!/usr/bin/env bats
# prof-encode, and the writers of pprof, folded stacks and callgrind.
load common

stacks() {
	tabs <<-'END'
		#module path=/bin/p build-id=abcd source=/src
		sample|30|cycles@3|/bin/p|0x10|inline|get|p.h|2|/bin/p|0x10|1|leaf|p.c|4|/bin/p|0x40|1|main|p.c|9
		sample|70|cycles@1|[kernel]|_text+0x8|1|fault|-|-|/bin/p|0x40|1|main|p.c|9
		sample|5|cycles@1|/bin/p|0x20|1|leaf|p.c|5|/bin/p|0x24|1|leaf|p.c|6|/bin/p|0x44|1|main|p.c|10
	END
}

# leaf has 8 samples, and a quarter of its calls come from a.
arcs() {
	tabs <<-'END'
		sample|8|seconds/100|p|0x10|4|leaf|p.c|1
		sample|1.5|seconds/100|p|0x20|4|a|p.c|2
		sample|0.25|seconds/100|p|0x30|4|b|p.c|3
		sample|0.25|seconds/100|p|0x40|4|main|p.c|4
		arc|10|calls|p|0x10|1|leaf|p.c|1|p|0x20|16|a|p.c|2
		arc|30|calls|p|0x10|1|leaf|p.c|1|p|0x30|16|b|p.c|3
		arc|1|calls|p|0x20|1|a|p.c|2|p|0x40|16|main|p.c|4
		arc|1|calls|p|0x30|1|b|p.c|3|p|0x40|16|main|p.c|4
	END
}

ESTIMATED='main 0.25
main;a 1.5
main;a;leaf 2
main;b 0.25
main;b;leaf 6'

# annotated OPTION...: "FUNCTION COST" for each row that callgrind_annotate gives for callgrind.out.
annotated() {
	callgrind_annotate --auto=no --threshold=100 "$@" callgrind.out |
		sed -nE 's/^ *([0-9,]+) .*:([a-z]+)( \[.*)?$/\2 \1/p' |
		awk '{ sum[$1] += $2 } END { for (name in sum) print name, sum[name] }' | sort | paste -sd,
}

@test "folded stacks weigh by worth where periods vary" {
	same "$(stacks | prof-encode -t folded)" $'main;fault_[k] 70\nmain;leaf;get_[i] 30\nmain;leaf;leaf 5'
}

@test "folded names stay on their line and in their frame" {
	tabs >in <<-'END'
		sample|2|samples|-|-|-|a;b\nc\\d|-|-|/lib/x.so|0x5|1|[unknown]|-|-|/lib/x.so|+0x9|1|-|-|-|-|-|label|rank 1
	END
	same "$(prof-encode -t folded in)" 'rank 1;x.so+0x9;[x.so];a:b\nc\d 2'
}

@test "stacks are estimated from arcs, and pprof keeps their fractions" {
	same "$(arcs | prof-encode -t folded)" "$ESTIMATED"
	same "$(arcs | prof-encode -t pprof | prof-decode | prof-encode -t folded)" "$ESTIMATED"
}

@test "pprof survives a round trip, with labels, several units and module facts" {
	{
		stacks
		tabs <<<'sample|2|faults|-|0x9|1|a\tb|-|-|-|-|label|rank 1|-|-|thread|-|label|t-1|-|-|comm|-|label|t'
	} >in
	prof-encode -o out.pb.gz in
	gzip -t out.pb.gz
	same "$(prof-decode out.pb.gz | records | sort)" "$(records <in | sort)"
	same "$(prof-decode out.pb.gz | grep 'path=/' | sort)" "$(grep '^#' in | sort)"
}

@test "random folded stacks survive a round trip, directly and through pprof" {
	python3 -S - >in.folded <<-'END'
		import random
		random.seed(1)
		names = ["main", "f(a, b)", "x\\y", "-", "é", "k_[k]", "j_[j]", "<a & b>", "7 up"]
		stacks = {";".join(random.choices(names, k=random.randint(1, 9))) for _ in range(500)}
		print(*(f"{s} {random.randint(1, 2**40)}" for s in sorted(stacks, key=str.encode)), sep="\n")
	END
	prof-decode in.folded | prof-encode -t folded | cmp - in.folded
	prof-decode in.folded | prof-encode -t pprof | prof-decode | prof-encode -t folded | cmp - in.folded
}

@test "callgrind_annotate finds the costs of stacks, with recursion counted once" {
	stacks | prof-encode -o callgrind.out
	same "$(annotated)" "fault 70,leaf 35"
	same "$(stacks | grep -v inline | prof-encode -o callgrind.out && annotated --inclusive=yes)" "fault 70,leaf 5,main 75"
	contains "$(cat callgrind.out)" " /src/p.c"
}

@test "callgrind_annotate finds the calls and the propagated costs of arcs" {
	arcs | awk -F'\t' -v OFS='\t' '$1 == "sample" { $2 *= 4 } 1' | prof-encode -o callgrind.out
	same "$(annotated --inclusive=yes)" "a 14,b 25,leaf 32,main 40"
	contains "$(callgrind_annotate --auto=no --tree=caller callgrind.out)" "p.c:b (30x)"
}

@test "--unit chooses among units, which folded stacks need" {
	{ stacks && arcs; } >in
	fails 1 "give --unit one of: cycles seconds" prof-encode -t folded in
	same "$(prof-encode -t folded --unit seconds in)" "$ESTIMATED"
	fails 1 "has: cycles seconds" prof-encode -t folded --unit bytes in
}

@test "the name gives the format unless -t does" {
	arcs >in
	prof-encode -o out.folded.gz in
	same "$(gzip -dc out.folded.gz)" "$ESTIMATED"
	prof-encode -t folded -o out.pb.gz in
	same "$(gzip -dc out.pb.gz)" "$ESTIMATED"
	prof-encode -o out in
	same "$(records <out | sort)" "$(records <in | sort)"
	fails 2 "give a format" prof-encode in
	fails 2 "callgrind|stream|order, not 'perf'" prof-encode -t perf in
}

@test "a file is not replaced after a failure, or by no input at all" {
	echo kept >out.folded
	fails 1 "is empty" prof-encode -o out.folded </dev/null
	fails 1 "broke" prof-encode -o out.folded <<<'#error prof-decode: broke'
	fails 1 "2^63-1" prof-encode -t pprof -o out.folded < <(tabs <<<'sample|18446744073709551615|samples|-|0x1')
	same "$(cat out.folded)" kept
	run -1 sh -c 'prof-encode -t folded >/dev/full' < <(arcs)
	contains "$output" "No space left"
}

@test "binary output is not sent to a terminal" {
	arcs >in
	run -2 python3 -S -c '
import os, subprocess, sys
sys.exit(subprocess.call(["prof-encode", "-t", "pprof", "in"], stdout=os.openpty()[1]))'
	contains "$output" "not for a terminal"
}

@test "callgrind's inclusive cost counts the stacks that start at a called function" {
	printf '%s\n' 'main;alloc 5' 'alloc 13' 'alloc;grow 2' 'rec;rec 7' | prof-decode | prof-encode -o callgrind.out
	same "$(annotated --inclusive=yes)" "alloc 20,grow 2,main 5,rec 7"
	same "$(annotated)" "alloc 18,grow 2,rec 7"
	fails 1 "callgrind file, which is written but not read" prof-decode callgrind.out
}

@test "folded stacks are recognised with # or a control byte in a name" {
	same "$(printf '#w;f 2\n#w;g 1\n' | prof-decode | prof-encode -t folded)" $'#w;f 2\n#w;g 1'
	same "$(printf 'main;a\007b 5\n' | prof-decode | prof-encode -t folded)" 'main;a\x07b 5'
}

@test "--rate is refused by the formats that name their own units" {
	stacks >in
	prof-encode -o in.folded in
	prof-encode -o in.pb.gz in
	echo 'prog 7 1.5: 1 cycles: 1000 main (prog)' >script
	for file in in in.folded in.pb.gz script; do
		fails 1 "$file: --rate is only for" prof-decode --rate 100 "$file"
	done
}

@test "a function's estimated share is whole when its addresses' shares are not" {
	tabs >in <<-'END'
		sample|2|seconds/100|p|0x10|4|leaf
		sample|7|seconds/100|p|0x14|4|leaf
		arc|20|calls|p|0x10|1|leaf|-|-|p|0x20|16|a
		arc|10|calls|p|0x10|1|leaf|-|-|p|0x30|16|b
	END
	same "$(prof-encode -t folded in)" $'a;leaf 6\nb;leaf 3'
}

@test "folded lines are in bytewise order where one name starts another" {
	printf '%s 1\n' 'a;b' 'a.x' 'a' 'a<b;c' 'a;b;c' 'a;b.c' 'ab;a' 'a:b' >in
	same "$(prof-decode in | prof-encode -t folded)" "$(LC_ALL=C sort in)"
}

@test "CPU time under several names is one unit" {
	printf 'sample\t%s\t%s\t-\t-\t-\t%s\n' 1 seconds/100 a 2000000 nanoseconds b 3 'cpu-clock*1000' c >in
	same "$(prof-encode -t folded in)" $'a 10000000\nb 2000000\nc 3000'
	same "$(prof-encode -t pprof in | prof-decode | prof-encode -t folded)" "$(prof-encode -t folded in)"
}

@test "pprof and callgrind keep whole names, and folded stacks do on request" {
	local name
	name="f($(seq -f 'type%g' -s ', ' 40)) [clone .cold]"
	echo "main;$name 3" | prof-decode | prof-merge --by function >in
	contains "$(prof-encode -t folded in)" 'main;f(...) {'
	same "$(prof-encode -t folded --full-names in)" "main;$name 3"
	contains "$(prof-encode -t callgrind in)" ") $name"
	prof-encode -t pprof in | gzip -d | grep -aqF "$name"
	grep -v '^#name' in | prof-encode -t callgrind 2>warning >out
	contains "$(cat warning)" '#name'
}

@test "gmon output is of one program, at one load address" {
	run_at() { gmon "header() + histogram($1, $1 + $2, $2 // 4, {1: 1}) + arc($1 + 16, $1 + 37, 1)"; }
	run_at 0x550000000000 64 >a && run_at 0x560000000000 64 >b && run_at 0x570000000000 128 >other
	prof-decode a b | prof-encode -t gmon | cmp - <(prof-merge -t gmon a b)
	prof-decode a other >mixed
	fails 1 'profiles of different builds' prof-encode -t gmon mixed
	fails 1 'profiles of different builds' prof-encode -o out.gmon a other
	fails 1 'profiles of different builds' prof-encode -t pprof mixed
	fails 1 'profiles of different builds' prof-encode -t folded mixed
	prof-decode a | prof-encode -o a.pb.gz
	fails 1 'profiles of different builds' prof-merge a.pb.gz other
	same "$(awk -F'\t' -v OFS='\t' '$1 == "sample" { $7 = "f" } $1 != "arc"' mixed | prof-encode -t folded)" 'f 2'
}

@test "gzip accepts a file that was deflated in several pieces, of any last size" {
	local size
	for size in 524287 524288 1200000; do
		python3 -S -c "print('m;' + 'f' * ($size - 5), 1)" >in.folded
		prof-encode --full-names -o out.folded.gz in.folded
		gzip -dc out.folded.gz | cmp - in.folded
	done
}

@test "gmon leaves out tags, and pprof keeps what a binary is checked against" {
	tabs >in <<-'END'
		#module path=p mtime=1700000000
		sample|3|seconds/100|p|0x10|4|-|-|-|thread|-|label|t-1|tag
	END
	same "$(prof-encode -t gmon in | prof-decode | records)" 'sample|3|seconds/100|-|0x10|4'
	contains "$(prof-encode -t pprof in | prof-decode)" 'path=p mtime=1700000000'
}
