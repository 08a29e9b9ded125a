#!/usr/bin/env bats
# Lines and inlined calls, held against llvm-symbolizer.
load common
load placed

# The address of every instruction of the functions in .text.
instructions() {
	objdump -d -j .text --no-show-raw-insn "$1" |
		awk '/^ +[0-9a-f]+:\t/ && !/nop|xchg +%ax,%ax|int3/ { print "0x" substr($1, 1, length($1) - 1) }'
}

# agrees BINARY [TWIN]: at each address that has a line, the same chain of files, lines and
# inlined names. llvm-symbolizer misreads gcc's split DWARF, so it is given the same code unsplit.
agrees() {
	instructions "$1" >addresses
	llvm-symbolizer --obj="${2:-$1}" --output-style=GNU --addresses --no-demangle <addresses | awk '
		function flush() { if (chain != "" && chain !~ /^ [^ ]*:0( |$)/) print address chain; chain = "" }
		/^0x/ { flush(); address = $1; name = ""; next }
		{ inlined = name; name = $0; getline; sub(/ \(discriminator.*/, ""); sub(/.*\//, "")
		  chain = chain (inlined == "" ? "" : " " inlined) " " $0 }
		END { flush() }' >theirs
	awk '{ print "sample\t1\tsamples\t-\t" $1 "\t1" }' addresses | prof-symbolize -i --no-demangle "$1" | awk -F'\t' '
		!/^#/ && $9 != "-" {
			chain = ""
			for (i = 4; i < NF; i += 6) {
				sub(/.*\//, "", $(i + 4))
				chain = chain " " $(i + 4) ":" ($(i + 5) == "-" ? 0 : $(i + 5)) ($(i + 2) == "inline" ? " " $(i + 3) : "")
			}
			print $5 chain
		}' >ours
	(($(wc -l <theirs) > 50))
	diff theirs ours | head -n 20
}

@test "a real optimised C program" {
	cc -O2 -g "$FIXTURES/demo/demo.c" -lm
	agrees a.out
	grep -q 'stb_image.h:[0-9]* stbi__.* stb_image.h' ours
}

@test "an optimised C++ program" {
	echo '#include <map>
	      #include <string>
	      int main(int n, char **v) { std::map<std::string, int> m; auto add = [&](int i) { m[v[i]] += i; };
	                                  for (int i = 0; i < n; i++) add(i); return m.size(); }' >a.cc
	clang++ -O2 -g a.cc
	agrees a.out
}

@test "DWARF 2 to 5, compressed, split and link-time optimised" {
	local build
	for build in 'gcc -gdwarf-'{2,3,4,5} 'gcc -g -gz' 'gcc -g -flto' 'gcc -gsplit-dwarf -gdwarf-'{4,5} 'clang -g' 'clang -g -gsplit-dwarf'; do
		echo "$build"
		$build -O2 -c "$FIXTURES"/known/*.c
		$build -O2 checksum.o main.o
		${build/split-dwarf/} -O2 -o twin "$FIXTURES"/known/*.c
		agrees a.out twin
		grep -q scramble ours
	done
}

@test "-l gives the innermost line under the real function, relative to the build directory" {
	mkdir src
	printf 'static inline __attribute__((always_inline)) void inner(void)\n{\n__asm__("mark: nop");\n}\nint main(void)\n{\ninner();\n}\n' >src/a.c
	cc -g src/a.c
	sample "$(address_of a.out mark)" >in
	same "$(prof-symbolize -l <in | cut -s -f6- | records)" '1|main|src/a.c|3'
	same "$(prof-symbolize -i <in | cut -s -f6-9,12- | records)" 'inline|inner|src/a.c|3|1|main|src/a.c|7'
	contains "$(prof-symbolize -l <in)" "source=$(pwd -P)"
}

@test "a bin is shared among its lines" {
	printf 'int main(void)\n{\n__asm__("mark: nop");\n__asm__("nop; nop; nop");\n}\n' >a.c
	cc -g a.c
	same "$(sample "$(address_of a.out mark)" 4 2 | prof-symbolize -l | cut -s -f2,6,9 | records)" $'0.5|1|3\n1.5|3|4'
}

@test "missing debug information is explained, and a FIFO in its place does not block" {
	cc -O2 "$FIXTURES"/known/*.c
	sample "$(address_of a.out checksum)" >in
	contains "$(prof-symbolize -l <in 2>&1)" 'has no line information'
	cc -O2 -g -gsplit-dwarf -c "$FIXTURES"/known/*.c && cc main.o checksum.o
	rm checksum.dwo && mkfifo checksum.dwo
	contains "$(sample "$(address_of a.out checksum)" | timeout 20 prof-symbolize -i 2>&1)" 'checksum.dwo was not found'
}

@test "lines split a real profile's records but move no time or call to another function" {
	cc -O2 -g -pg "$FIXTURES/demo/demo.c" -lm
	./a.out >/dev/null
	prof-decode gmon.out >decoded
	for option in '' -l; do
		prof-symbolize $option <decoded |
			awk -F'\t' '!/^#/ { sum[$1 " " $7 " " $11 " " $12 " " $13 " " $19] += $2 } END { for (key in sum) printf "%s %.3f\n", key, sum[key] }' |
			sort >"sums$option"
	done
	(($(grep -c ^arc sums) > 100))
	diff sums sums-l
}

@test "many units, read in parallel, keep their own lines and names" {
	for n in $(seq 12); do
		{
			echo "static inline int step$n(volatile int *p) { return *p * $n; }"
			echo "int f$n(volatile int *p) {"
			seq 400 | sed "s/.*/*p = step$n(p) + &;/"
			echo "return 0; }"
		} >"f$n.c"
	done
	echo 'int main(void) { return 0; }' >main.c
	cc -O1 -g ./*.c
	agrees a.out
	grep -q 'f12.c:1 step12 f12.c:402' ours
}

@test "a header has one name from every directory, but for one reached through a link" {
	mkdir -p x y elsewhere/z
	ln -s elsewhere/z z
	echo 'static int shared(int n) { return n + 1; }' | tee h.h >elsewhere/h.h
	for name in x y z; do
		printf '#include "../h.h"\nint %s(int n) { return shared(n); }\n' $name >$name/f.c
	done
	echo 'int main(void) { return 0; }' >main.c
	cc -g main.c {x,y,z}/f.c
	same "$(sample_symbols a.out '^shared$' | prof-symbolize -l | cut -s -f8 | sort | xargs)" 'h.h h.h z/../h.h'
}

@test "compressed DWARF gives the same lines, and damage to it is named" {
	cc -O2 -g -o plain "$FIXTURES"/known/*.c
	sample_symbols plain '^main$' >in
	prof-symbolize -i plain <in | cut -s -f7- >wanted
	grep -q main.c wanted
	for method in zlib-gnu zstd zlib; do
		objcopy --compress-debug-sections=$method plain packed || continue
		prof-symbolize -i packed <in | cut -s -f7- | diff wanted -
	done
	offset=$(objdump -h packed | awk '$2 == ".debug_info" { print $6 }')
	printf 'damaged' | dd of=packed bs=1 seek=$((0x$offset + 40)) conv=notrunc status=none
	contains "$(prof-symbolize -l packed <in 2>&1 >/dev/null)" 'its compressed DWARF cannot be unpacked'
}

@test "a debug file in place of its program is said to leave callers unchecked" {
	cc -O2 -g -pg "$FIXTURES"/known/*.c
	./a.out 10 >/dev/null
	objcopy --only-keep-debug a.out a.debug
	contains "$(prof-decode gmon.out | prof-symbolize a.debug 2>&1 >/dev/null)" 'a.debug holds no code'
	same "$(prof-decode gmon.out | prof-symbolize a.out 2>&1 >/dev/null)" ''
}

@test "code that the linker dropped lends no lines and no inlined calls, even to firmware at 0" {
	{
		echo 'volatile long total; static inline void step(int n) { total += n; total ^= 5; }'
		echo '__attribute__((noinline)) void hot(void) { for (long i = 0; i < 1000; i++) total += i; }'
		echo 'int main(void) { hot(); } void dropped(void) {'
		seq -f 'step(%g);' 600
		echo '}'
	} >app.c
	local build offset
	for build in 'cc -fuse-ld='{bfd,gold,lld} 'cc -gdwarf-4' 'cc -nostdlib -static -Wl,-e,main,-Ttext=0,--build-id=none'; do
		$build -O1 -g -ffunction-sections -Wl,--gc-sections app.c -o app
		for offset in {0..24}; do sample "$(address_of app hot "$offset")"; done >in
		same "$build $(prof-symbolize -i app <in | cut -s -f7,9 | sort -u | records)" "$build hot|2"
	done
}
