#!/usr/bin/env bats
# prof-encode -t order, and the recipes that give its order to the linkers.
load common
load placed

# 60 functions of 1 KB, f0 to f59. main calls f7, which calls f31, which calls f50 most often.
scattered() {
	local i
	{
		echo 'volatile int sink; void f31(void), f50(void), f13(void);'
		for i in {0..59}; do
			echo "__attribute__((noinline)) void f$i(void) { __asm__(\"jmp 1f; .space 1000; 1:\");"
			case $i in
			7) echo 'for (int i = 0; i < 10; i++) f31();' ;;
			31) echo 'for (int i = 0; i < 10; i++) f50();' ;;
			esac
			echo "sink += $i; }"
		done
		echo 'int main(void) { f13(); f7(); f50(); return 0; }'
	} >prog.c
	[[ $(uname -m) == x86_64 ]] || sed -i 's/jmp 1f/b 1f/' prog.c
	gcc -O2 -pg -fno-toplevel-reorder prog.c
	env -u GMON_OUT_PREFIX ./a.out
	prof-decode gmon.out | grep -v '^sample' >raw.prof
	{
		sample "$(address_of a.out f7 8)" 1 20
		sample "$(address_of a.out f31 8)" 1 30
		sample "$(address_of a.out f50 8)" 1 90
	} >>raw.prof
}

# stack COUNT SYMBOL...: a sample in a.out, innermost first.
stack() {
	local name
	printf 'sample\t%s\tsamples' "$1"
	for name in "${@:2}"; do
		printf '\t-\t%s\t1\t-\t-\t-' "$(address_of a.out "$name" 8)"
	done
	echo
}

# The functions f7, f31 and f50 of a program, with any that lie between them, by address.
hot_span() {
	nm -n "$1" | awk '$2 == "T" { print $3 }' | xargs | grep -oE 'f(7|31|50) .*f(7|31|50)\b'
}

@test "a hot chain of arcs comes first, each caller before its callee" {
	scattered
	prof-encode -t order a.out raw.prof >order.txt
	contains "$(xargs <order.txt)" "f7 f31 f50"
	same "$(tail -1 order.txt)" f13
	same "$(prof-symbolize a.out <raw.prof | sort -r | prof-encode -t order)" "$(cat order.txt)"
}

@test "stacks give the order too, and a callee joins its heaviest caller" {
	scattered
	{ stack 50 f3 f40 && stack 10 f3 f20 && stack 30 f40 && stack 35 f20 && stack 1 f9; } >stacks.prof
	same "$(prof-encode -t order a.out stacks.prof | xargs)" "f40 f3 f20 f9"
}

@test "names are the linker's, with their aliases and without cold parts or stubs" {
	g++ -O1 -pg -x c++ - <<-'END'
		#include <cstdio>
		namespace n { struct A { A(); }; __attribute__((noinline)) A::A() { puts(""); } }
		__attribute__((noinline)) static int twice(int x) { return 2 * getchar() + x; }
		int main(int argc, char **) { n::A a; twice(argc); return 0; }
	END
	env -u GMON_OUT_PREFIX ./a.out </dev/null
	prof-calls a.out >calls.prof
	prof-encode -t order a.out gmon.out calls.prof >order.txt
	same "$(grep -E 'main|twice|1A|puts' order.txt | sort | xargs)" "_ZL5twicei _ZN1n1AC1Ev _ZN1n1AC2Ev main"
}

@test "a hotter driver or library is not taken for the program" {
	scattered
	stack 1 f3 | prof-symbolize a.out >named.prof
	printf 'sample\t9\tsamples\t%s\t0x10\t1\thot\n' /lib/ext4.ko /lib/libc.so.6 z.dll z.dylib >others.prof
	same "$(prof-encode -t order named.prof others.prof)" f3
}

@test "an order needs addresses, and the binary that they are in" {
	scattered
	fails 1 "needs symbolized addresses" prof-encode -t order <<<'main;f 3'
	prof-symbolize a.out <raw.prof >named.prof
	gcc -O1 -pg prog.c
	fails 1 "not the binary that was profiled" prof-encode -t order named.prof
}

@test "the manual's recipes make lld, gold and GNU ld follow the order" {
	local linker
	scattered
	prof-encode -t order -o order.txt a.out raw.prof
	cp prog.c main.c
	touch checksum.c
	for linker in lld gold bfd; do
		command -v "ld.$linker" || skip "ld.$linker is not installed"
		# The commands as a reader sees them, since mdoc changes lone punctuation and quotes.
		mandoc -T ascii -O width=300 "$ROOT/man/prof-encode.1" | grep -e "-fuse-ld=$linker" -e "> order\\.$linker" >recipe
		rm -f fast
		bash -e recipe
		./fast
		same "$(hot_span fast)" "f7 f31 f50"
	done
	contains "$(hot_span a.out)" "f7 f8 "
}
