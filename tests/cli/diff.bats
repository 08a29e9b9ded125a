#!/usr/bin/env bats
# prof-diff. tests/unit/test_noise.c measures its false alarms.
load common

# profile FILE UNIT FUNCTION=COUNT...
profile() {
	local file=$1 unit=$2 pair
	shift 2
	for pair; do
		echo "sample|${pair##*=}|$unit|prog|-|-|${pair%=*}"
	done | tabs >"$file"
}

names() {
	awk -F'\t' 'NR > 1 { printf "%s ", $13 }'
}

@test "changes come largest first, and noise is marked" {
	profile old seconds/100 same=500 up=1000 down=3000 jitter=400 gone=200
	profile new seconds/100 same=500 up=1500 down=2000 jitter=410 fresh=300
	same "$(prof-diff old new | tr -s ' ')" "All seconds: 51.00 -> 47.10, -3.90 -7.6%

 old new self
 self self change of old name
 30.00 20.00 -10.00 -33.3% down
 10.00 15.00 +5.00 +50.0% up
 0.00 3.00 +3.00 new fresh
 2.00 0.00 -2.00 gone gone
 4.00 4.10 +0.10~ +2.5% jitter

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
	fails 2 "give two profiles" prof-diff old
	fails 2 "standard input" prof-diff - -
	fails 1 "missing" prof-diff --fail-above 1 old missing
	echo '#prof 1' >empty
	fails 1 "needs samples in both" prof-diff --fail-above 1 old empty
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

# stacks FILE STACK=COUNT...: the functions of a stack are joined by ";", outermost first.
stacks() {
	local file=$1
	shift
	printf '%s\n' "$@" | sed 's/=\([0-9]*\)$/ \1/' | prof-decode >"$file"
}

# runs DIRECTORY COUNT...: one run for each count of f, beside a steady g.
runs() {
	local directory=$1 n=0 count
	shift
	mkdir "$directory"
	for count; do
		profile "$directory/$((++n))" seconds/100 "f=$count" g=5000
	done
}

@test "repeated runs are averaged, and their spread is noise" {
	runs old 8000 12000 10000
	runs busy 9000 14000 13000 12000
	run -3 prof-diff --fail-above 5 old/3 busy/4
	contains "$output" "one pair of runs cannot tell"
	run -0 prof-diff --fail-above 5 old busy
	contains "$output" "Means of 3 old and 4 new runs"
	prof-diff --tsv old busy >out
	same "$(cell f old_self <out) $(cell f new_self <out) $(cell f self_noise <out)" "100 120 yes"
	run -0 prof-diff --fail-above 5 old busy/4
	run -0 prof-diff --fail-above 1 --shares old busy

	runs calm 9900 10000 10100
	runs slower 11900 12000 12100
	run -3 prof-diff --fail-above 5 calm slower
	contains "$output" "f grew by 13.3%"
	run -3 prof-diff --fail-above 5 calm slower/2
	run -3 prof-diff --fail-above 1 --shares calm slower
}

@test "runs that agree exactly still have sampling noise" {
	runs old 10 10 10
	runs new 14 14 14
	same "$(prof-diff --tsv old new | cell f self_noise)" yes
}

@test "a function that only one run has counts as 0 in the others" {
	runs old 100 100 100
	runs new 100 100 100
	profile new/3 seconds/100 f=100 g=5000 rare=3000
	prof-diff --tsv --fail-above 5 old new >out
	same "$(cell rare new_self <out) $(cell rare self_noise <out)" "10 yes"
}

@test "a subdirectory is the ranks of one run" {
	mkdir old new empty
	for run in 1 2; do
		runs "old/$run" 100 200 300
		runs "new/$run" 700 200
	done
	echo junk >old/.hidden
	prof-diff --tsv old/ new >out
	same "$(cell f old_self <out) $(cell f new_self <out)" "6 9"
	fails 1 "empty: the directory holds no runs" prof-diff old empty
	echo junk >new/notes.txt
	fails 1 "notes.txt" prof-diff old new
}

@test "the gate names the user's function under which a library grew" {
	local new='operator new(unsigned long)' push='std::vector<int>::push_back(int const&)'
	stacks old "main;load;parse;$push;$new;malloc=1000" "main;draw;malloc=3000" "main;draw=5000"
	stacks new "main;load;parse;$push;$new;malloc=3000" "main;draw;malloc=3100" "main;draw=5000"
	run -3 prof-diff --fail-above 5 old new
	contains "$output" "malloc grew by 23.3% of all the old samples, most of all under parse, under load"$'\n'

	arcs() {
		tabs <<-EOF
			sample|$1|seconds/100|/lib/libz.so|-|-|inflate
			arc|10|calls|/lib/libz.so|-|-|inflate|-|-|/lib/libz.so|-|-|gzread
			arc|$2|calls|/lib/libz.so|-|-|gzread|-|-|prog|-|-|parse
			arc|500|calls|/lib/libz.so|-|-|gzread|-|-|prog|-|-|draw
		EOF
	}
	arcs 600 100 >old
	arcs 900 400 >new
	run -3 prof-diff --fail-above 5 old new
	contains "$output" "inflate grew by 50.0% of all the old seconds, most of all under parse"
}

@test "growth that is spread over callees is blamed on their innermost caller" {
	stacks old main\;run\;parse\;f{1..20}=1000 "main;run;draw=20000" "main=500"
	stacks new main\;run\;parse\;f{1..20}=1400 "main;run;draw=20100" "main=600"
	run -3 prof-diff --fail-above 5 old new
	contains "$output" "regression: parse grew by 19.8% of all the old samples, with its callees"
}

@test "the gate does not pass when it cannot compare the time" {
	printf 'sample|%s|p|-|-|f\n' '1000|cycles*1000' '50|page-faults' | tabs >old
	printf 'sample|%s|p|-|-|f\n' '9000|cpu-clock*1000' '50|page-faults' | tabs >new
	fails 1 "cannot judge the cycles of the old profile" prof-diff --fail-above 5 old new
	prof-diff --fail-above 5 --unit page-faults old new
	sed 's/1000.cycles\*1000/9\tseconds\/1000000/' old >clock
	sed -i 's/9000/900000/' new
	run -3 prof-diff --fail-above 5 clock new
}

@test "a change in counts whose number of samples is unknown is real only by repeated runs" {
	mkdir old new
	for run in 1 2 3; do
		profile "old/$run" bytes "f=$((8000000 + run * 1000))"
		profile "new/$run" bytes "f=$((9000000 + run * 1000))"
	done
	run -0 prof-diff --fail-above 5 old/1 new/1
	contains "$output" "cannot judge bytes"
	same "$(prof-diff --tsv old/1 new/1 | cell f self_noise)" yes
	run -3 prof-diff --fail-above 5 old new
}

@test "the noise of varying periods follows the number of samples" {
	profile old cycles@10 f=1000000
	profile new cycles@15 f=1500000
	run -0 prof-diff --fail-above 5 old new
	profile old cycles@1000 f=1000000
	profile new cycles@1500 f=1500000
	run -3 prof-diff --fail-above 5 old new
}

@test "labels and Rust's hashes make no difference" {
	printf 'sample|%s|samples|p|-|-|sort [h%s]|-|-|thread|-|label|%s\n' \
		5000 1111111111111111 71 3000 2222222222222222 72 | tabs >old
	printf 'sample|%s|samples|p|-|-|sort [h%s]|-|-|thread|-|label|%s\n' \
		3000 3333333333333333 81 5000 4444444444444444 82 | tabs >new
	prof-diff --fail-above 0 old new | grep 'No changes'
}

# shellcheck disable=SC2016
@test "--markdown is short, and names stay text" {
	profile old samples 'operator|(a, b)=1000' '`x`<img src=y>@me=500' same=100
	profile new samples 'operator|(a, b)=2000' '`x`<img src=y>@me=510' same=100
	sed -i 's/operator\t(/operator|(/' old new
	run -3 --separate-stderr prof-diff --markdown --fail-above 5 old new
	same "$output" '**Regression:** `operator|(a, b)` grew by 62.5% of all the old `samples`.

All `samples`: 1600.00 to 2610.00, a change of **+1010.00 (+63.1%)**.

| Name | Old self | New self | Self change |
|:--|--:|--:|--:|
| `operator\|(a, b)` | 1000.00 | 2000.00 | **+1000.00 (+100.0%)** |
| `` `x`<img src=y>@me `` | 500.00 | 510.00 | +10.00 (+2.0%) |

Changes in bold are beyond noise.'
	profile old samples f{1..25}=100
	profile new samples f{1..25}=90
	prof-diff --markdown --fail-above 5 old new >out
	same "$(grep -c '^| .f' out) $(head -1 out)" "10 No regression above 5%."
	grep 'not shown: 15' out
	fails 2 "choose one" prof-diff --markdown --tsv old new
}

@test "gmon files of two builds are named by their own binaries" {
	mkdir old new
	cp "$FIXTURES"/known/*.c .
	cc -O1 -pg main.c checksum.c -o old/prog
	cc -O0 -pg checksum.c main.c -o new/prog
	for run in 1 2; do
		GMON_OUT_PREFIX=old/gmon.$run old/prog 1000
		GMON_OUT_PREFIX=new/gmon.$run new/prog 1000
	done
	prof-diff --tsv --old-binary old/prog --new-binary new/prog old new >out
	same "$(cell heavy old_calls <out) $(cell heavy new_calls <out)" "20 20"
	same "$(prof-diff --tsv old/prog old/gmon.1.* old/gmon.2.* | cell heavy calls_change)" 0
	run -1 prof-diff --old-binary new/prog --new-binary new/prog old new
}

@test "the table fits any width, and keeps each function's own name" {
	local name
	name="ns::Table<$(printf 'some_long_type_%s, ' 1 2 3 4 5 6 7 8)int>::lookup(char const*)"
	mkdir old new
	side() {
		tabs <<-EOF
			sample|$1|cycles*1000|/lib/libsomething-rather-long.so.1|-|-|$name|-|-|prog|-|-|main
			sample|$2|cycles*1000|prog|-|-|main
			arc|$1|calls|/lib/libsomething-rather-long.so.1|-|-|$name|-|-|prog|-|-|main
		EOF
	}
	side 10000 500 | tee old/1 >old/2
	side 30000 510 | tee new/1 >new/2
	for columns in 40 60 80 132; do
		prof-diff --columns $columns old new >out
		same "$(awk -v n=$columns 'length > n' out)" ""
		grep -E '\+20000000 .*lookup' out
	done
	prof-diff --full-names old new | grep -F "$name"
	prof-diff --only '*some_long_type_8*' --tsv old new | grep lookup
}

@test "bytes are scaled for people, but not in --tsv" {
	profile old bytes f=1048576
	profile new bytes f=3670016
	prof-diff old new | grep -E '1.0 MiB +3.5 MiB +\+2.5 MiB~'
	same "$(prof-diff --tsv old new | cell f self_change)" 2621440
}

@test "by line, the gate passes over a caller that --only hides" {
	echo 'sample|100|samples|p|-|-|gone|g.c|1' | tabs >old
	echo 'sample|1000|samples|p|-|-|f|a.c|1|p|-|-|main|m.c|7' | tabs >>old
	echo 'sample|2000|samples|p|-|-|f|a.c|1|p|-|-|main|m.c|7' | tabs >new
	run -3 prof-diff --by line --only f --only gone --fail-above 5 old new
	contains "$output" "a.c:1 grew by 90.9% of all the old samples"$'\n'
}

@test "a long Rust name is the same function in another build" {
	local name
	name="<core[HASH]::iter::Map<$(printf 'app[HASH]::model::Type%s, ' 1 2 3 4 5)u8> as core[HASH]::iter::Iterator>::fold"
	profile old samples "${name//HASH/1111111111111111}=5000"
	profile new samples "${name//HASH/2222222222222222}=5000"
	prof-diff --fail-above 0 old new | grep 'No changes'
}

@test "a run that ended early or hung does not let a regression pass" {
	runs old 5000 5010 4990 5020 4980
	runs new 7000 7010 6990 7020 6980
	run -3 prof-diff --fail-above 5 old new
	profile new/6 seconds/100 f=120
	run -0 prof-diff old new
	contains "$output" "new/6 has 1% of the seconds of the median run"
	run -1 prof-diff --fail-above 5 old new
	contains "$output" "cannot judge"
	profile new/6 seconds/100 f=115100 g=5000
	run -1 prof-diff --fail-above 5 old new
	contains "$output" "new/6 has 1000% of"
	run -1 prof-diff --fail-above 5 new old

	# Shares are for runs of different lengths, and a few samples may differ by chance.
	run -0 prof-diff --shares old new
	[[ $output != *median* ]]
	mkdir few
	profile few/1 seconds/100 f=1
	profile few/2 seconds/100 f=5
	profile few/3 seconds/100 f=6
	run -0 prof-diff --fail-above 5 few few
}

@test "rows whose fitted names would be equal are numbered" {
	local name='walk(TreeOfManyKindsOfThings const&, VisitorOfAllTheLeaves&, Closure'
	profile old seconds/100 "${name}A&)=100" "${name}B&)=100" main=100
	profile new seconds/100 "${name}A&)=900" "${name}B&)=500" main=200
	prof-diff --columns 60 old new >out
	same "$(grep -o ' #[0-9]*$' out | xargs)" "#1 #2"
	(($(wc -L <out) <= 60))
	prof-diff --full-names old new >out
	run ! grep '#' out
}

@test "the runs of one side may have different clocks" {
	mkdir old new mixed
	for run in 1 2 3; do
		profile "old/$run" seconds/100 a=$((1000 + run)) b=1000
		profile "new/$run" seconds/100 a=$((2000 + run)) b=1000
	done
	cp new/1 new/2 mixed
	profile mixed/3 'milliseconds*10' a=2003 b=1000
	same "$(prof-diff old mixed 2>&1)" "$(prof-diff old new)"
	same "$(prof-diff --shares old mixed 2>&1)" "$(prof-diff --shares old new)"
	run -3 prof-diff --fail-above 5 old mixed
}

@test "a module that does not fit loses its version, not its name" {
	for count in 100 900; do
		tabs >"$count" <<-EOF
			sample|$count|samples|libstdc++.so.6.0.30|-|-|a_function_whose_name_is_long_enough
			sample|100|samples|prog|-|-|main
		EOF
	done
	prof-diff --columns 80 100 900 | grep -F ' libstdc++.s... '
}

@test "namesakes are joined if only one side tells them apart" {
	printf 'sample|450|seconds/100|p|0x10|1|leaf [%s]|h.h|3\n' a.c b.c | tabs >called
	tabs >inlined <<<'sample|900|seconds/100|p|0x10|inline|leaf|h.h|3|p|0x10|1|work|a.c|9'
	same "$(prof-diff --tsv called inlined | names | xargs -n1 | sort | xargs)" 'leaf work'
	contains "$(prof-diff --tsv called called)" 'leaf [b.c]'
}

@test "inlined frames count as their function if the other side cannot show any" {
	tabs >inlined <<<'sample|900|seconds/100|p|0x10|inline|mix|a.c|3|p|0x10|1|work|a.c|9'
	tabs >plain <<<'sample|900|seconds/100|p|0x10|1|work|-|-'
	tabs >called <<<'sample|900|seconds/100|p|0x10|1|mix|a.c|3'
	prof-diff --fail-above 10 inlined plain
	prof-diff --fail-above 10 plain inlined
	same "$(prof-diff --tsv inlined plain | names)" 'work '
	contains "$(prof-diff plain inlined 2>&1)" 'only the new profile has inlined frames'
	fails 1 'give it as a file' prof-diff - plain <inlined
	contains "$(prof-diff --tsv called inlined | names)" mix
}
