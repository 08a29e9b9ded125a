#!/usr/bin/env bats
# prof-annotate. Addresses come from objdump, lines from the fixture, and counts from gcov and gprof.
load common

# build [PREFIX [FLAG...]]: a.out, from copies of the fixture's sources.
build() {
	cp "$FIXTURES"/annotate/{loop.c,mix.h} .
	"${1:-}gcc" -O1 -g "${@:2}" loop.c -o a.out
}

# code FUNCTION [PREFIX]: "ADDRESS MNEMONIC OPERANDS" for each instruction.
code() {
	"${2:-}objdump" --disassemble="$1" --no-show-raw-insn a.out |
		sed -nE 's/^ *([0-9a-f]+):\t/0x\1 /p' | tr -s '\t ' ' '
}

# loop [PREFIX]: set TOP to the target of the jump back in spin(), and JUMP to its address.
loop() {
	read -r JUMP TOP < <(code spin "${1:-}" |
		sed -nE '/@/d; s/^(0x[0-9a-f]+) .*[ ,]([0-9a-f]+) <spin\+.*/\1 0x\2/p' | tail -1)
	((TOP < JUMP))
}

multiplication() {
	code stir | awk '$2 ~ /mul/ { print $1 }'
}

# sample COUNT ADDRESS [SIZE [UNIT]]
sample() {
	echo "sample|$1|${4:-samples}|-|$2|${3:-1}" | tabs
}

# columns NAME...: those columns of each row of a --tsv report.
columns() {
	awk -F'\t' -v names="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(names, want, " "); next }
		{ for (i = 1; i <= n; i++) printf "%s%s", $at[want[i]], i < n ? " " : "\n" }'
}

# marks_loop PREFIX [FLAG...]
marks_loop() {
	build "$@"
	loop "$1"
	{ sample 30 "$TOP" && sample 10 "$JUMP"; } >stream
	same "$(prof-annotate --tsv stream | columns function file line samples text)" \
		"spin loop.c 13 40 do sink += n; while (--n);"
	same "$(prof-annotate -a --tsv stream | columns address line percent)" \
		"$TOP 13 75"$'\n'"$JUMP 13 25"
	prof-annotate -a stream >report
	grep -E "25.00% +10 +$JUMP \| \^ .*$TOP <spin\+0x" report
	same "$(sed -nE 's/.* (0x[0-9a-f]+) \| [ v^] ([^ ]+).*/\1 \2/p' report)" \
		"$(code spin "$1" | cut -d' ' -f1,2)"
}

# finds_loop PREFIX [EMULATOR]: the same from a real run.
finds_loop() {
	build "$1" -pg -static
	loop "$1"
	"${@:2}" ./a.out 100000000
	prof-decode gmon.out | prof-annotate -a --tsv --only spin | columns address line calls >rows
	[[ -s rows ]]
	while read -r address line calls; do
		# A bin may reach one instruction past either end.
		((address > TOP - 8 && address < JUMP + 8 && calls == 1))
		((address < TOP || address > JUMP || line == 13))
	done <rows
}

@test "a loop is marked at its line and address on x86-64" {
	marks_loop x86_64-linux-gnu-
	finds_loop ""
}

@test "a loop is marked at its line and address on AArch64" {
	marks_loop aarch64-linux-gnu-
	finds_loop aarch64-linux-gnu- qemu-aarch64
}

@test "a loop is marked at its line and address on big-endian machines" {
	marks_loop powerpc-linux-gnu-
	marks_loop s390x-linux-gnu-
	finds_loop s390x-linux-gnu- qemu-s390x
}

@test "Arm, Thumb and the data among them are told apart" {
	marks_loop arm-linux-gnueabihf- -marm
	marks_loop arm-linux-gnueabihf- -mthumb
	contains "$(cat report)" ".word"
	same "$(grep -c '| [v^] ' report)" 1
}

@test "a function is listed whole, with each sample on its own line" {
	build
	loop
	{ sample 3 "$TOP" 1 seconds/100 && sample 1 "$(multiplication)" 1 seconds/100; } >stream
	echo "arc|5|calls|-|$TOP|1|-|-|-|-|$(code main | sed -n '2s/ .*//p')|1" | tabs >>stream
	same "$(prof-annotate stream)" "$(
		cat <<-'END'
			2 functions with 100.00% of 0.0400 seconds in 4 samples. A row's percentage is of its function.

			spin  [75.00%]
			  loop.c:9 in a.out: 0.0300 seconds in 3 samples, 5 calls

			   share  samples     |
			                    9 | __attribute__((noinline)) void spin(unsigned n)
			                   10 | {
			                   11 |         sink = 1;
			                   12 |         /* No sample belongs to this comment. */
			 100.00%        3  13 |         do sink += n; while (--n);
			                   14 |         sink = 2;
			                   15 | }

			stir  [25.00%]
			  loop.c:18 in a.out: 0.0100 seconds in 1 sample

			   share  samples     |
			                   18 | __attribute__((noinline)) void stir(unsigned n)
			                   19 | {
			                   20 |         sink = mix(n);
			                      |           + mix, inlined from mix.h: 100.00%
			 100.00%        1   4 |           | return x * x;
			                   21 | }
		END
	)"
}

@test "interleaving puts an instruction under its line, whatever is left out" {
	build
	loop
	{ sample 1 "$JUMP" && sample 1 "$(multiplication)"; } >stream
	prof-annotate --interleave --context 0 stream >report
	contains "$(grep -B1 " $JUMP |" report)" "loop.c:13:  do sink += n;"
	contains "$(grep -B1 imul report)" "mix.h:4 in mix:  return x * x;"
	same "$(grep -cE '0x[0-9a-f]+ \|' report)" 2
}

@test "a bin is shared among instructions by their bytes" {
	build aarch64-linux-gnu-
	loop aarch64-linux-gnu-
	same "$(sample 8 "$(printf %#x $((TOP + 2)))" 8 | prof-annotate -a --tsv | columns address samples)" \
		"$(printf '%#x 2\n%#x 4\n%#x 2' $((TOP)) $((TOP + 4)) $((TOP + 8)))"
}

@test "no sample is lost, and order and symbolizing change nothing" {
	build
	python3 - "$(code spin | sed -n '1s/ .*//p')" >stream <<-'END'
		import random, sys
		random.seed(5)
		for address in random.sample(range(-400, 400, 4), 100):
		    print("sample", 7, "cycles*3", "-", hex(int(sys.argv[1], 16) + address), 4, sep="\t")
	END
	local view
	for view in --all-lines -a --interleave; do
		prof-annotate --tsv "$view" stream >plain
		same "$(columns samples self <plain | awk '{ a += $1; b += $2 } END { print a, b }')" \
			"700 2100"
		same "$(sort -r stream | prof-annotate --tsv "$view")" "$(cat plain)"
		same "$(prof-symbolize <stream | prof-annotate --tsv "$view")" "$(cat plain)"
	done
}

@test "the cut-off and the filters choose functions" {
	build
	loop
	{ sample 999 "$TOP" && sample 1 "$(multiplication)"; } >stream
	shown() { prof-annotate "$@" stream | awk '/%\]$/ { print $1 }' | xargs; }
	same "$(shown)" spin
	same "$(shown -l 0.1)" "spin stir"
	same "$(shown -l 0 --top 1)" spin
	same "$(shown --only 'st*')" stir
	same "$(shown -l 0 --exclude spin)" stir
}

@test "a stack counts at its first frame, and each unit has its own list" {
	build
	loop
	tabs >stream <<-END
		sample|2|cycles*10|-|$TOP|1|-|-|-|-|$(multiplication)|1
		sample|3|cycles*10|-|$TOP|1|-|-|-|-|-|label|rank1
		sample|4|faults|-|$(multiplication)|1
	END
	same "$(prof-annotate --tsv stream | columns unit function inlined line self percent)" \
		$'cycles spin - 13 50 100\nfaults stir mix 4 4 100'
	same "$(prof-annotate --tsv --unit faults stream | columns unit)" faults
}

@test "the lines in a stream serve when the binary is gone or stripped" {
	build
	sample 1 "$(multiplication)" | prof-symbolize -i >stream
	strip -g a.out
	prof-annotate stream >stripped
	rm a.out
	mkdir elsewhere
	(cd elsewhere && prof-annotate ../stream) >gone
	grep -E '100.00% +1 +4 \| +\| +return x \* x;' stripped
	same "$(cat gone)" "$(cat stripped)"
	contains "$(prof-annotate -a stream)" "no instructions: no binary"
}

@test "another build is refused, and so is a bare stream with no program" {
	build
	loop
	sample 1 "$TOP" | prof-symbolize >stream
	build "" -O0
	fails 1 "not the binary that was profiled" prof-annotate stream
	contains "$(prof-annotate --force stream)" "spin  [100.00%]"
	rm a.out
	sample 1 "$TOP" >bare
	fails 1 "name the profiled program with -b" prof-annotate bare
}

@test "missing source falls back to instructions, and can be searched for" {
	build
	loop
	sample 1 "$TOP" >stream
	mkdir moved
	mv loop.c moved
	run -0 --separate-stderr prof-annotate stream
	contains "$output" "no source: $PWD/loop.c was not found"
	grep -E "100.00% +1 +$TOP \|" <<<"$output"
	# shellcheck disable=SC2154
	contains "$stderr" "no source for 1 file"
	contains "$(prof-annotate -I absent:moved stream)" "do sink += n"
	contains "$(prof-annotate --substitute "$PWD=moved" stream)" "do sink += n"
	mkfifo loop.c
	contains "$(prof-annotate stream)" "loop.c: not a regular file"
}

@test "code without -g is shown as instructions, and newer source gets a warning" {
	build
	loop
	sample 1 "$TOP" >stream
	touch -d tomorrow loop.c
	contains "$(prof-annotate stream 2>&1)" "loop.c changed after the program was built"
	strip -g a.out
	contains "$(prof-annotate stream)" "compiled without -g"
	prof-annotate stream | grep -E "100.00% +1 +$TOP \|"
}

@test "source in any encoding and line ending has the same lines" {
	echo 'sample|1|samples|gone|-|-|f|f.c|3' | tabs >stream
	printf '/* one */\n\ncaf\303\251();\nfour\n' >clean
	cp clean f.c
	prof-annotate stream >expected
	grep -E '100.00% +1 +3 \| caf.*\(\);' expected
	local filter
	for filter in 'sed s/$/\r/' 'tr \n \r' 'sed 1s/^/\xef\xbb\xbf/' 'head -c -1' \
		'iconv -f UTF-8 -t UTF-16' 'iconv -f UTF-8 -t LATIN1'; do
		$filter <clean >f.c
		same "$(prof-annotate stream)" "$(cat expected)"
	done
}

@test "control bytes in source stay text, and colour comes only when asked for" {
	echo 'sample|1|samples|gone|-|-|f|f.c|1' | tabs >stream
	printf 'a\033[2J\0b\233c\302\233\n' >f.c
	contains "$(prof-annotate stream)" 'a\x1b[2J\x00b\x9bc\x9b'
	prof-annotate stream >report
	run ! grep $'\033' report
	contains "$(prof-annotate --color=always stream)" $'\033[1;31m 100.00%'
	same "$(prof-annotate --color=always stream | sed 's/\x1b\[[0-9;]*m//g')" "$(prof-annotate stream)"
}

@test "inlined C++ names are shortened for people alone" {
	local name='bool ns::less<int, vec<char> >::operator()<int>(int, char) const [clone .isra.0]'
	echo "sample|1|samples|gone|-|inline|$name|f.h|1|gone|-|-|f|f.c|1" | tabs >stream
	contains "$(prof-annotate stream)" "+ ns::less::operator(), inlined from f.h"
	same "$(prof-annotate --tsv stream | columns inlined)" "$name"
}

@test "a chain of 100,000 inlined calls is listed" {
	awk 'BEGIN { printf "sample\t1\tsamples"
		for (i = 0; i < 100000; i++) printf "\tgone\t-\tinline\tg\tf.c\t1"
		print "\tgone\t-\t-\tf\tf.c\t1" }' >stream
	same "$(prof-annotate stream | grep -c 'g, inlined')" 100000
}

@test "in a browser the index shows own names, text stays text, and every link has a target" {
	local lexer
	lexer="ns::lexer<$(printf 'std::vector<long>, %.0s' {1..20})char>"
	echo '<script>alert(1)</script>' >'<b>.c'
	tabs <<-END | prof-annotate --html >names.html
		sample|5|samples|/lib/libjson.so.1|-|-|$lexer::get_token(int)|-|-|/bin/app|-|-|main
		sample|3|samples|/lib/libjson.so.1|-|-|$lexer::scan_string(int)
		sample|1|samples|[kernel]|-|-|</td><img src=x>|<b>.c|1
	END
	build
	loop
	sample 1 "$JUMP" | prof-annotate --html --interleave --context 0 >some.html
	{ sample 3 "$TOP" && sample 1 "$JUMP"; } | prof-annotate --html -a >whole.html
	python3 -S "$FIXTURES/annotate/drive.py"
}

@test "the index numbers the functions whose shortened names are equal" {
	printf 'sample|1|samples|-|-|-|std::_Function_handler<void (), some::long_name::{lambda()#%d}>::_M_invoke(int)\n' 1 2 |
		tabs | prof-annotate --html | sed -n '/^<a href/s/<[^>]*>//gp' >index
	same "$(grep -o ' #.$' index)" $' #1\n #2'
}

@test "among instructions, a source line has its total" {
	build
	loop
	{ sample 2 "$TOP" && sample 1 "$JUMP" && sample 1 "$(code spin | sed -n '$s/ .*//p')"; } >stream
	prof-annotate --interleave stream | grep -E '^\( 75.00%\) +\| loop.c:13:'
}

@test "--columns fits every line and keeps the own name, and --full-names keeps all" {
	local name width
	name="ns::lexer<$(printf 'std::vector<long>, %.0s' {1..20})char>::get_token(int)"
	printf 'x = 1; /* %s */\n' "$name" >f.c
	echo "sample|1|samples|gone|-|inline|$name|f.c|1|gone|-|-|$name|f.c|1" | tabs >stream
	for width in 50 80 120; do
		prof-annotate --columns "$width" stream >report
		same "$(awk -v width="$width" 'length > width' report)" ""
		same "$(grep -c get_token report)" 2
	done
	contains "$(prof-annotate --full-names stream)" "$name  [100.00%]"
	contains "$(prof-annotate --full-names stream)" "+ $name, inlined"
}

@test "patterns choose by file, module and label, and one that matches nothing is reported" {
	build
	loop
	tabs >stream <<-END
		sample|2|samples|-|$TOP|1|-|-|-|thread|-|label|1
		sample|3|samples|-|$(code main | sed -n '1s/ .*//p')|1|-|-|-|thread|-|label|2
	END
	same "$(prof-annotate --tsv --only label:thread=2 stream | columns function)" main
	same "$(prof-annotate --tsv --only 'file=loop.?' --exclude main stream | columns function)" spin
	same "$(prof-annotate --tsv --only module=a.out stream | columns function)" $'main\nspin'
	contains "$(prof-annotate --exclude absent stream 2>&1)" "--exclude 'absent' matches nothing"
}

@test "the names of CPU time add up on a line" {
	printf 'sample|%s|%s|gone|-|-|f|f.c|%s\n' 75 seconds/100 1 250000000 nanoseconds@5 2 | tabs >stream
	same "$(prof-annotate --tsv stream | columns line percent samples)" $'1 75 75\n2 25 5'
}

@test "bytes are scaled, and are not called samples" {
	echo 'sample|1572864|bytes|gone|-|-|f|f.c|1' | tabs | prof-annotate >report
	grep 'f.c:1 in gone: 1.5 MiB$' report
	run ! grep samples report
}

@test "--tsv gives no number of samples where only some records have one" {
	printf 'sample|%s|%s|gone|-|-|f|f.c|1\n' 477 bytes@28 3 bytes | tabs >in
	same "$(prof-annotate --tsv in | cut -f2,3 | tail -1)" $'480\t-'
}

@test "a sample file and a binary may be operands" {
	build "" -O0 -pg
	./a.out 5
	mv a.out prog
	same "$(prof-annotate --counts gmon.out prog)" "$(prof-decode gmon.out | prof-annotate --counts -b prog)"
	contains "$(prof-annotate --counts gmon.out prog)" "7 executions"
}

@test "--names takes a list as people save it, and reports a name that is not there" {
	build "" -O0 -pg
	./a.out 5
	printf '\xef\xbb\xbf  spin \r\n\r\nnosuch' >list
	prof-annotate --counts --names list a.out gmon.out >got 2>warnings
	same "$(cat got)" "$(prof-annotate --counts --only spin a.out gmon.out)"
	contains "$(cat got)" spin
	same "$(cat warnings)" "prof-annotate: --names: there is no function 'nosuch'"
	fails 2 '--names goes with' prof-annotate --names list a.out gmon.out
}

@test "a long function that has no source shows only the instructions near its samples" {
	printf '%s\n' 'int main(void) { __asm__(".rept 300\nnop\n.endr"); }' | gcc -x c -
	sample 5 "$(code main | awk '$2 == "nop" && ++n == 150 { print $1 }')" >in
	same "$(prof-annotate a.out in | grep -c nop)" 7
	same "$(prof-annotate -a a.out in | grep -c nop)" 300
}

@test "--counts lists calls as gprof -C does" {
	build "" -O0 -pg
	./a.out 5
	gprof -b -C a.out gmon.out >expected
	grep -E 'loop.c:19: \(stir:0x[0-9a-f]+\) 7 executions' expected
	same "$(prof-decode gmon.out | prof-annotate --counts)" "$(cat expected)"
	same "$(prof-decode gmon.out | prof-annotate --counts --only stir)" "$(grep stir expected)"
	same "$(prof-decode gmon.out | prof-annotate --counts --exclude loop.c)" ""
}

@test "--listing of calls is gprof's, but does not say that main never ran" {
	build "" -O0 -pg
	./a.out 5
	same "$(prof-decode gmon.out | prof-annotate --listing | sed '/^Execution Summary/q')" \
		"$(gprof -b -A a.out gmon.out | sed '30s/##### ->/        /; /^Execution Summary/q')"
}

@test "--listing has gcov's counts, and marks the blocks that never ran" {
	build "" -O0 --coverage
	./a.out 5
	gcov -t a-loop.gcda | sed -n '/Source:loop.c/,/Source:mix.h/p' |
		awk -F: '{ gsub(/ /, "") } $1 != "-" { print $2, $1 }' >expected
	build "" -O0 -fsanitize-coverage=trace-pc -L"$BUILD/lib" -Wl,-u,__sanitizer_cov_trace_pc -lprof-bb
	./a.out 5
	prof-decode gmon.cnt >stream
	prof-annotate --listing --all-lines --only loop.c stream >listing
	awk '$2 == "->" { sub(/.*,/, "", $1); print NR - 1, $1 }' listing >got
	statements() { grep -E '^(11|14|25|30|31|32|33|34|35) ' "$1"; }
	contains "$(statements expected)" "34 #####"
	same "$(statements got)" "$(statements expected)"
	contains "$(cat listing)" "$(printf '%9d   Lines executed' "$(grep -vc '#' got)")"
	same "$(prof-annotate --tsv --only main stream | columns line runs | grep -E '^3[24] ')" \
		$'32 7\n34 0'
}

@test "--all-lines has gcov's count for a break, a continue and a one-line if" {
	cp "$FIXTURES/annotate/branches.c" .
	gcc --coverage branches.c && ./a.out
	gcov -t a-branches.gcda | awk -F: '/; \/\* ran/ { print $2 + 0, $1 + 0 }' >expected
	grep -x '22 600' expected
	gcc -g -fsanitize-coverage=trace-pc branches.c -L"$BUILD/lib" -lprof-bb && ./a.out
	same "$(prof-annotate --listing --all-lines gmon.cnt a.out |
		awk '/; \/\* ran/ { print NR - 1, $1 + 0 }')" "$(cat expected)"
}

@test "at -O2, --listing marks the code that never ran, and no line that did" {
	cp "$FIXTURES/annotate/branches.c" .
	gcc -O2 -g -pg branches.c && ./a.out
	prof-annotate --listing gmon.out a.out >calls
	gcc -O2 -g -fsanitize-coverage=trace-pc branches.c -L"$BUILD/lib" -lprof-bb && ./a.out
	prof-annotate --listing --all-lines gmon.cnt a.out >blocks
	local listing
	for listing in calls blocks; do
		sed -n '/ dead \*/,/}/p' "$listing" | grep '#####'
		same "$(sed '/ dead \*/,/}/d; /skipped/d' "$listing" | awk '/#####/')" ""
	done
	grep '#####.*skipped' blocks
}

@test "at -O2, a call that never ran gets no count from its hoisted argument" {
	cat >hoist.c <<-'EOF'
		#include <stdio.h>
		volatile int sink;
		int main(int argc, char **argv) {
			for (int i = 0; i < 1000; i++) {
				sink++;
				if (argc > 3)
					puts("never");
			}
		}
	EOF
	gcc -O2 -g -fsanitize-coverage=trace-pc hoist.c -L"$BUILD/lib" -lprof-bb && ./a.out
	prof-annotate --listing --all-lines gmon.cnt a.out >listing
	grep -E '1000 ->.*sink\+\+' listing
	grep -E '^[ #>-]*\s*puts' listing
}

@test "a function that was built without -pg is not said never to have run" {
	cat >mixed.c <<-'EOF'
		__attribute__((no_instrument_function)) void uncounted(void) {}
		void counted(void) {}
		void never(void) {}
		int main(void) { uncounted(); counted(); }
	EOF
	gcc -g -pg mixed.c && ./a.out
	same "$(prof-annotate --listing a.out gmon.out | grep '#####' | xargs)" "##### -> void never(void) {}"
	same "$(prof-annotate --counts --min-count 0 a.out gmon.out | sed 's/.*(//; s/:.*)//')" \
		$'counted 1 executions\nnever 0 executions'
}

@test "--sort orders the functions by calls or by name" {
	tabs >stream <<-'EOF'
		sample|9|samples|-|-|-|mid
		sample|5|samples|-|-|-|zed
		sample|1|samples|-|-|-|abe
		arc|7|calls|-|-|-|zed|-|-|-|-|-|mid
	EOF
	same "$(prof-annotate --tsv stream | columns function | xargs)" "mid zed abe"
	same "$(prof-annotate --tsv --sort calls stream | columns function | xargs)" "zed mid abe"
	same "$(prof-annotate --tsv --sort name stream | columns function | xargs)" "abe mid zed"
}

@test "-S names addresses from a list, and that is why there is no source" {
	printf '%s\n' '00001000 T first' '00001100 T second' '00001200 T last' >symbols
	sample 1 0x1104 | prof-annotate -S symbols >report
	grep '^second ' report
	grep 'no source: there is only a list of symbols' report
}

@test "--no-static counts a static function as the global one before it" {
	printf '%s\n' '00001000 T first' '00001100 t second' '00001200 T last' >symbols
	sample 1 0x1104 | prof-annotate -S symbols --no-static | grep '^first '
}

@test "misuse is refused" {
	fails 2 "choose one of" prof-annotate --tsv --html
	fails 2 "layout of their own" prof-annotate --listing -a
	fails 2 "OLD=NEW" prof-annotate --substitute old
}

@test "idle and user ticks count in the total, but are no functions" {
	tabs >stream <<-'EOF'
		sample|5|samples|[idle]|-|-|[idle]
		sample|3|samples|[user]|-|-|[user]
		sample|2|samples|vfs|-|-|work
	EOF
	prof-annotate stream >report
	contains "$(cat report)" "1 function with 20.00% of 10 samples"
	run ! grep -E 'idle|user' report
}

@test "a source file that ends before its code does is warned of" {
	build
	loop
	{ sample 1 "$TOP" && tabs <<<"arc|2|calls|-|$TOP|1|-|-|-|-|$(multiplication)|1"; } >stream
	same "$(prof-annotate stream 2>&1 >/dev/null)" ""
	head -3 "$FIXTURES/annotate/loop.c" >loop.c
	touch -r a.out loop.c
	contains "$(prof-annotate stream 2>&1 >/dev/null)" "loop.c ends at line 3 but has code at line"
	contains "$(prof-annotate --listing stream 2>&1 >/dev/null)" "loop.c ends at line 3 but"
}

@test "--only shows a function that has calls but no samples" {
	build
	loop
	{ sample 1 "$(multiplication)" && tabs <<<"arc|7|calls|-|$TOP|1|-|-|-|-|$(multiplication)|1"; } >stream
	prof-annotate --only spin stream >report
	contains "$(cat report)" "0 samples, 7 calls"
	contains "$(cat report)" "do sink += n;"
	prof-annotate -l 0 stream >report
	run ! grep '^spin' report
}

@test "frames with no address are not blamed on the symbols" {
	build
	contains "$(tabs <<<'sample|1|samples|-|-|-|spin' | prof-annotate)" "no source: the records have no addresses"
}
