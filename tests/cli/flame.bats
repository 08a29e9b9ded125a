#!/usr/bin/env bats
# prof-flame, read by an XML parser and used in a browser.
load common

frames() {
	python3 -S "$FIXTURES/flame/frames.py" "$@"
}

# stacks "ROOT;...;LEAF COUNT"...
stacks() {
	printf '%s\n' "$@" | prof-decode --format folded
}

@test "frames stand on their callers, by name, as wide as their time" {
	stacks 'main;z 20' 'main;a;leaf 30' 'main;a 10' 'main 15' 'other 25' >in
	prof-flame in >out.svg
	same "$(frames <out.svg)" "all|0|100
all;main|0|75
all;main;a|0|40
all;main;a;leaf|0|30
all;main;z|40|20
all;other|75|25"
	run ! grep 'estimated from' out.svg
	tac in | prof-flame | cmp - out.svg
	same "$(prof-flame --min 26 in | frames | tail -1)" "all;main;a;leaf|0|30"
}

@test "--sort total puts the widest callee first" {
	same "$(stacks 'main;a 10' 'main;z 60' 'main;b 30' | prof-flame --sort total | frames | tail -3)" \
		"all;main;z|0|60
all;main;b|60|30
all;main;a|90|10"
}

@test "the root is at the bottom, or with --icicle at the top" {
	stacks 'main;f 1' >in
	prof-flame in | grep '<rect x="0%" y="36"' | grep '>all<'
	prof-flame --icicle in | grep '<rect x="0%" y="0"' | grep '>all<'
}

@test "a narrow frame loses its qualifiers before its name" {
	stacks 'wide 82' 'org/example/deep/Main.run 9' 'outer::inner::type<int>::go(char) const 9' |
		prof-flame >out.svg
	grep -F '>deep/Main.run</text>' out.svg
	grep -F '>type::go</text>' out.svg
}

@test "calls give estimated stacks, under their labels" {
	tabs >in <<-'EOF'
		sample|40|seconds/100|-|0x10|4|leaf|-|-|-|-|label|rank0
		arc|3|calls|-|0x10|1|leaf|-|-|-|0x20|1|a
		arc|1|calls|-|0x10|1|leaf|-|-|-|0x30|1|b
	EOF
	prof-flame in >out.svg
	grep 'stacks estimated from call counts' out.svg
	same "$(frames <out.svg)" "all|0|100
all;rank0|0|100
all;rank0;a|0|75
all;rank0;a;leaf|0|75
all;rank0;b|75|25
all;rank0;b;leaf|75|25"
}

@test "labels that were asked for are roots, except in a comparison, and tags are not" {
	echo 'sample|1|samples|-|-|-|f|-|-|thread|-|label|7|-|-|region|-|label|eu|tag|-|file|-|label|a' | tabs >in
	same "$(prof-flame in | frames | tail -1)" "all;a;7;f|0|100"
	same "$(prof-flame --by label=region in | frames | tail -1)" "all;eu;f|0|100"
	fails 1 "no sample has the label 'rank'" prof-flame --by label=rank in
	same "$(prof-flame --base in in | frames | tail -1)" "all;f|0|100"
}

@test "--only and --exclude choose whole stacks" {
	stacks 'main;ns::parse(int);lex 30' 'main;ns::parse(int);malloc 10' 'main;emit 60' >in
	prof-flame --only parse --exclude malloc in >out.svg
	same "$(frames <out.svg | tail -1)" "all;main;ns::parse(int);lex|0|100"
	grep '70.0% of the profile is left out' out.svg
	contains "$(prof-flame --only absent in 2>&1)" "--only 'absent' matches nothing"
}

@test "an incomplete stack stands on [truncated] in every grouping" {
	echo 'sample|1|samples|app|0x1|1|f|f.c|3|-|-|-|[truncated]' | tabs >in
	local by
	for by in function:f line:f.c:3 file:f.c module:app; do
		same "$(prof-flame --by "${by%%:*}" in | frames | tail -1)" "all;[truncated];${by#*:}|0|100"
	done
}

@test "the names of CPU time add up, and a varying period counts by its total" {
	printf 'sample|%s|%s|-|-|-|%s\n' 50 seconds/100 a 250000000 nanoseconds@5 b 250 'cpu-clock*1000000' c | tabs >in
	prof-flame in >out.svg
	same "$(frames <out.svg)" $'all|0|100\nall;a|0|50\nall;b|50|25\nall;c|75|25'
	grep -F '305 samples' out.svg
}

@test "bytes are scaled, and are not called samples" {
	echo 'sample|1572864|bytes|-|-|-|f' | tabs | prof-flame | grep -F 'self 100.00% · 1.5 MiB</title>'
}

@test "functions of one name in two modules stay apart, and a renamed build still compares" {
	printf 'sample|%s|samples|%s|-|-|init|-|-|old/app|-|-|main\n' 3 /lib/b.so.1 1 /lib/a.so.1 | tabs >old
	same "$(prof-flame old | frames | tail -2)" $'all;main;init|0|25\nall;main;init|25|75'
	prof-flame old | grep -F '3 samples · /lib/b.so.1</title>'
	sed 's,old/app,new/app2,; s,so.1,so.2,' old | prof-flame --base old | frames colors >out
	same "$(cut -d'|' -f2 out | xargs)" "grey grey grey grey"
	sed 's,old/app,new/heat.solver,' old | prof-flame --base old | frames colors | cmp - out
}

@test "--base names the program, and takes no inlined call for a change" {
	echo 'sample|4|samples|app|-|-|work|-|-|app|-|-|main' | tabs >bare
	echo 'sample|4|samples|app|-|inline|step|a.c|1|app|-|-|work|a.c|5|app|-|-|main|a.c|9' | tabs >inlined
	sed 's/inline/-/' inlined >called
	contains "$(prof-flame --base bare inlined)" '<title>Flame graph of app<'
	for pair in 'bare inlined' 'inlined bare'; do
		same "$(prof-flame --base "${pair% *}" "${pair#* }" | frames colors)" $'all|grey\nall;main|grey\nall;main;work|grey'
	done
	same "$(prof-flame --base called inlined | frames colors | tail -1)" 'all;main;work;step|grey'
	# Without lines, and with a file to tell step from a namesake.
	echo 'sample|4|samples|app|-|-|step [a.c]|-|-|app|-|-|work|-|-|app|-|-|main' | tabs >called
	same "$(prof-flame --base called inlined | frames colors | tail -1)" 'all;main;work;step|grey'
}

@test "frames go by line or module, and unknown code names its module" {
	echo 'sample|1|samples|/lib/c.so|0x1|1|[unknown]|-|-|app|0x2|1|f|s/f.c|3|app|0x3|1|main|m.c|9' | tabs >in
	same "$(prof-flame --by line in | frames | tail -1)" "all;m.c:9;f.c:3;[unknown] in c.so|0|100"
	same "$(prof-flame --by module in | frames | tail -1)" "all;app;c.so|0|100"
}

@test "--base colours by change, across clones" {
	stacks 'main;up 100' 'main;down 300' 'main;same.isra.0 100' 'main;gone 125' >old
	stacks 'main;up 300' 'main;down 100' 'main;same 100' 'main;fresh 125' >new
	prof-flame --base old new >out.svg
	same "$(frames colors <out.svg)" "all|grey
all;main|grey
all;main;down|blue
all;main;fresh|red
all;main;same|grey
all;main;up|red"
	grep 'self +200.0% from 100 samples' out.svg
	grep '20.0% of the old profile is in stacks that are gone' out.svg
	same "$(cat old old | prof-flame --base old | frames colors | cut -d'|' -f2 | uniq)" $'grey\nred'
	same "$(cat old old | prof-flame --base old --shares | frames colors | cut -d'|' -f2 | uniq)" grey
}

@test "any bytes in a name or a title leave the file well formed" {
	printf 'sample\t1\tu<&\t-\t-\t-\t%s\n' $'a\xff\xef\xbf\xbe\xed\xa0\x80z' ']]>&<"' >in
	same "$(prof-flame --title $'</text>\x01&' in | frames)" "all|0|100
all;]]>&<\"|0|50
all;a�����z|50|50"
}

@test "the frames are bounded for many stacks and deep stacks" {
	awk 'BEGIN { for (i = 0; i < 30000; i++) printf "main;f%d %d\n", i, i < 5 ? 99 : 1 }' >wide
	prof-decode wide | prof-flame --min 0 | frames >out
	same "$(wc -l <out)" 20001
	same "$(grep -c '^all;main;f[0-4]|' out)" 5
	awk 'BEGIN { for (i = 0; i < 100000; i++) printf "f%d;", i; print "leaf 1" }' >deep
	prof-decode deep | prof-flame | frames >out
	same "$(wc -l <out)" 1002
	tail -1 out | grep -qF 'f999;[deeper frames]|0|100'
	same "$(prof-decode wide | prof-flame --top 2 | frames | cut -d'|' -f1)" $'all\nall;main\nall;main;f0'
}

@test "a long name stands whole only once, except with --full-names" {
	local name
	name=$(printf 'x%.0s' {1..1000})
	stacks "a;$name 1" "b;$name 1" >in
	same "$(prof-flame in | grep -c "$name")" 1
	same "$(prof-flame --full-names in | frames | tail -1)" "all;b;$name|50|50"
}

@test "one unit is drawn, and nothing after bad input" {
	printf 'sample|1|%s|-|-|-|in_%s\n' cycles cycles faults faults | tabs >in
	fails 1 "give --unit one of: cycles faults" prof-flame in
	fails 1 "the input has: cycles faults" prof-flame --unit bytes in
	same "$({ echo '#default unit=faults' && cat in; } | prof-flame | frames | tail -1)" "all;in_faults|0|100"
	same "$(prof-flame --unit faults in | frames | tail -1)" "all;in_faults|0|100"
	head -1 in >cycles
	tail -1 in >faults
	fails 1 "no unit in common" prof-flame --base cycles faults
	fails 2 "--shares needs --base" prof-flame --shares cycles
	echo '#error prof-decode: cut short' >>cycles
	fails 1 "cut short" prof-flame cycles
	same "$(echo '#prof 1' | prof-flame 2>err | frames)" "all|0|100"
	grep 'no samples' err
}

@test "--base colours a function whose own time grew, and not its callers" {
	stacks 'main;slow 100' 'main;slow;callee 900' >old
	stacks 'main;slow 200' 'main;slow;callee 900' >new
	same "$(prof-flame --base old new | frames colors | grep red)" "all;main;slow|red"
}

@test "a browser zooms, searches, copies and compares, and names stay text" {
	local odd="a<b>&\"'" long
	long="ns::lexer<$(printf 'std::vector<long>, %.0s' {1..40})char>::get_token(int) const"
	stacks "main;$odd;leaf 20" "main;$odd;ns::f(int) 20" 'main;leaf;leaf 10' 'main;</script> 40' \
		"main;$long 8" 'main;x;leaf 1' 'main;y;leaf 1' |
		prof-flame --min 2 --title 'A <title>' >page.svg
	stacks 'main;slow 100' 'main;slow;callee 100' 'main;rest 100' 'main;gone 50' >old
	stacks 'main;slow 200' 'main;slow;callee 100' 'main;rest 100' >new
	prof-flame --base old new >change.svg
	tabs <<-'EOF' | prof-flame >modules.svg
		sample|20|samples|[kernel]|-|-|copy|-|-|[kernel]|-|-|read|-|-|/bin/app|-|-|main
		sample|30|samples|/bin/app|-|-|core::range::<impl core::iter::traits::Iterator for core::ops::Range<A>>::next
		sample|50|samples|/lib/libc.so.6|-|-|copy|-|-|/bin/app|-|-|main
	EOF
	python3 -S "$FIXTURES/flame/drive.py"
}
