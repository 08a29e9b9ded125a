#!/usr/bin/env bats
# prof-graph, on streams whose answers follow from how they are made.
# shellcheck disable=SC1003
load common

# Copies lines of "N FUNCTION" (samples), "N LEAF CALLER..." (stacks) and "N CALLER > CALLEE" as records.
stream() {
	awk -v OFS='\t' '
		function frame(name) { return "-\t-\t-\t" name "\t-\t-" }
		$3 == ">" { print "arc", $1, "calls", frame($4), frame($2); next }
		{ s = frame($2); for (i = 3; i <= NF; i++) s = s OFS frame($i); print "sample", $1, "seconds/100", s }'
}

# a and b form a cycle that main enters three times and side once. Only the code calls cold.
example() {
	stream <<-EOF
		100 main
		200 a
		600 b
		400 leaf
		3 main > a
		1 side > b
		1 main > side
		7 a > b
		5 b > a
		30 b > leaf
		10 main > leaf
		9 leaf > leaf
		0 main > cold
	EOF
}

arcs() {
	prof-graph --tsv "$@" | awk -F'\t' 'NR > 1 { print $1, $2, $3, $4, $5 }' | sort
}

# The names of the entries, sorted, on one line.
entries() {
	prof-graph "$@" | awk '/^\[/ && !/as a whole/ { sub(/ <cycle.*/, " x"); print $(NF - 1) }' | sort | xargs
}

@test "time goes to callers by their share of the calls, and a cycle is one callee" {
	example >in
	same "$(arcs in)" "a b 7 0 0
b a 5 0 0
b leaf 30 3 0
leaf leaf 9 0 0
main a 3 6 2.25
main cold 0 0 0
main leaf 10 1 0
main side 1 0 2.75
side b 1 2 0.75"
	same "$(prof-graph --tsv in | sed -n 1,2p)" "$(tabs <<<'caller|callee|calls|self|children|unit|caller_module|callee_module
main|a|3|6|2.25|seconds|-|-')"
}

@test "layout and times agree with gprof on random graphs with cycles" {
	python3 "$FIXTURES/random_graph.py" source | gcc -x c -o graphs -
	python3 "$FIXTURES/random_graph.py" graphs 30
}

@test "dropping an arc breaks a cycle, in the flat profile too" {
	example >in
	contains "$(arcs --drop-arc=b/a in)" "a b 7 5.25 2.625"
	same "$(prof-sum --tsv --drop-arc=b/a in | cell a calls)" 3
	same "$(arcs --drop-arc=/leaf --drop-arc='[ms]*/' in)" $'a b 7 0 0\nb a 5 0 0'
	same "$(stream <<<$'1 net/http.Serve > os/exec.Run\n2 x > y' | arcs --drop-arc=net/http.Serve/os/exec.Run)" "x y 2 0 0"
	fails 2 "slash" prof-graph --drop-arc=a in
}

@test "stacks measure the arcs, and recursion counts once" {
	stream >in <<-EOF
		100 leaf cheap main
		900 leaf dear main
		200 a b a b a main
		300 f f f main
	EOF
	same "$(arcs in)" "a b 0 0 2
b a 0 2 0
cheap leaf 0 1 0
dear leaf 0 9 0
f f 0 3 0
main a 0 2 0
main cheap 0 0 1
main dear 0 0 9
main f 0 3 0"
	prof-graph in >report
	contains "$(cat report)" "    9.00    0.00     900/1000        dear ["
	contains "$(cat report)" "  13.3    2.00    0.00     200         a <cycle 1> ["
	contains "$(cat report)" "  13.3    2.00    0.00     200         <cycle 1 as a whole> ["
}

@test "an inlined function is a callee, and its time is its holder's children" {
	{
		stream <<<$'100 f\n2 main > f'
		tabs <<<'sample|300|seconds/100|-|-|inline|small|-|-|-|-|-|f'
	} >in
	same "$(arcs in)" $'f small 0 3 0\nmain f 2 1 3'
}

@test "a cycle that only an inlined call closes is marked, and changes no time" {
	{
		stream <<<$'100 f\n200 g\n400 leaf\n1 main > g\n2 g > f\n1 f > leaf'
		tabs <<<'sample|300|seconds/100|-|-|inline|g|-|-|-|-|-|f'
	} >in
	same "$(arcs in | grep -v '^f g')" $'f leaf 1 4 0\ng f 2 1 7\nmain g 1 2 8'
	prof-graph in >report
	grep -E '^\[.* 100\.0 +6\.00 +4\.00 +1\+2 +<cycle 1 as a whole>' report
	grep -E '^\[.* f <cycle 1>' report
	grep -E '^\[.* g <cycle 1>' report
	grep -E ' 1\.00 +7\.00 +2/2 +f <cycle 1>' report
}

@test "options choose entries and change no figure" {
	example >in
	same "$(entries in)" "a b leaf main side"
	same "$(entries --zeros in)" "a b cold leaf main side"
	same "$(entries --from=a in)" "a b leaf"
	same "$(entries --from=a --exclude=b in)" a
	same "$(entries --focus=side --depth=1 in)" "b main side"
	same "$(entries --focus=side --depth=0 in)" side
	same "$(entries --depth=1 in)" "a leaf main side"
	same "$(entries --only='[ab]' in)" "a b"
	same "$(entries --min=50 in)" "a b main"
	same "$(entries --top=1 in)" main
	contains "$(prof-graph --only=side in)" "  2.75       1/1           main (1)
[5]     21.2    0.00    2.75       1         side [5]"
	same "$(arcs --only=side in)" $'main side 1 0 2.75\nside b 1 2 0.75'
	same "$(arcs --exclude=main --exclude=b in)" "leaf leaf 9 0 0"
	contains "$(prof-graph --focus=nothing in 2>&1)" "--focus 'nothing' matches nothing"
}

@test "static calls alone are all shown" {
	same "$(stream <<<$'0 main > f\n0 f > g' | entries)" "f g main"
}

@test "each unit has a graph, and templates fold" {
	{
		stream <<<'100 f<int> main' && stream <<<'200 f<char> main'
		stream <<<'7 g main' | sed 's,seconds/100,bytes,'
	} >in
	same "$(arcs --fold-templates in)" $'main f<> 0 3 0\nmain g 0 7 0'
	same "$(entries --unit=bytes in)" "g main"
	same "$(prof-graph in | grep -c 'Call graph')" 2
	contains "$(prof-graph --dot in 2>&1)" "--unit picks another"
}

@test "one name in two modules is two functions" {
	tabs >in <<-EOF
		arc|1|calls|/lib/x.so|-|-|init|-|-|prog|-|-|main
		arc|2|calls|/lib/y.so|-|-|init|-|-|prog|-|-|main
	EOF
	contains "$(prof-graph in)" "2/2           init (y.so) [1]"
	contains "$(prof-graph in)" "1/1           init (x.so) [2]"
}

@test "the order of the records and the number of processors do not matter" {
	awk 'BEGIN { srand(1); for (i = 0; i < 9000; i++) {
		print int(rand() * 3), "a_long_common_prefix" int(rand() * 6000), ">", "a_long_common_prefix" int(rand() * 6000)
		if (i % 9 == 0) print 1, "a_long_common_prefix" i } }' | stream >in
	sort -r in >reversed
	for option in --zeros --layout=bsd --tsv --dot; do
		prof-graph $option in >expected
		taskset -c "$(taskset -cp $$ | grep -oP ': \K\d+')" prof-graph $option reversed | cmp - expected
	done
}

@test "a deep chain, a huge cycle and a crowd of callers" {
	awk 'BEGIN { n = 100000; for (i = 1; i <= n; i++) print 1, "f" i - 1, ">", "f" i; print 100, "f" n }' | stream >chain
	same "$(prof-graph chain | grep -c '^\[[0-9]*\] *100.0 ')" 100001
	contains "$(stream <<<'1 f100000 > f1' | prof-graph - chain | grep whole)" "1+100000  <cycle 1 as a whole>"
	awk 'BEGIN { for (i = 0; i < 100000; i++) print 1, "f" i, ">", "hub"; print 100, "hub" }' | stream >crowd
	same "$(prof-graph --only=hub crowd | grep -c ' 1/100000 ')" 100000
}

@test "a drawing is pruned to what is heavy, and keeps the way into a cycle" {
	example >in
	awk 'BEGIN { for (i = 0; i < 500; i++) { print 1, "main", ">", "f" i; print 1, "f" i } }' | stream >>in
	stream <<<$'1 main > door\n1 door > room\n1 room > door\n900 room' >>in
	same "$(prof-graph --dot in | dot -Tplain | awk '$1 == "node" { print $7 }' | sed 's/"//; s/\\.*//' | sort | xargs)" \
		"a b door leaf main room side"
	same "$(prof-graph --dot --min=0 --zeros in | grep -c -e '->')" 512
	contains "$(prof-graph --dot --only=main --only=room in)" "[style=dotted]"
}

@test "names stay text in a drawing" {
	printf 'sample\t1\tseconds\t-\t-\t-\t%s\n' 'a"];x->y["' '<b>&amp;</b>' 'back\\N\\' $'bad\xff' "$(printf '%070000d' 0)" >in
	prof-graph --dot in | dot -Tsvg >drawing.svg
	python3 - <<-'EOF'
		from xml.etree import ElementTree
		texts = [e.text for e in ElementTree.parse("drawing.svg").iter("{http://www.w3.org/2000/svg}text")]
		for name in 'a"];x->y["', "<b>&amp;</b>", r"back\\N\\", "bad\ufffd", "0" * 40:
		    assert name in texts, (name, texts)
	EOF
}

@test "bad input gives no report, and a full disk is a failure" {
	example >in
	echo '#error prof-decode: cut short' >bad
	fails 1 "cut short" prof-graph in bad
	fails 1 "No space left" sh -c 'prof-graph in >/dev/full'
	contains "$(prof-graph <<<'#prof 1' 2>&1)" "no samples and no calls"
}

@test "stacks and arcs in one stream each give their totals" {
	stream >in <<<$'900 leaf\n1 main > leaf\n100 leaf other main'
	same "$(arcs in)" $'main leaf 1 9 0\nmain other 0 0 1\nother leaf 0 1 0'
	contains "$(prof-graph in)" 'totals are partly estimated'
	contains "$(example | prof-graph --dot)" 'totals are estimated'
}

@test "on stacks, --focus and --from give what prof-filter does" {
	local options
	awk 'BEGIN { srand(3); for (i = 0; i < 200; i++) {
		printf "%d", 1 + rand() * 9
		for (depth = 1 + int(rand() * 5); depth--;) printf " f%d", rand() * 8
		print "" } }' | stream >in
	for options in --focus=f1 --from=f2 '--focus=f[34] --from=f5' '--from=f1 --from=f2'; do
		read -ra options <<<"$options"
		same "$(prof-graph "${options[@]}" in)" "$(prof-filter "${options[@]}" in | prof-graph)"
	done
	same "$(stream <<<$'1 new x main\n50 new y main\n24 x main' | arcs --from=x)" 'x new 0 0.01 0'
	same "$(prof-graph --from=nothing in 2>&1 >/dev/null | grep -c 'matches nothing')" 1
}

@test "the plain layout fits, and speaks of bins and calls only if there are any" {
	local columns long
	long="ns::Tree<$(printf 'long_argument,%.0s' {1..20})int>::insert(int)"
	stream >in <<<"100 $long ns::a_caller_with_a_long_name(int) $long main"
	for columns in 40 59 60 80 120; do
		prof-graph --columns $columns in >report
		(($(wc -L <report) <= columns))
		(($(example | prof-graph --columns $columns | wc -L) <= columns))
		grep insert report
	done
	[[ $(cat report) != *byte* ]]
	same "$(stream <<<$'30 f main\n10 main' | prof-graph --columns 40 | grep -F ' f [' | head -2 | xargs)" '75.0 f [2] [2] 75.0 f [2]'
	contains "$(prof-graph --layout=gprof in)" "$long"
	stream <<<'2048 f main' | sed 's,seconds/100,alloc_space,' | prof-graph >report
	grep -E '^\[1\] +100.0 +2.0 KiB +0 f \[1\]' report
}

@test "a drawing is of the default unit, and its labels break between words and differ" {
	local arguments
	arguments=$(printf 'some_long_type_name,%.0s' {1..4})
	{
		echo '#default unit=seconds'
		stream <<<"100 outer_namespace::inner_namespace::Container<${arguments}int>::insert main"
		stream <<<"100 outer_namespace::inner_namespace::Container<${arguments}char>::insert main"
		stream <<<'7 g main' | sed 's,seconds/100,bytes,'
	} >in
	prof-graph --dot in >drawing
	same "$(grep -o 'label="outer[^%]*' drawing | sort -u | wc -l)" 2
	same "$(grep -c 'inner_namespace::\\nContainer' drawing)" 2
}

@test "--sort, --by and a pattern of --drop-arc that matches nothing" {
	same "$(example | entries --sort=self --top=1)" b
	same "$(tabs <<<'sample|1|samples|lib|-|-|f|-|-|prog|-|-|main' | arcs --by=module)" 'prog lib 0 1 0'
	contains "$(example | prof-graph --drop-arc=leaf/main 2>&1)" "--drop-arc 'leaf/main' matches nothing"
}
