#!/usr/bin/env bats
# Function names: every kind of symbol, stripped programs, load addresses and wrong binaries.
load common
load placed

CALLS='by_pointer 7
checksum 1
countdown 1
heavy 20
light 20
ping 24
pong 20'

calls() {
	prof-sum --tsv | awk -F'\t' 'NR > 1 && $5 && $8 != "main" { print $8, $5 }' | sort
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -Wl,--build-id -O2 -g -pg -o known "$FIXTURES"/known/*.c
	./known 1000000
}

known() {
	cp "$BATS_FILE_TMPDIR"/{known,gmon.out} .
}

@test "a real run has the calls that its source makes, and a second pass changes nothing" {
	known
	prof-decode gmon.out | prof-symbolize -i ./known >first
	same "$(calls <first)" "$CALLS"
	same "$(cut -s -f4 first | sort -u)" known
	same "$(prof-symbolize -i <first)" "$(cat first)"
	same "$(total sample <first)" "$(prof-decode gmon.out | total sample)"
}

@test "real runs on other targets" {
	local target
	for target in aarch64:aarch64-linux-gnu arm:arm-linux-gnueabihf ppc:powerpc-linux-gnu \
		ppc64:powerpc64-linux-gnu riscv64:riscv64-linux-gnu s390x:s390x-linux-gnu i386:i686-linux-gnu; do
		"${target#*:}-gcc" -O2 -g -pg -static "$FIXTURES"/known/*.c
		"qemu-${target%:*}" ./a.out 1000
		same "$target $(prof-decode gmon.out | prof-symbolize | calls)" "$target $CALLS"
	done
}

@test "a PE program, with lines, loaded away from its link address" {
	x86_64-w64-mingw32-gcc -O0 -g -pg -o p.exe "$FIXTURES"/known/*.c
	local low high heavy shift=0x7ff4e0000000
	low=$(address_of p.exe __eprol) high=$(address_of p.exe etext) heavy=$(address_of p.exe heavy)
	gmon "bsd($low + $shift, $high + $shift, ($high - $low) // 4, {($heavy - $low + 3) // 4: 5})" >g
	prof-decode g | prof-symbolize -l p.exe >out
	same "$(cut -s -f2,7,9 out | records)" "5|heavy|$(($(grep -n 'void heavy' "$FIXTURES/known/main.c" | cut -d: -f1) + 1))"
}

@test "clones keep their names, cold parts join their function, and the best alias wins" {
	cat >a.s <<-'E'
		.macro function name
		.type \name, @function
		\name: .skip 8, 0x50
		.size \name, 8
		.endm
		.globl _start, work, __work
		_start: function f.isra.0
		function f._omp_fn.1
		function f.lto_priv.0
		.set __work, work
		.set work.localalias, work
		function work
		function work.cold
		function f.isra.0.cold
		.section ramcode, "ax"
		function in_ram
	E
	cc -nostdlib -static a.s
	same "$(sample_symbols a.out '^[fwi]|work' | prof-symbolize | functions | xargs)" 'f._omp_fn.1 f.isra.0 f.lto_priv.0 in_ram work'
	same "$(sample_symbols a.out cold | prof-symbolize | functions | xargs)" 'f.isra.0 work'
}

@test "a bin is shared by overlap, exactly, and padding takes no share" {
	cat >a.s <<-'E'
		.globl _start
		.balign 16
		_start: .skip 3, 0x50
		.size _start, 3
		second: .skip 6, 0x50
		.size second, 6
		.balign 16
		third: ret
	E
	cc -nostdlib -static a.s
	sample "$(address_of a.out _start)" 16 10 | prof-symbolize >out
	same "$(cut -s -f2,5-7 out | records)" "3.333333|$(address_of a.out _start)|3|_start
6.666667|$(address_of a.out second)|6|second"
	same "$(sample "$(address_of a.out second 8)" 4 | prof-symbolize | functions)" '[unknown]'
}

@test "static functions of one name are told apart by file" {
	echo 'static void helper(void) {} void a(void) { helper(); }' >a.c
	echo 'static void helper(void) {} int main(void) { helper(); }' >b.c
	cc a.c b.c
	same "$(sample_symbols a.out helper | prof-symbolize | functions)" $'helper [a.c]\nhelper [b.c]'
}

@test "C++ names are demangled and unique, unless they are to stay raw" {
	echo 'struct A { virtual ~A(); }; A::~A() {} namespace n { template<class T> void f(T) {} }
	      int main() { n::f(1); }' >a.cc
	c++ a.cc
	same "$(sample_symbols a.out '^_ZN' | prof-symbolize | functions)" 'A::~A()
A::~A() [deleting]
void n::f<int>(int)'
	same "$(sample_symbols a.out '^_ZN1n' | prof-symbolize --no-demangle | functions)" _ZN1n1fIiEEvT_
}

@test "dependent names are demangled in both the old grammar and the new" {
	printf '%016x T %s\n' 16 _Z1fIiEv1BIXsr1A1xEE 32 _Z1gIiEv1BIXsr1AIT_EE1xEE >nm.txt
	same "$({ sample 0x10; sample 0x20; } | prof-symbolize -S nm.txt | functions)" \
		"$(cut -d' ' -f3 nm.txt | c++filt | grep '::x')"
}

@test "Rust and Fortran names read as in the source" {
	printf '%016x T %s\n' 16 _ZN4core3fmt5write17h0123456789abcdefE 32 _RNvCs1234_5crate3run \
		48 _ZN1a1f17h1111111111123456E 64 _ZN1a1f17h2222222222234567E >nm.txt
	same "$(for at in 0x10 0x20 0x30 0x40; do sample $at; done | prof-symbolize -S nm.txt | cut -s -f7)" 'core::fmt::write
crate::run
a::f [h1111111111123456]
a::f [h2222222222234567]'
	printf 'module m\ncontains\nsubroutine relax\nend\nend\nsubroutine outer\nend\nprogram p\nend\n' >a.f90
	gfortran a.f90
	same "$(sample_symbols a.out 'relax|outer' | prof-symbolize | functions)" $'m::relax\nouter'
}

@test "a C++20 name is demangled, even if its requires-clause cannot be" {
	printf '%016x T %s\n' 16 _ZN5Queue3endEvQ12common_rangeIT_E.isra.0 32 end >nm.txt
	same "$(sample 0x10 | prof-symbolize -S nm.txt | cut -s -f7)" 'Queue::end() [clone .isra.0]'
}

@test "Rust's default mangling gives letters beyond ASCII, and the escapes after them" {
	# shellcheck disable=SC2016
	printf '%016x T %s\n' 16 '_ZN1e8caf$ue9$17h0123456789abcdefE' 48 end \
		32 '_ZN42_$LT$$u5f62$$u1d49c$$LT$T$GT$$u20$r..S$GT$1f17h0123456789abcdefE' >nm.txt
	same "$({ sample 0x10 && sample 0x20; } | prof-symbolize -S nm.txt | cut -s -f7)" $'e::café\n<形𝒜<T> r::S>::f'
}

@test "Thumb symbols are odd, and mapping symbols are no functions" {
	echo 'int first(void) { return 0x12345678; } int second(void) { return 2; }' >a.c
	arm-linux-gnueabihf-gcc -mthumb -mfloat-abi=soft -mcpu=cortex-m0 -nostdlib -static -Wl,-e,first a.c
	same "$({ sample "$(address_of a.out second -2)" 2; sample "$(address_of a.out second)" 2; } |
		prof-symbolize | cut -s -f2,7 | records)" $'1|first\n1|second'
}

@test "stripped code is [unknown], never its neighbour; .dynsym still names what it has" {
	echo 'void before(void) {} static int hidden(int x) { return x * x + 3; } int main(void) { return hidden(2); }' >a.c
	cc -rdynamic a.c
	{ sample "$(address_of a.out before)"; sample "$(address_of a.out hidden)" 4; } >in
	strip -x a.out
	same "$(prof-symbolize <in | cut -s -f7)" $'before\n[unknown]'
	strip a.out
	same "$(prof-symbolize <in | cut -s -f7)" $'before\n[unknown]'
}

@test "debug files are found by link and by build id, and a stale one is not used" {
	known
	objcopy --only-keep-debug known known.debug
	objcopy -S --add-gnu-debuglink=known.debug known linked
	same "$(prof-decode gmon.out | prof-symbolize linked | calls)" "$CALLS"
	local id
	id=$(readelf -n known | awk '/Build ID/ { print $3 }')
	mkdir -p "dir/.build-id/${id:0:2}"
	mv known.debug "dir/.build-id/${id:0:2}/${id:2}.debug"
	strip -o bare known
	same "$(prof-decode gmon.out | prof-symbolize --debug-dir dir bare | calls)" "$CALLS"
	cc -g -o known.debug "$FIXTURES"/known/*.c
	same "$(prof-decode gmon.out | prof-symbolize linked | grep ^arc | functions)" '[unknown]'
}

@test "nm text in each of its forms" {
	known
	local options
	for options in -n -S -P -A -l; do
		nm "$options" known >nm.txt
		same "$(prof-decode gmon.out | prof-symbolize -S nm.txt | calls)" "$CALLS"
	done
	same "$(prof-decode gmon.out | prof-symbolize -S <(nm known | sed 's/$/\r/') | calls)" "$CALLS"
	printf '00001000 T _main\n00001010 t _helper\n00001020 D _table\n' >mach.txt
	same "$({ sample 0x1014; sample 0x1024; } | prof-symbolize -S mach.txt | cut -s -f7)" $'helper\n[unknown]'
	echo 'no symbols here' >bad.txt
	fails 1 'bad.txt:1:' prof-symbolize -S bad.txt <<<"$(sample 0x10)"
}

@test "a load address is taken off, wherever the #histogram line stands" {
	known
	local high heavy
	high=$((($(address_of known etext) + 3) / 4 * 4)) heavy=$(address_of known heavy 16)
	gmon "b''.join(header() + glibc_histogram(at, at + $high, {at + $heavy: 9}) for at in (0x55d0c3a00000, 0x7f0000001000))" >g
	same "$(prof-decode g | prof-symbolize known | prof-sum --tsv | cell heavy samples)" 18
	same "$(prof-decode g | sort -r | prof-symbolize known | prof-sum --tsv | cell heavy samples)" 18
}

@test "another build is refused, also one that is longer by whole pages" {
	known
	local size
	for size in 64 4096; do
		echo "__asm__(\".text; .skip $size\");" >more.c
		cc -O2 -pg -o rebuilt "$FIXTURES"/known/*.c more.c
		prof-decode gmon.out >in
		fails 1 'rebuilt: not the program that was profiled' prof-symbolize rebuilt <in
		same "$(prof-symbolize --force rebuilt <in | total arc)" "$(total arc <in)"
	done
	fails 1 'its build id is' prof-symbolize known <<<$'#module path=known build-id=00112233\nsample\t1\tsamples\tknown\t0x10'
}

@test "ordinary pairs are never refused" {
	local flags
	for flags in -no-pie -static -static-pie -fuse-ld=lld -fuse-ld=gold '-flto -Wl,--gc-sections' -Wl,-z,noseparate-code; do
		# shellcheck disable=SC2086
		cc -O2 -pg $flags "$FIXTURES"/known/*.c
		./a.out 1
		same "$flags $(prof-decode gmon.out | prof-symbolize | prof-sum --tsv | cell heavy calls)" "$flags 20"
	done
}

@test "modules are found by operand, search path and sysroot; a missing one is reported once" {
	known
	mkdir -p root/usr/bin dir
	printf 'sample\t2\tsamples\t/usr/bin/known\t%s\t1\n' "$(address_of known heavy)"{,} >in
	cp known root/usr/bin && cp known dir
	same "$(prof-symbolize dir/known <in | cut -s -f4,7 | uniq | records)" 'dir/known|heavy'
	same "$(prof-symbolize --search-path none:dir <in | cut -s -f4,7 | uniq | records)" 'dir/known|heavy'
	same "$(prof-symbolize --sysroot root <in | cut -s -f4,7 | uniq | records)" 'root/usr/bin/known|heavy'
	same "$(prof-symbolize <in 2>err | cut -s -f2,7 | records)" $'2|[unknown]\n2|[unknown]'
	same "$(grep -c 'no binary for /usr/bin/known' err)" 1
}

@test "bins that functions share, and threads, are explained" {
	known
	sample "$(address_of known heavy)" 256 | prof-symbolize known 2>err >/dev/null
	contains "$(cat err)" 'bins of up to 256 bytes'
	echo '#include <pthread.h>
	      void *run(void *p) { return p; } int main(void) { pthread_t t; run(0); pthread_create(&t, 0, run, 0); }' >a.c
	cc -pg -pthread a.c && ./a.out
	prof-decode gmon.out | prof-symbolize 2>err >/dev/null
	contains "$(cat err)" 'uses threads'
}

@test "what is no binary is refused" {
	known
	prof-decode gmon.out >in
	fails 1 'name the profiled program' prof-symbolize <in
	fails 1 'this is a profile' prof-symbolize gmon.out <in
	head -c 5000 known >short
	fails 1 'short: damaged ELF file' prof-symbolize short <in
	fails 1 'not an ELF or PE binary' prof-symbolize "$FIXTURES/known/main.c" <in
}

@test "a pmcstat map's second program is not laid over the first" {
	known
	local start end
	start=$(address_of known heavy) end=$(address_of known heavy 8)
	printf '%s\n' "$start heavy $start $end" "$start stranger $start $end" >map
	same "$(prof-decode map | prof-symbolize known | cut -s -f4,7 | sort | records)" $'[other]|stranger\nknown|heavy'
}

@test "a rebuild without -pg is refused, and so is a profile among the operands" {
	known
	cc -O0 -o plain "$FIXTURES"/known/*.c
	fails 1 'plain was not linked with -pg' prof-sum plain gmon.out
	prof-sum --force plain gmon.out
	fails 1 'gmon.out: this is a profile' prof-symbolize known gmon.out </dev/null
}

@test "the kernel is named once for a whole pipeline" {
	known
	printf 'sample\t1\tsamples\t[kernel]\t%s\t1\n' "$(address_of known checksum)" | prof-symbolize -k known >in
	same "$(prof-symbolize -l <in | cut -s -f4,7,8 | records)" "[kernel]|checksum|$FIXTURES/known/checksum.c"
}

@test "a rebuild that keeps etext is refused where its arcs prove it" {
	local f='void f(void) { s++; s++; s++; s++; s++; }' g='void g(void) { s--; }'
	echo "volatile int s; $f $g int main(void) { f(); g(); }" | cc -pg -xc - -o first
	echo "volatile int s; $g $f int main(void) { f(); g(); }" | cc -pg -xc - -o swapped
	same "$(address_of swapped etext)" "$(address_of first etext)"
	./first
	prof-decode gmon.out >in
	run -1 prof-symbolize swapped <in
	contains "$output" 'swapped: not the program that was profiled'
	run -1 prof-symbolize -l swapped <in
	run -1 prof-symbolize swapped < <(grep -v '^#' in)
	prof-symbolize --force swapped <in
	gprof -s first gmon.out
	same "$(prof-decode gmon.sum | prof-symbolize first | calls | xargs)" 'f 1 g 1'
}

@test "local classes of one name stay apart" {
	echo 'void f() { { struct A { static void g() {} }; A::g(); } { struct A { static void g() {} }; A::g(); } }
	      int main() { f(); }' >a.cc
	c++ a.cc
	same "$(sample_symbols a.out '^_ZZ' | prof-symbolize | functions)" $'f()::A::g() [a.cc #2]\nf()::A::g() [a.cc]'
}

@test "a versioned function has the name that programmers call" {
	echo 'void new_pow(void) {} void old_pow(void) {} void logl(void) {} void log(void) {}
	      __asm__(".symver new_pow, pow@@V2, remove; .symver old_pow, pow@V1, remove");
	      __asm__(".weak powf64; .set powf64, new_pow; .globl logf64x; .set logf64x, logl");' >m.c
	echo 'V1 { global: *; }; V2 { } V1;' >versions
	cc -shared -fPIC -fno-builtin -Wl,--version-script=versions m.c -o m.so
	sample_symbols m.so '^(pow@@|logl)' >in
	same "$(prof-symbolize m.so <in | functions | xargs)" 'logl pow'
	strip m.so
	same "$(prof-symbolize m.so <in | functions | xargs)" 'logl pow'
}

@test "names that would hang the demangler stay as they are" {
	local nested
	nested=$(printf 'T_I%.0s' {1..60})
	printf '%016x T %s\n' 16 "_ZN1acv${nested}E" 32 _RINvC1a1fNvMINvC1a1gFGzzzzzzzzzz_EuEu1hE 48 _ZN1n1fEi >nm.txt
	timeout 20 prof-symbolize -S nm.txt <<<"$(sample 0x10; sample 0x20; sample 0x30)" >out
	same "$(cut -s -f7 out)" "$(awk 'NR < 3 { print $3 }' nm.txt)"$'\nn::f(int)'
}

@test "a long name is bounded, and is given whole once, before its first use" {
	local name
	name=$(printf 'Argument%s' {1..30})
	printf '%016x T %s\n' 16 "_Z4workI${#name}${name}Evv" >nm.txt
	{ sample 0x10; sample 0x11; } | prof-symbolize -S nm.txt >out
	same "$(grep -oE '^(#name|sample)' out | xargs)" '#name sample sample'
	contains "$(grep '^#name' out)" "void work<$name>()"
	[[ $(functions <out) == *'work<...>() {'*'}' ]]
}

@test "a stream with no # lines is not held back" {
	known
	mkfifo hold
	exec 5<>hold
	# The input stays open until a record has come out.
	{ sample "$(address_of known heavy)" | awk '{ for (i = 0; i < 100000; i++) print }'; read -rt 60 <&5; } |
		prof-symbolize known | { grep -m 1 heavy >first; echo >&5; cat >/dev/null; }
	exec 5>&-
	same "$(functions <first)" heavy
}

@test "the short cut for gmon files gives what the general path gives" {
	cc -O2 -pg "$FIXTURES"/known/*.c
	./a.out 1000
	{
		prof-decode gmon.out | grep -v '^#prof\|^#end'
		awk -v end="$(($(address_of a.out etext)))" 'BEGIN {
			srand(1)
			for (i = 0; i < 3000; i++) printf "sample\t3\tsamples\t-\t0x%x\t%d\n", end - rand() * 1500, 1 + rand() * 8
			for (i = 0; i < 3000; i++) printf "arc\t0\tcalls\t-\t0x%x\t1\t-\t-\t-\t-\t0x%x\t16\t-\t-\t-\n", end - rand() * 1500, end - rand() * 1500
		}' | sed '/^sample/s/$/\t-\t-\t-/'
	} >in
	prof-symbolize <in >short
	# A label turns the short cut down.
	sed '/^#/!s/$/\tkey\t-\tlabel\tvalue\t-\t-/' in | prof-symbolize | sed 's/\tkey\t-\tlabel\tvalue\t-\t-$//' >general
	grep -q tail short
	diff short general
}

@test "a stack is named alike, whichever stack comes before it" {
	known
	local offset inlined
	for offset in {0..99}; do sample "$(address_of known checksum "$offset")"; done | prof-symbolize -i known >all
	inlined=$(awk -F'\t' '$7 == "scramble" && !n++ { print $5 }' all)
	awk -v start="$((inlined + 1))" 'BEGIN {
		srand(2)
		for (i = 0; i < 400; i++) {
			line = "sample\t1\tsamples"
			for (depth = 1 + int(rand() * 7); depth; depth--) {
				kind = rand()
				if (kind < 0.15) line = line "\t-\t-\tinline\tadded\t-\t-"
				line = line sprintf("\t%s\t0x%x\t1\t-\t-\t-", kind > 0.9 ? "[none]" : "-", start - 24 * int(rand() * 2))
			}
			print line
		}
	}' | rev | sort | rev >in
	prof-symbolize -i known <in | records >together
	sed 'a sample\t7\tsamples\t[none]\t0x1' in | prof-symbolize -i known | grep -v $'^sample\t7' | records >apart
	grep -q scramble together
	diff <(sort together) <(sort apart)
}

@test "the maps of GNU ld, gold and lld name what the binary names" {
	local linker
	for linker in bfd gold lld; do
		cc -O2 -pg -ffunction-sections -fuse-ld=$linker -Wl,--gc-sections,-Map=map -o known "$FIXTURES"/known/*.c
		sample_symbols known '^(by_pointer|checksum|countdown|heavy|light|main|p[io]ng)$' >in
		same "$linker $(prof-symbolize -S map <in 2>&1 | cut -f7 | grep -v '^#')" "$linker $(prof-symbolize known <in | cut -s -f7)"
		same "$(sed 's/$/\r/' map | prof-symbolize -S /dev/fd/3 3<&0 <in | functions | wc -l)" 8
	done
}

@test "a firmware's map has Thumb code at address 0, and dropped code that is not there" {
	echo 'static __attribute__((noinline)) int helper(int x) { return x * 3; }
	      int dropped(int x) { return x * x * x + 77; } int reset(int x) { return helper(x) + 1; }' >a.c
	local build=(clang --target=thumbv7m-none-eabi -O1 -c a.c) linker
	"${build[@]}" -ffunction-sections
	for linker in arm-linux-gnueabihf-ld 'ld.lld --image-base=0'; do
		$linker -e reset -Ttext=0 --gc-sections -Map=map a.o -o fw
		readelf -sW fw | awk '$4 == "FUNC" { print "0x" $2, $8 }' | sort >listed
		while read -r address _; do sample "$(printf 0x%x $((address - 1)))"; done <listed >in
		same "$linker $(prof-symbolize -S map <in | cut -s -f7)" "$linker $(cut -d' ' -f2 listed)"
	done
	"${build[@]}" && arm-linux-gnueabihf-ld -e reset -Map=map a.o -o fw
	contains "$(prof-symbolize -S map <in 2>&1)" 'lists no static functions'
}

@test "a contained Fortran procedure is marked with its host" {
	printf '%s\n' 'module m' contains 'subroutine solve' 'call fill' contains 'subroutine fill' end end end \
		'program p' 'call fill' contains 'subroutine fill' end end >a.f90
	gfortran -g a.f90
	same "$(sample_symbols a.out '^fill' | prof-symbolize | functions)" $'fill [m::solve]\nfill [p]'
	printf '%s\n' 'program p' 'call work' contains 'subroutine work' "!\$omp parallel" 'print *, 1' "!\$omp end parallel" end end >a.f90
	gfortran -g -fopenmp a.f90
	same "$(sample_symbols a.out '^work' | prof-symbolize | functions)" $'work [p]\nwork._omp_fn.0 [p]'
}

@test "libraries that sampled functions call are named, and so are calls into a -pg library" {
	echo 'void one(void) {} void two(void) {}' | cc -pg -shared -fPIC -xc - -o libw.so
	echo 'void one(void), two(void); double cbrt(double); volatile double d;
	      void idle(void) { d = cbrt(d); }
	      void work(void) { for (int i = 0; i < 5; i++) { one(); two(); one(); d++; } }
	      int main(void) { work(); }' | cc -pg -xc - -L. -lw -lm -Wl,-rpath,"$PWD"
	./a.out
	prof-decode gmon.out | grep -v '^#prof\|^#end\|^sample' >in
	same "$(prof-symbolize <in 2>err | calls | xargs)" 'one@plt 10 two@plt 5 work 1'
	same "$(cat err)" ''
	sample "$(address_of a.out work)" 4 >>in
	contains "$(prof-symbolize <in 2>&1)" 'spent in libw.so is missing'
	sample "$(address_of a.out idle)" 4 >>in
	contains "$(prof-symbolize <in 2>&1)" 'spent in libw.so, libm.so.6 is missing'
}

@test "--no-static gives a static function's code to the global function before it" {
	echo 'void a(void) {} static void helper(void) {} int main(void) { helper(); }' >a.c
	cc -g a.c
	same "$(sample_symbols a.out helper | prof-symbolize -l --no-static --full-paths | cut -s -f7,8 | records)" "a|$(pwd -P)/a.c"
}

@test "--no-static gives the cold part of a static function to the same global function" {
	printf '%016x %s %s\n' 16 t helper.cold 32 T other 48 t aid.cold 64 T first 80 t helper 96 t aid >nm.txt
	same "$({ sample 0x10; sample 0x30; } | prof-symbolize -S nm.txt --no-static | functions)" first
}

@test "names that are demangled in parallel are those that are demangled one by one" {
	awk 'BEGIN { for (i = 0; i < 1000; i++) printf "%016x T _ZN150%0150dILi%dEE%sEv\n", 4096 + 16 * i, 0, i / 2, i % 2 ? "D0" : "D1" }' |
		sed 's/_ZN1500/_ZN150x/' >nm.txt
	awk '{ print "sample\t1\tseconds/100\t-\t0x" $1 "\t4" }' nm.txt >in
	{ echo '#histogram low=0x1000 high=0x5000 bins=4096 unit=seconds/100 origin=chosen'; cat in; } |
		prof-symbolize -S nm.txt | grep -v '^#histogram' | sort >parallel
	same "$(grep -c '^#name' parallel)" 500
	same "$(functions <parallel | wc -l)" 1000
	prof-symbolize -S nm.txt <in | sort | diff - parallel
}

@test "names that would hang the demangler stay as they are in a later round of threads too" {
	local nested
	nested=$(printf 'T_I%.0s' {1..60})
	awk -v nested="$nested" 'BEGIN {
		for (i = 0; i < 8000; i++) printf "%016x T _ZN9namespace6f%05dEv\n", 4096 + 16 * i, i
		for (; i < 8004; i++) printf "%016x T _ZN1%ccv%sE\n", 4096 + 16 * i, 97 + i - 8000, nested
	}' >nm.txt
	{
		echo '#histogram low=0x1000 high=0x41000 bins=65536 unit=seconds/100 origin=chosen'
		# The symbolizer names 16384 frames in each round.
		awk '{ for (i = 0; i < 3; i++) print "sample\t1\tseconds/100\t-\t0x" $1 "\t4" }' nm.txt
	} >in
	timeout 20 prof-symbolize -S nm.txt <in >out
	same "$(functions <out | grep ^_Z)" "$(tail -4 nm.txt | cut -d' ' -f3)"
}
