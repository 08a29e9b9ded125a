#!/usr/bin/env bats
# prof-diff. tests/unit/test_noise.c measures its false alarms.
load common

# profile FILE UNIT FUNCTION=COUNT...
profile() {
	local file=$1 unit=$2 pair
	shift 2
	for pair; do
		echo "sample|${pair#*=}|$unit|prog|-|-|${pair%=*}"
	done | tabs >"$file"
}

names() {
	awk -F'\t' 'NR > 1 { printf "%s ", $13 }'
}

@test "changes come largest first, and noise is marked" {
	profile old seconds/100 same=500 up=1000 down=3000 jitter=400 gone=200
	profile new seconds/100 same=500 up=1500 down=2000 jitter=410 fresh=300
	same "$(prof-diff old new | tr -s ' ')" "All seconds: 51.00 -> 47.10, -3.90 -7.6%

 old new self total
 self self change of old change name
 30.00 20.00 -10.00 -33.3% -10.00 down
 10.00 15.00 +5.00 +50.0% +5.00 up
 0.00 3.00 +3.00 new +3.00 fresh
 2.00 0.00 -2.00 gone -2.00 gone
 4.00 4.10 +0.10~ +2.5% +0.10~ jitter

~ Sampling noise can explain this change."
	same "$(prof-diff --tsv old new | names)" "down up fresh gone jitter same "
	same "$(prof-diff --tsv --top 2 old new | names)" "down up "
	same "$(prof-diff --tsv --min 5 old new | names)" "down up fresh "
	same "$(prof-diff --tsv --only '*e' --exclude same old - <new | names)" "gone "
	prof-diff --color always old new >colored
	grep -F $'\e[31m' colored | grep -w up
	run ! grep -F $'\e' <(grep jitter colored; prof-diff old new)
}

@test "total time and calls are compared" {
	calls() {
		tabs <<-EOF
			sample|$1|seconds/100|-|0x10|4|leaf
			arc|$2|calls|-|0x10|1|leaf|-|-|-|0x50|1|main
			arc|$3|calls|-|0x30|1|quick|-|-|-|0x50|1|main
		EOF
	}
	calls 100 10 500 >old
	calls 400 40 100 >new
	prof-diff --tsv old new >out
	same "$(cell main total_change <out) $(cell main self_change <out)" "3 0"
	same "$(cell leaf calls_change <out) $(cell quick calls_change <out)" "30 -400"
	same "$(prof-diff --tsv --sort calls old new | names)" "quick leaf main "
	prof-diff old new | grep -E -- '-400  quick$'
}

@test "shares ignore the length of a run" {
	profile old samples a=3000 b=1000
	profile longer samples a=9000 b=3000
	profile shifted samples a=6000 b=6000
	prof-diff --shares --fail-above 0 old longer | grep 'No changes'
	same "$(prof-diff --shares --tsv old shifted | cell b self_change)" 25
	run -3 prof-diff --shares --fail-above 20 old shifted
	run -0 prof-diff --shares --fail-above 25 old shifted
}

@test "rates and clocks may differ, but not what is measured" {
	profile old seconds/100 f=1000
	profile new 'cpu-clock*250000' f=40000
	prof-diff --tsv old new >out
	same "$(cell f new_self <out) $(cell f self_noise <out) $(cell f unit <out)" "10 yes seconds"
	profile cycles cycles f=10
	fails 1 "no unit in common" prof-diff old cycles
	cat old cycles >both
	run -0 prof-diff old both
	contains "$output" "only the new profile has cycles"
}

@test "builds match though their directories, binaries and clones differ" {
	tabs >old <<-'EOF'
		sample|10|samples|/v1/bin/app-1.0|0x10|1|f.isra.0|/v1/src/a/util.c|5
		sample|5|samples|/v1/bin/app-1.0|0x20|1|f.part.0|/v1/src/a/util.c|5
		sample|20|samples|/v1/bin/app-1.0|0x30|1|g(int) [clone .constprop.0]|/v1/src/b/util.c|5
		sample|30|samples|/v1/lib/libz.so|0x30|1|f|z.c|1
		sample|7|samples|/v1/lib/libold.so|0x30|1|dropped|o.c|1
	EOF
	tabs >new <<-'EOF'
		sample|16|samples|out/app-2.0|0x90|1|f|/home/me/a/util.c|5
		sample|22|samples|out/app-2.0|0xa0|1|g(int)|/home/me/b/util.c|5
		sample|34|samples|/usr/lib/libz.so|0x70|1|f|z.c|1
		sample|8|samples|/usr/lib/libnew.so|0x30|1|added|n.c|1
	EOF
	same "$(prof-diff --tsv old new | sed 1d | cut -f1,2,13 | tr '\t' ' ')" "0 8 added
7 0 dropped
30 34 f
20 22 g(int)
15 16 f"
	prof-diff --tsv --by line old new >out
	same "$(cell /home/me/a/util.c:5 old_self <out) $(cell /home/me/b/util.c:5 old_self <out)" "15 20"
	same "$(prof-diff --tsv --by file old new | cell /home/me/a/util.c old_self)" 15
	same "$(prof-diff --tsv --by module old new | cell /usr/lib/libz.so old_self)" 30
}

@test "--fail-above needs a change that is both large and real" {
	profile old samples a=10000 b=10000
	profile slower samples a=13000 b=10000
	run -3 --separate-stderr prof-diff --fail-above 10 --top 1 old slower
	contains "$output" "+3000"
	# shellcheck disable=SC2154
	contains "$stderr" "regression: a grew by 15.0%"
	run -0 prof-diff --fail-above 15 old slower
	run -0 prof-diff --fail-above 10 slower old
	run -0 prof-diff --fail-above 10 --exclude a old slower
	profile few samples a=10
	profile few-more samples a=15
	run -0 prof-diff --fail-above 10 few few-more
}

@test "--fail-above sees a regression that is spread over every function" {
	profile old samples f{1..50}=100
	profile new samples f{1..50}=120
	run -3 prof-diff --fail-above 10 old new
	contains "$output" "together grew by 20.0%"
}

@test "misuse and bad input are not regressions" {
	profile old samples a=10000
	fails 2 "give two streams" prof-diff old
	fails 2 "standard input" prof-diff - -
	fails 1 "missing" prof-diff --fail-above 1 old missing
	fails 1 "needs samples in both" prof-diff --fail-above 1 old /dev/null
	echo '#error prof-decode: cut short' | cat old - >broken
	fails 1 "cut short" prof-diff --fail-above 1 old broken
}

@test "totals are not compared when only one profile has stacks or arcs" {
	profile flat seconds/100 leaf=1000 main=10
	printf 'sample|%s\n' '1000|seconds/100|prog|-|-|leaf|-|-|prog|-|-|main' '10|seconds/100|prog|-|-|main' | tabs >stacks
	{ cat flat && echo 'arc|1|calls|prog|-|-|leaf|-|-|prog|-|-|main' | tabs; } >arcs
	for full in stacks arcs; do
		run -0 prof-diff --fail-above 5 flat "$full"
		contains "$output" "only the new profile has stacks or arcs"
		same "$(prof-diff --tsv "$full" flat | cell main total_change)" -
	done
	profile slow seconds/100 leaf=2000 main=10
	run -3 prof-diff --fail-above 5 stacks slow
}

@test "--fail-above refuses a filter that leaves it nothing to judge" {
	profile old seconds/100 f=1000 g=1000
	fails 1 "--only 'typo' matches no row" prof-diff --fail-above 5 --only f --only typo old old
	fails 1 "--exclude leaves no row" prof-diff --fail-above 5 --exclude '*' old old
	prof-diff --only typo old old
}
