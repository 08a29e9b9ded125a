#!/usr/bin/env bats
# prof-gprof, against gprof itself and against a program whose call counts are known.
# shellcheck disable=SC2016
load common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$FIXTURES"/known/{main,checksum}.c .
	gcc -O0 -g -pg main.c checksum.c
	env -u GMON_OUT_PREFIX ./a.out 10
	# Without the odd sample, so that both programs have the same figures to lay out.
	prof-decode gmon.out | grep -v '^sample' | prof-encode -o calls.gmon
	mv calls.gmon gmon.out
}

known() {
	cp "$BATS_FILE_TMPDIR"/{a.out,gmon.out} .
}

# "NAME CALLS" for each row of a flat profile with calls, or "NAME" for one without.
rows() {
	prof-gprof -b "$@" | awk '$1 ~ /^[0-9.]+$/ { print NF == 4 ? $4 : $7 " " $4 }' | sort | paste -sd,
}

# The lines by which a script finds its way in the report.
landmarks() {
	grep -aE $'^\f$|^Flat|^Each|accumulated|Call graph|^index|^Index|cumulative +self|^\\*\\*\\* File' | sed 's/File.*/File/; s/covers . byte//' | uniq
}

@test "reports come in gprof's order, under its titles" {
	known
	for options in '' -b -bp -bq -bP -bQ -bT '-bT -q' '-b -p -q -C -A' '--brief --flat-profile --graph'; do
		# shellcheck disable=SC2086
		same "$(prof-gprof $options | landmarks)" "$(gprof $options | landmarks)"
	done
}

@test "the flat profile and the counts are gprof's, byte for byte" {
	known
	same "$(prof-gprof -b -p)" "$(gprof -b -p)"
	same "$(prof-gprof -b -C)" "$(gprof -b -C)"
}

@test "BSD's flat profile cites the call graph" {
	known
	same "$(prof-gprof -b -T -p | grep -o 'ping <cycle 1> .*')" "$(prof-gprof -b -T -q | grep -m1 -o 'ping <cycle 1> .*')"
	contains "$(prof-gprof -b -T -p)" "  0.0       0.00     0.00       20     0.00     0.00  heavy ["
}

@test "symspecs name functions, files and lines" {
	known
	same "$(rows -pheavy --flat-profile=:light)" "heavy 20,light 20"
	same "$(rows -pchecksum.c)" "checksum 1,scramble 100"
	same "$(rows -Pmain.c)" "checksum 1,scramble 100"
	same "$(rows -pmain.c:heavy -pchecksum.c:light)" "heavy 20"
	same "$(rows -pmain.c:11)" "heavy 20"
	same "$(rows -pheavy -Pheavy)" "heavy 20"
	same "$(prof-gprof -b -pabsent 2>&1 | grep -c "'absent'")" 1
	contains "$(prof-gprof -b -Pabsent 2>&1)" "no function matches 'absent'"
	same "$(prof-gprof -b -qchecksum | awk '/^\[/ { print $(NF - 1) }' | sort | xargs)" "checksum scramble"
	same "$(prof-gprof -b -Cping | grep -c executions)" 1
}

@test "a symspec may be mangled or not" {
	g++ -pg -x c++ - <<<'namespace n { void f(int) {} void f(char *) {} } int main() { n::f(1); n::f(1); n::f(nullptr); }'
	env -u GMON_OUT_PREFIX ./a.out
	same "$(rows -p_ZN1n1fEPc)" "n::f(char*) 1"
	same "$(rows -pn::f)" "n::f(char*) 1,n::f(int) 2"
	same "$(rows --no-demangle -p_ZN1n1fEi)" "_ZN1n1fEi 2"
	same "$(rows --no-demangle -z -p'*1fE*')" "_ZN1n1fEPc 1,_ZN1n1fEi 2"
	same "$(rows --no-demangle --demangle=gnu-v3 -p_ZN1n1fEi)" "n::f(int) 2"
}

@test "the slash of operator/ does not make an arc" {
	g++ -pg -x c++ - <<<'struct V { void operator/(int) {} }; void g() {} int main() { V() / 1; g(); }'
	env -u GMON_OUT_PREFIX ./a.out
	entries() {
		prof-gprof -b "$@" | awk '/^\[/ { print $(NF - 1) }' | sort | xargs
	}
	same "$(entries -Q'V::operator/')" "g() main"
	same "$(entries -q'V::operator/')" "V::operator/(int)"
	same "$(rows -p'V::*' -p'g()' -k 'main/V::operator/')" "g() 1"
}

@test "-D, -v, -m and -t work as gprof's manual says" {
	known
	same "$(prof-gprof -b -p -D --demangle)" "$(gprof -b -p -D --demangle)"
	same "$(prof-gprof -bv)" "$(prof-gprof --version)"
	same "$(prof-gprof -b -C -m 21)" "$(gprof -b -C | awk '$(NF - 1) >= 21')"
	contains "$(prof-gprof -A -t 2)" "Top 2 Lines"
	fails 2 "--min-count takes a whole number" prof-gprof -m few
}

@test "a warning comes once, however many reports there are" {
	known
	same "$(prof-gprof -b 2>&1 >/dev/null | grep -c 'no samples')" 1
}

@test "-k drops an arc from both reports" {
	known
	same "$(rows -pping -k pong/ping)" "ping 4"
	prof-gprof -b -k pong/ping >report
	run ! grep cycle report
	same "$(rows -pscramble -pheavy -k checksum.c/)" "heavy 20"
}

@test "-k takes ends that each name hundreds of functions" {
	seq 400 | sed 's/.*/void callee_&(void) {}/' >callees.c
	seq 400 | sed 's/.*/void callee_&(void); void caller_&(void) { callee_&(); }/' >callers.c
	echo "int main(void) { callee_7(); $(seq -f 'caller_%g();' 400) }" >>callers.c
	# glibc's room for arcs follows the size of the text.
	echo '__asm__(".text; .space 100000");' >>callers.c
	gcc -g -pg callers.c callees.c
	env -u GMON_OUT_PREFIX ./a.out
	called() {
		rows -p -k "$1" | tr , '\n' | sed -n '/^callee_.* /p'
	}
	same "$(called 'caller_*/callee_*')" "callee_7 1"
	same "$(called 'callers.c:caller_*/callees.c')" "callee_7 1"
	same "$(called callers.c/callees.c)" ""
	same "$(called main/callees.c | grep -c ' 1$')" 400
}

@test "a closed standard input does no harm, and a closed output is a failure" {
	known
	same "$(sh -c 'prof-gprof -b -c <&-')" "$(prof-gprof -b -c)"
	fails 1 "standard output: Bad file descriptor" sh -c 'prof-gprof -b >&-'
}

@test "-l gives lines, -z what never ran, and -c the calls never made" {
	known
	contains "$(prof-gprof -b -p -l)" "heavy (main.c:11)"
	contains ",$(rows -p -z)," ",never_run,"
	contains ",$(rows -z -pmain.c)," ",never_run,"
	same "$(rows -z -pmain.c:never_run)" never_run
	same "$(rows -z -pchecksum.c:never_run)" ""
	same "$(prof-gprof -b -q -c -Pmain.c:heavy -P)" "$(prof-gprof -b -q -c)"
	contains "$(prof-gprof -b -q -c | grep never_run)" " 0/0 "
	prof-gprof -b -q -z >report
	run ! grep ' 0/0 ' report
}

@test "-s adds to gmon.sum, which gprof reads" {
	known
	same "$(prof-gprof -s a.out gmon.out gmon.out)" ""
	same "$(rows -s -pheavy a.out gmon.sum gmon.out)" "heavy 60"
	same "$(gprof -b -p a.out gmon.sum | awk '$NF == "heavy" { print $4 }')" 60
}

@test "-I finds source that has moved" {
	mkdir moved
	echo 'void f(void) {} int main(void) { f(); f(); }' >gone.c
	gcc -g -pg gone.c
	env -u GMON_OUT_PREFIX ./a.out
	mv gone.c moved
	contains "$(prof-gprof -A -x -I nowhere:moved)" "-> void f(void)"
	contains "$(GPROF_PATH=moved prof-gprof -A)" "-> void f(void)"
}

@test "an option that gprof lacks, or a bad argument, is misuse" {
	fails 2 "unknown option '-G'" prof-gprof -G
	fails 2 "slash" prof-gprof -k main
}

@test "operands are never taken for options or given to a shell" {
	known
	mv -- a.out '-a; b'
	mv -- gmon.out '-$(c)'
	same "$(rows -pheavy -- '-a; b' '-$(c)')" "heavy 20"
}

@test "any stage's failure is a failure" {
	known
	fails 1 "missing: No such file" prof-gprof a.out missing
	fails 1 "missing: No such file" prof-gprof -p missing
	fails 1 "missing: No such file" prof-gprof -s a.out missing
	fails 1 "No space left" sh -c 'prof-gprof >/dev/full'
	mkdir alone
	cp "$BUILD"/bin/prof-{gprof,decode} alone
	fails 1 "alone/prof-symbolize: No such file" alone/prof-gprof -p
	printf '#!/bin/sh\nkill -KILL $$\n' >alone/prof-symbolize
	chmod +x alone/prof-symbolize
	fails 1 "prof-symbolize: Killed" alone/prof-gprof
}

@test "a symspec's directories count" {
	mkdir x y
	echo 'void in_x(void) {}' >x/util.c
	echo 'void in_y(void) {}' >y/util.c
	echo 'void in_x(void), in_y(void); int main(void) { in_x(); in_y(); }' >main.c
	gcc -g -pg main.c x/util.c y/util.c
	env -u GMON_OUT_PREFIX ./a.out
	same "$(rows -px/util.c)" "in_x 1"
	same "$(rows -p"$PWD/y/util.c")" "in_y 1"
	same "$(rows -putil.c)" "in_x 1,in_y 1"
}

@test "memory does not grow with the number of profiles" {
	known
	prof-decode gmon.out | prof-symbolize a.out >one.prof
	# 30 MB of stream. The limit of 1 MB holds for a temporary file in memory too.
	awk '/^arc/ { arcs = arcs $0 "\n" } END { for (i = 0; i < 5000; i++) printf "%s", arcs }' one.prof >rank.prof
	local copies=$((30000000 / $(wc -c <rank.prof) + 1)) ranks
	mapfile -t ranks < <(seq "$copies" | sed 's/.*/rank.prof/')
	(ulimit -f 1000 && prof-gprof -b -p -q -C a.out "${ranks[@]}" | cat >report)
	contains "$(grep '(heavy:' report)" " $((20 * 5000 * copies)) executions"
}

@test "long names stay whole, with and without a symspec" {
	local name options
	name=$(printf 'long%.0s' {1..40})
	g++ -g -pg -x c++ - <<<"struct $name {}; void f($name, $name *) {} int main() { f({}, 0); }"
	env -u GMON_OUT_PREFIX ./a.out
	for options in -p -q -pf -qmain -C -Cf; do
		contains "$(prof-gprof -b $options)" "f($name, $name*)"
	done
}

@test "a profile of blocks alone gives execution counts" {
	known
	printf 'block\t7\truns\t-\t0x%s\t1\n' "$(nm a.out | awk '$3 == "heavy" { print $1 }')" >blocks.prof
	contains "$(prof-gprof -b a.out blocks.prof)" ") 7 executions"
}

@test "a function that was inlined, or is not counted, is not said never to have run" {
	cat >unseen.c <<-'END'
		volatile long s;
		long hot(long x) { return x * x; }
		__attribute__((noinline, no_instrument_function)) void uncounted(void) { s++; }
		__attribute__((noinline)) void counted(void) { s--; }
		__attribute__((noinline)) void never(void) { s = 7; }
		int main(void) { s = hot(s); uncounted(); counted(); return 0; }
	END
	gcc -O2 -g -pg unseen.c
	env -u GMON_OUT_PREFIX ./a.out
	same "$(prof-gprof -b -z -p | grep -owE 'hot|never')" never
	same "$(prof-gprof -C -m0 | grep -owE 'hot|uncounted|never')" never
	same "$(prof-gprof -b -A | grep '#####' | grep -owE 'hot|uncounted|never')" never
}
