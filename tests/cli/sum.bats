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
	same "$(profile | prof-sum | sed 's/ *$//')" '  %   cumulative   self              self     total   (total is estimated)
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
	same "$(prof-decode gmon.out | prof-symbolize | prof-sum | awk 'NR > 1 { print $2, $3, $4, $NF }')" \
		"$(gprof -b -p | sed 1,4d | awk '{ print $2, $3, $4, $NF }')"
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
	same "$(prof-sum --tsv --fold-templates in | cell 'v<>::operator<<(...)' samples)" 2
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
	contains "$(script -qec 'prof-sum in' /dev/null)" 'a\xc2\x9b2J'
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

# Copies lines of "COUNT UNIT LEAF CALLER... KEY=VALUE..." as samples.
stacks() {
	awk -v OFS='\t' '{
		s = "sample" OFS $1 OFS $2
		for (i = 3; i <= NF; i++)
			s = s OFS (split($i, label, "=") == 2 ? label[1] "\t-\tlabel\t" label[2] : "p\t-\t-\t" $i) "\t-\t-"
		print s
	}'
}

widest() {
	python3 -c 'import sys; print(max(len(line.rstrip("\r\n")) for line in sys.stdin.buffer.read().decode().splitlines()))'
}

LONG="void fem::Grid<$(printf 'std::vector<double, std::allocator<double> >, %.0s' {1..9})needle>::jacobi(int)"

@test "characters that take two columns fit in every report" {
	local name report columns
	name=$(printf '日本語%.0s' {1..12})
	printf 'x = 1; /* %s */\n' "$name$name" >"$name.c"
	printf 'sample|%s|samples|%s|-|-|%s|%s|1|app|-|-|main\n' 3 "$name.so" "ns::$name" "$name.c" 1 app f a.c | tabs >in
	prof-merge in | sed 's/^\(sample.\)3/\11/' >old
	for columns in 40 41 60 61 80; do
		for report in sum 'sum --by line' 'sum --by file' graph histo annotate 'diff old'; do
			# shellcheck disable=SC2086
			(($(prof-$report --columns $columns in | LC_ALL=C.UTF-8 wc -L) <= columns))
		done
	done
}

@test "CPU time under several names is added, in any order, and other clocks stay apart" {
	stacks >in <<-'E'
		100 seconds/100 f main
		2000000000 nanoseconds g main
		3 cpu-clock*1000000000 f main
		5 task-clock*1000000000 f main
	E
	same "$(prof-sum --tsv in | sed 1d | cut -f2,3,7,8 | records)" '4000000000|4000000000|nanoseconds|f
2000000000|2000000000|nanoseconds|g
0|6000000000|nanoseconds|main
5000000000|5000000000|task-clock|f
0|5000000000|task-clock|main'
	same "$(tac in | prof-sum --tsv)" "$(prof-sum --tsv in)"
	same "$(prof-sum --tsv --unit seconds in | cell f self)" 1
	same "$(prof-sum --tsv in | cell g samples)" -
	same "$(grep -v 'nano\|task' in | prof-sum --tsv | cell f samples)" 103
}

@test "a stack does not erase the totals that arcs give, and the heading says what totals are" {
	stacks <<<'50 seconds/100 f main' >stack
	same "$(profile | prof-sum --tsv - stack | cell main total)" 1.5
	contains "$(profile | prof-sum - stack)" '(total is partly estimated)'
	contains "$(prof-sum stack)" '(total is measured)'
	profile | prof-sum - stack | grep -E '^ +20.00 +1.40 +0.30 +33.33 +0.50 +2 +150.00 +250.00  a$'
}

@test "samples of varying period are counted by their @ number" {
	stacks >in <<<$'477 faults@28 f\n23 faults@2 f'
	same "$(prof-sum --tsv in | sed 1d | cut -f2,4)" $'500\t30'
}

@test "a table has only the columns that its data fills" {
	tabs <<<'sample|3|cycles*1000000|p|0x1|inline|inner|-|-|p|0x1|1|host' >in
	same "$(prof-sum in | sed -n 2p | xargs)" 'time cycles cycles name'
	same "$(printf 'block\t5\truns\tp\t0x1\t1\tf\n' | prof-sum | xargs)" 'runs name 5 f'
	contains "$(prof-sum --layout gprof in)" 'calls'
}

@test "[truncated] has a total, and belongs to no module" {
	tabs <<<'sample|3|samples|p|0x1|1|f|-|-|-|-|-|[truncated]' >in
	same "$(prof-sum --tsv --by module in | cell '[truncated]' total)" 3
	[[ $(prof-sum in) != *module* ]]
}

@test "bytes and short times are scaled for people, and not for scripts" {
	stacks >in <<<$'3145728 alloc_space big\n512 alloc_space small\n2500000 delay:nanoseconds lock'
	prof-sum in >report
	grep -E ' 3.0 MiB  big$' report
	grep -E ' 512 B  small$' report
	grep -E ' 2.5 ms  lock$' report
	same "$(prof-sum --tsv in | cell big self)" 3145728
}

@test "lines fit any width, and keep the function's own name" {
	local columns by
	{
		profile
		printf 'sample\t9\tseconds/100\t/lib/%s.so\t0x1\t4\t%s\t/%s/a.c\t3\n' "$(printf 'm%.0s' {1..50})" "$LONG" "$(printf 'é%.0s' {1..90})"
	} >in
	for columns in 40 60 80 100 133; do
		for by in function line file module; do
			(($(prof-sum --by $by --columns $columns in | widest) <= columns))
		done
		contains "$(prof-sum --columns $columns in)" jacobi
	done
	(($(script -qec 'stty cols 70; prof-sum in' /dev/null | widest) <= 70))
	contains "$(script -qec 'stty cols 70; prof-sum --full-names in' /dev/null)" "$LONG"
}

@test "patterns and gprof's layout see whole names, wherever the #name line is" {
	echo "main;$LONG 10" | prof-decode >in
	[[ $(names in) != *needle* ]]
	contains "$(names --only '*needle*' in)" jacobi
	contains "$(tac in | names --only '*needle*')" jacobi
	contains "$(names --only jacobi in)" jacobi
	contains "$(prof-sum --layout gprof in)" "$LONG"
	same "$(names --only void --exclude 'std::*' in 2>&1)" "prof-sum: --only 'void' matches nothing
prof-sum: --exclude 'std::*' matches nothing"
	contains "$(grep -v '^#name' in | prof-sum --full-names 2>&1)" '#name'
}

@test "patterns choose by module, file and label" {
	tabs >in <<-'E'
		sample|1|samples|/lib/libm.so|0x1|1|sin|/usr/src/sin.c|1|thread|-|label|7
		sample|2|samples|p|0x2|1|f|/me/f.c|1|thread|-|label|7
		sample|4|samples|p|0x3|1|f|/usr/include/inlined.h|1|thread|-|label|8
		sample|1|samples|p|0x4|1|g|/me/g.c|1|thread|-|label|8
	E
	same "$(names --only 'module=libm*' in)" sin
	same "$(names --only file=f.c in)" f
	same "$(names --exclude 'file=/usr/*' in)" 'f g'
	same "$(names --by line --exclude 'file=/usr/*' in)" '/me/f.c:1 /me/g.c:1'
	same "$(prof-sum --tsv --only label:thread=7 in | cell f percent)" 25
	same "$(names --exclude label:thread=7 --only g in)" g
}

@test "--by label has a row for each value" {
	stacks >in <<-'E'
		1 samples f main comm=x thread=10
		2 samples g main comm=x thread=9
		4 samples f main comm=x thread=9
		8 samples f
	E
	same "$(prof-sum --tsv --by label=thread in | sed 1d | cut -f2,8 | records)" $'8|[no label]\n6|9\n1|10'
	same "$(names --by label=thread --sort name in)" '9 10 [no label]'
	same "$(prof-sum --tsv --by label=thread --only f in | cell 9 self)" 4
	fails 1 "no record has the label 'rank'; the input has: comm thread" prof-sum --by label=rank in
	fails 2 'label=KEY' prof-sum --by label= in
}

@test "--spread goes by a key, and files of block counts are no ranks" {
	{
		stacks <<<$'1 samples f file=a thread=1\n3 samples f file=b thread=1\n2 samples f file=b thread=2'
		printf 'block\t5\truns\tp\t0x1\t1\tf\t-\t-\tfile\t-\tlabel\tcounts\n'
	} >in
	same "$(prof-sum --tsv --spread in | sed 1d | cut -f10- | records)" '1|3|5|b'
	same "$(prof-sum --tsv --spread=thread in | sed 1d | cut -f10- | records)" '2|3|4|1'
}

@test "--spread of total time is that of each rank by itself" {
	local rank
	# Random calls that go only downward, with stacks among the samples.
	for rank in 1 2 3 4; do
		awk -v rank=$rank -v OFS='\t' 'function f(n) { return "p\t-\t-\tf" n "\t-\t-" }
			BEGIN { srand(rank); label = "file\t-\tlabel\tr" rank
			for (i = 0; i < 30; i++) {
				a = int(rand() * 9); b = a + 1 + int(rand() * (9 - a))
				print "arc", 1 + int(rand() * 9), "calls", f(b), f(a), label
				print "sample", 1 + int(rand() * 99), "samples", f(b) (i % 5 ? "" : OFS f(a)), label } }' >rank.$rank
		prof-sum --tsv --zeros rank.$rank | awk -F'\t' -v rank=$rank 'NR > 1 { print $8, $3, "r" rank }'
	done >each
	prof-sum --tsv --spread --sort total rank.* | awk '
		NR == FNR { sum[$1] += $2; if ($2 > most[$1]) { most[$1] = $2; who[$1] = $3 }; next }
		FNR > 1 { rows++; bad += ($11 - sum[$8] / 4) ^ 2 > 1e-9 || $12 != most[$8] || $13 != who[$8] }
		END { exit bad || rows != 10 }' each -
}

@test "--sort by calls and by name" {
	same "$(profile | names --sort calls --top 1)" leaf
	same "$(profile | names --sort name --top 3)" 'a c leaf'
}

@test "paths that have one build id are one module" {
	tabs >in <<-'E'
		#module path=prog build-id=abcd
		arc|7|calls|prog|-|-|f|-|-|prog|-|-|main
		#module path=/home/prog build-id=abcd
		sample|2|samples|/home/prog|-|-|f|-|-|/home/prog|-|-|main
	E
	same "$(prof-sum --tsv in | sed -n 2p | cut -f2,5,8,9 | records)" '2|7|f|/home/prog'
	same "$(sort -r in | sort -s -k1.1,1.1 | prof-sum --tsv)" "$(prof-sum --tsv in)"
}

@test "--zeros does not list a function that was inlined somewhere" {
	same "$({ profile && tabs <<<'block|0|runs|p|0x50|1|never|-|-|inlined|-|label|yes|tag'; } | names --zeros)" 'leaf a c b main'
}

@test "a histogram that a debugger made is not blamed on -pg" {
	tabs >in <<-'E'
		#histogram low=0x1000 high=0x1100 bins=128 unit=seconds/100 origin=gnu
		sample|1|seconds/100|-|0x1044|2|f
	E
	same "$(prof-sum in 2>&1 >/dev/null)" ''
	contains "$(sed '1s/$/ covers=text/' in | prof-sum 2>&1)" -pg
}

@test "rows whose names become equal can be told apart" {
	local scope program
	scope=$(printf 'Closure%.0s' {1..10})
	stacks >in <<<"1 samples A$scope::work main"$'\n'"1 samples B$scope::work main"
	for program in prof-sum prof-histo; do
		same "$($program --columns 60 in | grep -o 'work #[0-9]' | xargs)" 'work #1 work #2'
	done
	[[ $(prof-sum --columns 200 in) != *'#'* ]]
}

@test "narrow tables of stacks, and legends, fit too" {
	stacks >in <<<'100 seconds/100 operator_of_some_length main'
	(($(prof-sum --legend --columns 40 in | widest) <= 40))
	(($(profile | prof-sum --legend --columns 40 | widest) <= 40))
	(($(profile | prof-graph --legend --columns 60 | widest) <= 60))
	contains "$(prof-sum --columns 40 in)" operator_of_some_length
}

@test "--zeros says when it cannot know what never ran, and [unknown] names its module" {
	contains "$(profile | grep -v never | prof-sum --zeros 2>&1)" 'prof-calls --functions'
	same "$(profile | prof-sum --zeros 2>&1 >/dev/null)" ''
	contains "$(profile | sed 's/p\(.0x1..4.\)leaf/libz.so\1[unknown]/' | prof-sum 2>&1)" 'addresses, in libz.so'
}

@test "--zeros takes what never ran from a binary, and nothing that cannot be counted" {
	cc -O2 -pg "$FIXTURES"/known/*.c
	./a.out 1000
	names --zeros a.out gmon.out | tr ' ' '\n' >listed
	grep -x never_run listed
	run ! grep -E '@plt|^_start$|\(\*\)' listed
	prof-graph --zeros a.out gmon.out | grep -w never_run
}

@test "--min keeps a row that has exactly that share, at any rate" {
	printf 'sample|%s|seconds/997|p|-|-|%s\n' 1 tenth 9 rest | tabs >old
	printf 'sample|%s|seconds/997|p|-|-|%s\n' 2 tenth 9 rest | tabs >new
	prof-sum --min 10 old | grep -w tenth
	prof-graph --min 10 old | grep -w tenth
	prof-histo --min 10 old | grep -w tenth
	prof-diff --min 10 old new | grep -w tenth
}

@test "the time per call is in seconds, also where times are scaled" {
	for unit in nanoseconds delay:nanoseconds; do
		tabs >profile <<-EOF
			sample|300|$unit|p|-|-|leaf
			arc|3|calls|p|-|1|leaf|-|-|p|-|1|main
		EOF
		prof-sum profile >out
		contains "$(cat out)" "ns/call  ns/call"
		grep -E ' 100.00 +100.00  leaf$' out
	done
}

@test "a gmon file's times beside stacks get a warning, as they may be of one run" {
	cc -O2 -pg "$FIXTURES"/known/*.c
	./a.out 1000
	# So short a run may have no samples of its own.
	tabs >bin <<<'sample|5|seconds/100|a.out|0x1200|4|heavy|-|-'
	tabs >stacks <<<'sample|9|seconds/250|p|0x10|1|leaf|-|-|p|0x20|1|main|-|-'
	contains "$(prof-sum a.out gmon.out bin stacks 2>&1)" 'count twice'
	same "$(prof-sum stacks 2>&1 >/dev/null)" ''
}
