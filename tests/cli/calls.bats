#!/usr/bin/env bats
# prof-calls, and what prof-symbolize learns from instructions: stubs, padding and true callers.
load common

SOURCE=$FIXTURES/calls/imports.c
TARGETS=(x86_64-linux-gnu i686-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf riscv64-linux-gnu
	powerpc-linux-gnu powerpc64-linux-gnu s390x-linux-gnu m68k-linux-gnu)
CALLS='choose>rand@plt choose>report main>(*) main>choose report>printf@plt'

# The distinct calls that the functions of imports.c make.
calls_of() {
	prof-calls "$1" |
		awk -F'\t' '$13 ~ /^(main|choose|report)$/ && $7 !~ /get_pc/ { print $13 ">" $7 }' |
		sort -u | paste -sd ' '
}

# agrees OBJDUMP BINARY LEAST: on every call site, of which there are at least so many.
agrees() {
	local verdict
	verdict=$(python3 -S "$FIXTURES/calls/objdump.py" "$1" "$2")
	same "$2: $verdict" "$2: $(tail -n 1 <<<"$verdict")"
	((${verdict% agree} >= $3))
}

# stubs_agree OBJDUMP BINARY: on the address and name of every stub.
stubs_agree() {
	"$1" -d "$2" | sed -n 's/^0*\([0-9a-f]*\) <\([^*]*@plt\)>:$/0x\1 \2/p' >stubs
	contains "$(cat stubs)" rand@plt
	same "$(awk '{ print "sample|1|x|-|" $1 "|1" }' stubs | tabs | prof-symbolize "$2" |
		awk -F'\t' '!/^#/ { print $5, $7 }')" "$(cat stubs)"
}

# agrees_on_libc TARGET
agrees_on_libc() {
	"$1-gcc" -O2 -static -o "$1" "$SOURCE"
	agrees "$1-objdump" "$1" 3000
}

# imports_are_named TARGET: in a program that is left in the file of that name.
imports_are_named() {
	"$1-gcc" -O2 -pg -o "$1" "$SOURCE"
	same "$1 $(calls_of "$1")" "$1 $CALLS"
	prof-calls --functions "./$1" >calls.prof
	same "$(prof-symbolize "./$1" <calls.prof)" "$(cat calls.prof)"
}

build_sites() {
	x86_64-linux-gnu-gcc -nostdlib -static -o sites "$FIXTURES/calls/sites.s"
}

address_of() {
	x86_64-linux-gnu-nm sites | awk -v name="$1" '$3 == name { print "0x" $1 }'
}

# The frames above leaf in an arc from that site, which is rounded as glibc rounds it.
callers_at() {
	echo "arc|1|calls|-|$(address_of leaf)|1|-|-|-|-|$(address_of "site_$1")|16" | tabs |
		prof-symbolize sites | awk -F'\t' '!/^#/ { print $13 ($12 == "tail" ? " " $19 : "") }'
}

@test "every machine: calls agree with objdump on the C library" {
	for target in "${TARGETS[@]}"; do
		agrees_on_libc "$target"
	done
}

@test "every machine: imports have names, mcount is left out, and symbolizing changes nothing" {
	for target in "${TARGETS[@]}"; do
		imports_are_named "$target"
		[[ $target == powerpc* ]] || stubs_agree "$target-objdump" "$target"
	done
}

@test "calls through the GOT have the names of their stubs" {
	for target in x86_64 i686 aarch64 riscv64 s390x; do
		"$target-linux-gnu-gcc" -O2 -pg -fno-plt -Wl,-z,now -o "$target" "$SOURCE"
		same "$target $(calls_of "$target")" "$target $CALLS"
	done
}

@test "stubs are named in every layout" {
	x86_64-linux-gnu-gcc -O2 -fcf-protection -Wl,-z,ibtplt -o ibt "$SOURCE"
	stubs_agree x86_64-linux-gnu-objdump ibt
	i686-linux-gnu-gcc -O2 -fno-pie -no-pie -o absolute "$SOURCE"
	stubs_agree i686-linux-gnu-objdump absolute
	clang -O2 -fuse-ld=lld -o lld "$SOURCE"
	stubs_agree objdump lld
	x86_64-linux-gnu-gcc -O2 -static -o static "$SOURCE"
	contains "$(prof-calls static | cut -f 7 | sort -u)" strlen@plt
}

@test "MIPS: calls agree with objdump, and imports have names with and without a PLT" {
	command -v mips-linux-gnu-gcc || skip "no compiler for MIPS"
	agrees_on_libc mips-linux-gnu
	imports_are_named mips-linux-gnu
	mips-linux-gnu-gcc -O2 -fno-pic -no-pie -mplt -mno-shared -o plt "$SOURCE"
	same "$(calls_of plt)" "$CALLS"
}

@test "Arm mode, and Thumb without its mapping symbols" {
	arm-linux-gnueabihf-gcc -O2 -marm -o arm "$SOURCE"
	same "$(calls_of arm)" "$CALLS"
	arm-linux-gnueabihf-gcc -O2 -static -o mapped "$SOURCE"
	arm-linux-gnueabihf-objcopy --wildcard --strip-symbol='$[atd]' mapped bare
	same "$(comm -13 <(prof-calls mapped | cut -sf 5,11 | sort) <(prof-calls bare | cut -sf 5,11 | sort))" ""
}

@test "little-endian PowerPC, whose functions have two entries" {
	cat >le.c <<-'EOF'
		int rand(void), sink;
		__attribute__((noinline)) static int choose(void) { return sink += rand(); }
		int main(void) { return choose() + 1; }
	EOF
	clang --target=powerpc64le-linux-gnu -O2 -fPIC -shared -nostdlib -fuse-ld=lld -o le le.c
	same "$(calls_of le)" 'choose>rand@plt main>choose'
	llvm-objcopy --strip-symbol=__plt_rand le
	same "$(calls_of le)" 'choose>rand@plt main>choose'
}

@test "PE: imports by thunk and by pointer" {
	x86_64-w64-mingw32-gcc -O2 -pg -o prog.exe "$SOURCE"
	contains "$(calls_of prog.exe)" 'choose>rand choose>report main>(*)'
	prof-calls prog.exe | awk -F'\t' '{ print $13 ">" $7 }' >calls
	grep -q '>CloseHandle$' calls
	run -1 grep -e '>__fentry__' -e '^rand>' calls
}

@test "--functions lets prof-sum list a function that is in no arc" {
	cc -O2 -o a.out "$SOURCE"
	run -1 grep alone <(prof-calls)
	same "$(prof-calls --functions | awk -F'\t' '$7 ~ /^(alone|main)$/ { print $1, $2, $3, $7 }')" \
		'block 0 runs alone'
	same "$(prof-calls --functions | prof-sum --zeros --tsv | cell alone samples)" 0
}

@test "the output is the same on one processor" {
	cc -O2 -static -o a.out "$SOURCE"
	cmp <(prof-calls) <(taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" prof-calls)
}

@test "what cannot be decoded is refused" {
	cc -O2 -g -o a.out "$SOURCE"
	cp a.out sparc
	printf '\53\0' | dd of=sparc bs=1 seek=18 conv=notrunc status=none
	fails 1 'sparc: cannot find calls in SPARC code' prof-calls sparc
	cc -c -o object.o "$SOURCE"
	fails 1 'link it first' prof-calls object.o
	objcopy --only-keep-debug a.out a.debug
	fails 1 'no machine code' prof-calls a.debug
	fails 1 'No such file' prof-calls absent
}

@test "a rounded call site is settled by its instruction" {
	build_sites
	same "$(callers_at before)" early
	same "$(callers_at before_pointer)" early_pointer
	same "$(callers_at noreturn)" last_call
	same "$(callers_at direct)" direct
}

@test "a site with no call in it, as gprof -s writes them, stays in its function" {
	build_sites
	same "$(callers_at entry)" far_call
}

@test "a tail caller is found through chains, loops and cold parts" {
	build_sites
	same "$(callers_at tail)" 'jumper tail'
	same "$(callers_at chained)" 'jumper chained'
	same "$(callers_at looped)" 'loop_b looped'
	same "$(callers_at cold)" 'split cold'
	same "$(callers_at disguised)" 'jumper disguised'
}

@test "where the last jump is in doubt, the function that was called is the tail caller" {
	build_sites
	same "$(callers_at forked)" 'fork forked'
	same "$(callers_at onward)" 'dispatch onward'
}

@test "no tail caller is added where the function that was called is in doubt" {
	build_sites
	for site in rivals pointer dispatched counted; do
		same "$(callers_at "$site")" "$site"
	done
}

@test "a real run's tail call is credited to the function that jumped" {
	for target in x86_64 aarch64 riscv64 s390x; do
		"$target-linux-gnu-gcc" -O2 -pg -static -o prog "$SOURCE"
		run "qemu-$target" ./prog
		same "$target $(prof-decode gmon.out | prof-symbolize prog | awk -F'\t' '$7 == "report" && $1 == "arc" { print $12, $13, $19 }')" \
			"$target tail choose main"
	done
}

@test "padding takes no share of a bin, and unnamed code does" {
	build_sites
	same "$(echo "sample|8|x|-|$(address_of site_gap)|48" | tabs | prof-symbolize sites |
		awk -F'\t' '!/^#/ { print $2, $7 }')" $'2 padded\n6 [unknown]'
}

@test "--functions does not offer a function that was inlined as one that never ran" {
	echo 'int puts(const char *); volatile int s;
	      int kernel(int x) { return x * 3; } void chatty(void) { puts("x"); } int dead(int x) { return x + s; }
	      int main(void) { s = kernel(s); chatty(); }' >a.c
	cc -O2 -g a.c
	blocks() {
		prof-calls "$@" | awk -F'\t' '$1 == "block" && $7 ~ /^(kernel|chatty|dead|main)$/ { print $7 ($10 ? ":" $10 : "") }' | sort | xargs
	}
	same "$(blocks --functions a.out)" 'chatty:inlined dead'
	same "$(blocks --functions=all a.out)" 'chatty:inlined dead kernel:inlined main'
	nm a.out >nm.txt && rm a.out
	same "$(blocks --functions -S nm.txt)" 'chatty dead kernel main'
}

@test "--functions does not offer a function that mcount cannot see" {
	echo '__attribute__((no_instrument_function)) void unseen(void) {} void dead(void) {} int main(void) { unseen(); }' >a.c
	cc -pg a.c
	same "$(prof-calls --functions | awk -F'\t' '$1 == "block" && (!$10 || $7 == "unseen") { print $7 $10 }' | xargs)" 'unseenuncounted dead'
}
