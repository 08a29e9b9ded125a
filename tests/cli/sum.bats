#!/usr/bin/env bats
# The flat profile, on streams written by hand.
load common

# main calls a and b; a and b call leaf; b and c form a cycle.
profile() {
	tabs <<-'E'
		sample|40|seconds/100|p|0x10|4|leaf|l.c|1
		sample|20|seconds/100|p|0x14|4|leaf|l.c|2
		sample|300|seconds/1000|p|0x20|4|a|m.c|5
		sample|10|seconds/100|p|0x40|4|c|m.c|9
		arc|2|calls|p|0x20|1|a|m.c|4|p|0x1|1|main|m.c|1
		arc|1|calls|p|0x30|1|b|m.c|7|p|0x2|1|main|m.c|2
		arc|10|calls|p|0x10|1|leaf|l.c|1|p|0x21|1|a|m.c|5
		arc|20|calls|p|0x10|1|leaf|l.c|1|p|0x41|1|c|m.c|9
		arc|5|calls|p|0x40|1|c|m.c|8|p|0x31|1|b|m.c|7
		arc|4|calls|p|0x30|1|b|m.c|7|p|0x42|1|c|m.c|9
		arc|99|calls|p|0x20|1|a|m.c|4|p|0x22|1|a|m.c|6
		arc|0|calls|p|0x50|1|never|-|-|p|0x3|1|main
	E
}

names() {
	prof-sum --tsv "$@" | sed 1d | cut -f8 | paste -sd ' '
}

@test "gprof's columns, with rates converted and time propagated through a cycle" {
	same "$(profile | prof-sum | sed 's/ *$//')" '  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 60.00      0.60     0.60       30    20.00    20.00  leaf
 30.00      0.90     0.30        2   150.00   250.00  a
 10.00      1.00     0.10        5    20.00   100.00  c
  0.00      1.00     0.00        5     0.00     0.00  b'
}

@test "the same lines as gprof on a real program, where its bins are even" {
	local pad=0 high
	until [[ ${high:-1} -eq 0 ]]; do
		echo "__asm__(\".section .fini; .skip $((pad++ * 4 + 4)), 0x90\");" >pad.c
		cc -O2 -pg -falign-functions=16 "$FIXTURES"/known/*.c pad.c
		high=$(((0x$(nm a.out | awk '$3 == "etext" { print $1 }') + 3) / 4 * 4 % 16))
	done
	./a.out 3000000
	same "$(prof-decode gmon.out | prof-symbolize | prof-sum | awk '{ print $2, $3, $4, $NF }')" \
		"$(gprof -b -p | sed 1,3d | awk '{ print $2, $3, $4, $NF }')"
}

@test "--tsv" {
	same "$(profile | prof-sum --tsv | records)" 'percent|self|total|samples|calls|runs|unit|name|module
60|0.6|0.6|60|30|0|seconds|leaf|p
30|0.3|0.5|300|2|0|seconds|a|p
10|0.1|0.5|10|5|0|seconds|c|p
0|0|0|0|5|0|seconds|b|p
0|0|1|0|0|0|seconds|main|p'
}

@test "--by" {
	same "$(profile | names --by line --min 1)" 'l.c:1 m.c:5 l.c:2 m.c:9'
	same "$(profile | prof-sum --tsv --by file | cell m.c total)" 1
	same "$(profile | names --by module)" p
	same "$(profile | names --by address --top 2)" '0x10 0x20'
}

@test "choosing rows leaves the shares as they are" {
	same "$(profile | names --min 30)" 'leaf a'
	same "$(profile | names --only '[ab]' --only 'l*' --exclude b)" 'leaf a'
	same "$(profile | prof-sum --tsv --only c | cell c percent)" 10
	same "$(profile | names --by line --only leaf)" 'l.c:1 l.c:2'
	same "$(profile | names --sort total --top 2)" 'main leaf'
	same "$(profile | names --zeros)" 'leaf a c b main never'
}

@test "--fold-templates adds up instances" {
	printf 'sample\t1\tsamples\tp\t-\t-\t%s\n' 'v<int>::operator<<(a<b<c> >)' 'v<char>::operator<<(a<d>)' >in
	same "$(prof-sum --tsv --fold-templates in | cell 'v<>::operator<<(a<>)' samples)" 2
}

@test "stacks measure total time, recursion counts once, and each unit has a table" {
	tabs >in <<-'E'
		sample|2|cycles*30/2|p|-|-|f|-|-|p|-|-|f|-|-|p|-|-|main
		sample|1|cycles*10|p|-|-|main
		sample|7|faults|p|-|-|g
	E
	same "$(prof-sum --tsv in | cut -f1-4,7,8 | records | sed 1d)" '75|30|30|2|cycles|f
25|10|40|1|cycles|main
100|7|7|7|faults|g'
	same "$(names --unit faults in)" g
	fails 1 'the input has: cycles faults' prof-sum --unit seconds in
}

@test "inlined time is the inlined function's own, and part of its host's total" {
	tabs >in <<-'E'
		sample|3|samples|p|0x1|inline|inner|-|-|p|0x1|4|host
		arc|1|calls|p|0x1|1|host|-|-|p|0x9|inline|wrapper|-|-|p|0x9|1|main
	E
	same "$(prof-sum --tsv in | cut -f2,3,8 | records | sed 1d)" $'3|3|inner\n0|3|host\n0|3|main'
}

@test "a line's runs are those of its most-run block" {
	printf 'block\t%s\truns\tp\t%s\t1\tf\ta.c\t3\n' 5 0x1 4 0x2 4 0x2 >in
	same "$(prof-sum --tsv --by line in | cell a.c:3 runs)" 8
}

@test "--spread counts a rank with no samples in a function as 0" {
	printf 'sample\t%s\tsamples\tp\t-\t-\t%s\t-\t-\t-\t-\tlabel\t%s\n' 1 f r0 2 f r1 6 f r2 3 g r1 >in
	same "$(prof-sum --tsv --spread in | cut -f8,10- | records | sed 1d)" $'f|1|3|6|r2\ng|0|1|3|r1'
	fails 1 '--label file' prof-sum --spread <<<"$(profile)"
}

@test "empty and doubtful profiles are explained, and sound ones are not" {
	contains "$(profile | grep ^arc | prof-sum 2>&1)" 'no samples'
	contains "$(profile | grep ^sample | prof-sum 2>&1)" 'compiled with -pg'
	contains "$(profile | sed 's/leaf/[unknown]/' | prof-sum 2>&1)" '60% of the seconds are in [unknown]'
	contains "$(profile | grep ^sample | cut -f1-6 | prof-sum 2>&1)" 'prof-symbolize'
	same "$(profile | prof-sum 2>&1 >/dev/null)" ''
}

@test "a pattern that matches nothing is pointed out, and --min leaves a profile of blocks" {
	contains "$(profile | prof-sum --only laef 2>&1)" "'laef' matches nothing"
	same "$(printf 'block\t5\truns\tp\t0x1\t1\tf\n' | names --min 1)" f
}

@test "a C1 control in a name does not reach a terminal" {
	printf 'sample\t1\tsamples\tp\t-\t-\ta\xc2\x9b2J\n' >in
	contains "$(script -qec 'prof-sum in' /dev/null)" 'a??2J'
}

@test "a filter by function takes only that function's part of a line that others share" {
	tabs >s <<-'E'
		sample|1|samples|p|0x10|4|heavy|h.h|3
		sample|2|samples|p|0x20|4|light|h.h|3
		sample|4|samples|p|0x30|4|apple|h.h|3
		sample|8|samples|p|0x34|4|apple|a.c|1
	E
	same "$(prof-sum --tsv --by line --only heavy s | sed 1d | cut -f4,8)" "$(tabs <<<'1|h.h:3')"
	same "$(prof-sum --tsv --by line --exclude apple s | sed 1d | cut -f4,8)" "$(tabs <<<'3|h.h:3')"
	same "$(prof-sum --tsv --by line --only 'h.h:*' s | sed 1d | cut -f4,8)" "$(tabs <<<'7|h.h:3')"
}

@test "a bin keeps its width behind inlined frames" {
	tabs <<<'sample|1|seconds/100|p|0x10|inline|small|h.h|3|p|0x10|4|heavy|a.c|1' >s
	contains "$(prof-graph s 2>/dev/null)" 'covers 4 byte(s)'
}
