#!/usr/bin/env bats
# prof-filter.
load common

# filter 'STACK COUNT, ...' OPTION...: folded stacks through prof-filter, sorted and joined by commas.
filter() {
	local stacks=$1
	shift
	printf '%s\n' "${stacks//, /$'\n'}" | prof-decode | prof-filter "$@" | stacks
}

stacks() {
	awk -F'\t' '$1 == "sample" {
		stack = $7
		for (i = 13; i <= NF; i += 6) stack = $i ";" stack
		sums[stack] += $2
	} END { for (stack in sums) print stack, sums[stack] }' | sort | sed -z 's/\n$//; s/\n/, /g'
}

# calls CALLER/CALLEE=CALLS... FUNCTION=SAMPLES...: a profile with arcs and no stacks.
calls() {
	printf '%s\n' "$@" | sed -E 's,^(.*)/(.*)=(.*),arc|\3|calls|-|-|-|\2|-|-|-|-|-|\1,; t
		s,^(.*)=(.*),sample|\2|samples|-|-|-|\1,' | tabs
}

SMALL='main;parse;getc 30, main;parse 10, main;draw;getc 20, main;draw;parse;lex;parse 5, main 1'

@test "--focus, --ignore and --from choose stacks" {
	same "$(filter "$SMALL" --focus parse)" "main;draw;parse;lex;parse 5, main;parse 10, main;parse;getc 30"
	same "$(filter "$SMALL" --ignore parse)" "main 1, main;draw;getc 20"
	same "$(filter "$SMALL" --from parse)" "parse 10, parse;getc 30, parse;lex;parse 5"
}

@test "--hide and --show give a frame's time to its caller" {
	same "$(filter "$SMALL" --hide parse --hide lex)" "main 11, main;draw 5, main;draw;getc 20, main;getc 30"
	same "$(filter "$SMALL" --show 'd*')" "[hidden] 41, draw 25"
}

@test "steps apply in the order given" {
	same "$(filter "$SMALL" --focus draw --focus getc)" "main;draw;getc 20"
	same "$(filter "$SMALL" --focus lex --hide lex)" "main;draw;parse;parse 5"
	same "$(filter "$SMALL" --hide lex --focus lex)" ""
	same "$(filter "$SMALL" --from getc --reverse)" "getc 50"
	same "$(filter "$SMALL" --reverse --from getc)" "getc;draw;main 20, getc;parse;main 30"
}

@test "--collapse-recursion keeps one turn of a recursion" {
	same "$(filter 'main;f;f;f;g 1, main;f;g 2, main;a;b;a;b;a;b;c 4, main;a;b;a 8' --collapse-recursion)" \
		"main;a;b;a 8, main;a;b;c 4, main;f;g 3"
	same "$(filter 'main;[unknown];[unknown] 1' --collapse-recursion)" "main;[unknown];[unknown] 1"
}

@test "clones fold into their function, and instances into their template" {
	same "$(filter 'main;f;f.part.0 1, main;f.isra.0 2, main;f;f 4, main;g(int) [clone .cold] 8' --fold-clones)" \
		"main;f 3, main;f;f 4, main;g(int) 8"
	same "$(filter 'main;v<int>::f() 1, main;v<long>::f() 2' --fold-templates | sed 's/(.*)//')" "main;v<>::f 3"
}

@test "an OpenMP region's time flows to its routine's callers" {
	calls main/solve=2 solve/solve.part.0=2 GOMP_parallel/solve._omp_fn.0=2 solve._omp_fn.0/kernel=100 \
		solve._omp_fn.0=30 kernel=60 main=10 | prof-filter --fold-clones | prof-sum --tsv >out
	same "$(cell solve self <out) $(cell solve total <out) $(cell main total <out)" "30 90 100"
	same "$(cell solve calls <out)" 2

	local region='solve;GOMP_parallel;solve._omp_fn.0'
	same "$(filter "a;$region 10, b;$region 30, clone;worker;solve._omp_fn.0;kernel 80, clone;lone._omp_fn.1 7" \
		--fold-clones --hide 'GOMP*' --collapse-recursion)" \
		"a;solve 10, a;solve;kernel 20, b;solve 30, b;solve;kernel 60, clone;lone 7"
}

@test "patterns choose modules, files and labels, and labels and [truncated] stay" {
	tabs >in <<-'EOF'
		sample|1|samples|/lib/libz.so|-|-|inflate|z/inf.c|5|prog|-|-|load|main.c|9|-|-|-|[truncated]|-|-|thread|-|label|7
		sample|2|samples|prog|-|-|load|main.c|8|prog|-|-|main|main.c|3|thread|-|label|8
	EOF
	same "$(prof-filter --hide 'module=libz*' in | stacks)" "7;[truncated];load 1, 8;main;load 2"
	same "$(prof-filter --ignore file=inf.c in | stacks)" "8;main;load 2"
	same "$(prof-filter --focus label:thread=7 --reverse in | stacks)" "7;[truncated];inflate;load 1"
	same "$(prof-filter --from inflate in | stacks)" "7;[truncated];inflate 1"
	same "$(prof-filter --hide '*' in | stacks)" "7;[truncated];[hidden] 1, 8;[hidden] 2"
	same "$(prof-filter --ignore '[truncated]' in | stacks)" "8;main;load 2"
	same "$(prof-filter --focus 7 in | stacks)" ""
	fails 2 "labels always stay" prof-filter --hide label:thread=7 in
}

@test "patterns see whole names, wherever sort puts them" {
	local name
	name="run<$(printf 'outer_type_%s<' 1 2 3 4 5 6 7 8 9)deep_inside>>>>>>>>>>(int, long, char const*)"
	printf '%s\n' "main;$name 5" "main;other 3" | prof-decode >in
	run ! grep '^sample.*deep_inside' in
	same "$(prof-filter --focus '*deep_inside*' in | total sample)" 5
	same "$(sort -r in | prof-filter --focus '*deep_inside*' | total sample)" 5
	same "$(sort -r in | prof-filter --hide '*deep_inside*' | stacks)" "main 5, main;other 3"
	grep -v '^#name' in | prof-filter --focus '*deep_inside*' 2>&1 | grep 'no #name line'
}

@test "a caller that becomes the first frame stays on the line of its call" {
	cat >prog.c <<-'EOF'
		void leaf(void) {}
		int main(void) {
			leaf();
			return 0;
		}
	EOF
	cc -g -O0 prog.c -o prog
	local leaf back
	leaf=$(nm prog | awk '$3 == "leaf" { print $1 }')
	back=$(objdump -d prog | awk '/<main>:/ { on = 1 } on && hit { print $1; exit } on && /<leaf>/ { hit = 1 }')
	echo "sample|1|samples|-|0x$leaf|1|-|-|-|-|0x${back%:}|1" | tabs | prof-symbolize prog >in
	for step in --hide=leaf --reverse; do
		same "$(prof-filter "$step" in | prof-symbolize -l prog | records | cut -d'|' -f7,9)" "main|3"
	done
}

@test "an inline frame outlives its hidden function, and is not renamed later" {
	echo 'sample|1|samples|p|0x10|inline|mine|a.c|4|p|0x10|1|sort|s.h|9|p|0x90|1|main|a.c|20' | tabs >in
	same "$(prof-filter --hide sort in | records)" 'sample|1|samples|p|-|-|mine|a.c|4|p|0x90|1|main|a.c|20'
	same "$(prof-filter --from mine in | records)" 'sample|1|samples|p|-|-|mine|a.c|4'
	same "$(prof-filter --hide mine in | records)" 'sample|1|samples|p|0x10|1|sort|s.h|9|p|0x90|1|main|a.c|20'
}

@test "without stacks, each function is scaled by its share of the calls" {
	calls main/parse=1 main/draw=1 parse/getc=30 draw/getc=70 getc/read=10 parse=8 draw=4 getc=100 read=50 >in
	same "$(prof-filter --focus parse in | stacks)" "getc 30, parse 8, read 15"
	same "$(prof-filter --ignore parse in | stacks)" "draw 4, getc 70, read 35"
	prof-filter --focus parse in | prof-sum --tsv >out
	same "$(cell main total <out) $(cell getc calls <out) $(cell read calls <out)" "53 30 3"
	prof-filter --from parse in >out
	run ! grep -E 'main|draw' out
	prof-filter --hide getc in | prof-sum --tsv >out
	same "$(cell parse self <out) $(cell parse total <out) $(cell read calls <out)" "38 53 10"
	same "$(prof-filter --reverse --from read in | stacks)" "read;getc;draw;main 35, read;getc;parse;main 15"
}

@test "without stacks, a cycle counts as one function, and inlined calls are followed" {
	calls main/a=1 a/b=5 b/a=4 a/leaf=1 main/leaf=3 a=10 b=20 leaf=40 >in
	same "$(prof-filter --focus b in | stacks)" "a 10, b 20, leaf 10"
	same "$(prof-filter --hide b in | stacks)" "a 30, leaf 40"
	same "$(prof-filter --hide '[ab]' in | stacks)" "leaf 40, main 30"
	tabs >>in <<-'EOF'
		arc|4|calls|-|-|-|leaf|-|-|-|-|inline|mine|-|-|-|-|-|a
		sample|6|samples|-|-|inline|mine|-|-|-|-|-|a
	EOF
	same "$(prof-filter --focus mine in | stacks)" "a;mine 6, leaf 20"
	same "$(prof-filter --from mine in | stacks)" "leaf 20, mine 6"
	same "$(prof-filter --show 'm*' in | stacks)" "main 50, main;mine 26"
}

@test "a label's pattern takes that rank's records whole" {
	for rank in 1 2; do
		calls main/f=$rank f=${rank}0 | sed "s/\$/|-|-|file|-|label|rank$rank/" | tabs
	done >in
	prof-filter --focus label:file=rank2 in >out
	same "$(total sample <out) $(total arc <out)" "20 2"
}

@test "a chain of any depth is scaled and joined" {
	seq 50000 | awk '{ print "arc|1|calls|-|-|-|f" $1 "|-|-|-|-|-|f" $1 - 1 "\nsample|1|samples|-|-|-|f" $1 }' | tabs >in
	same "$(prof-filter --focus f101 in | total sample)" 49900
	same "$(prof-filter --show f0 in | stacks)" "f0 50000"
}

@test "it reports a pattern that matches nothing, and on a terminal the share that it kept" {
	echo 'main;f 25,main;g 75' | tr , '\n' | prof-decode >in
	same "$(prof-filter --focus f in 2>&1 >out)" ""
	same "$(prof-filter --hide typo in 2>&1 >out)" "prof-filter: --hide 'typo' matches nothing"
	python3 -c 'import pty; pty.spawn(["sh", "-c", "prof-filter --focus f in >out"])' </dev/null >told
	grep 'kept 25.0% of the samples' told
}

@test "a stream that was cut short does not pass" {
	calls main/f=1 f=5 | prof-filter | sed '$d' >cut.prof
	run -1 prof-filter --focus f cut.prof
	contains "$output" "#error"
	[[ $output != *$'\n#end'* ]]
}

@test "on random stacks, --focus and --ignore part a profile and the other steps keep its total" {
	python3 "$FIXTURES/random_filters.py" stacks 15
}

@test "on random arcs, the steps do what they would to every path" {
	python3 "$FIXTURES/random_filters.py" arcs 15
}

@test "no mixture of records loses a sample or gives a bad stream" {
	python3 "$FIXTURES/random_filters.py" odd 15
}

@test "the five options that pprof has agree with it" {
	local pprof=(pprof)
	command -v pprof || pprof=(go tool pprof)
	command -v "${pprof[0]}" || skip 'needs pprof or go'
	python3 "$FIXTURES/random_filters.py" pprof 6 "${pprof[@]}"
}

@test "the OpenMP region of a contained Fortran procedure folds into it" {
	cat >a.f90 <<-'END'
		program p
		  call work
		contains
		  subroutine work
		    !$omp parallel
		    print *, 1
		    !$omp end parallel
		  end subroutine
		end
	END
	gfortran -g -fopenmp a.f90
	nm a.out | awk '$3 ~ /^work/ { print "sample|1|samples|-|0x" $1 "|1" }' | tabs >in
	same "$(prof-filter --fold-clones a.out in | stacks)" "work [p] 2"
}
