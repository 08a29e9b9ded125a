#!/usr/bin/env bats
# Finding a module's binary with no options, and telling the right build from another.
load common
load placed

# at MODULE ADDRESS [FUNCTION FILE LINE]: one sample.
at() {
	printf 'sample\t1\tsamples\t%s\t%s\t1\t%s\t%s\t%s\n' "$1" "$2" "${3:--}" "${4:--}" "${5:--}"
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# Builds prog, and a stream `in` with one sample in its static function, as perf would give it.
recorded() {
	export HOME=$PWD/home
	unset XDG_CACHE_HOME DEBUGINFOD_CACHE_PATH PERF_BUILDID_DIR
	echo 'static int grind(int x) { return x * x; } int main(void) { return grind(2); }' >prog.c
	cc -g -Wl,--build-id "$@" prog.c -o prog
	ID=$(build_id prog)
	OFFSET=+$(objdump -dF prog | sed -n 's/.*<grind> (File Offset: \(.*\)):$/\1/p')
	{ echo "#module path=$PWD/prog build-id=$ID"; at "$PWD/prog" "$OFFSET"; } >in
}

rebuild() {
	echo 'volatile int s; void other(void) { s++; s++; s++; s++; } int main(void) { other(); }' | cc -Wl,--build-id -xc - -o prog
}

@test "each cache that goes by build id has the program after a rebuild" {
	recorded
	cp prog first
	objcopy --only-keep-debug prog first.debug
	rebuild
	fails 1 'its build id is' prof-symbolize <in
	local tree=.build-id/${ID:0:2}/${ID:2} entry
	for entry in "first home/.debug/$tree/elf" "first $tree/elf" "first home/.cache/debuginfod_client/$ID/executable" \
		"first.debug home/.cache/debuginfod_client/$ID/debuginfo"; do
		install -D "${entry% *}" "${entry#* }"
		same "$entry $(prof-symbolize -l <in | cut -s -f4,7,8 | records)" "$entry $PWD/prog|grind|prog.c"
		cp prog "${entry#* }"
		fails 1 'its build id is' prof-symbolize <in
	done
}

@test "a debug file stands for its program, or serves it, whichever linker laid it out" {
	local linker
	for linker in bfd gold lld; do
		recorded -fuse-ld=$linker
		objcopy --only-keep-debug prog elsewhere.debug
		strip prog
		same "$linker $(prof-symbolize elsewhere.debug <in | cut -s -f4,7 | records)" "$linker $PWD/prog|grind"
		rm prog
		same "$linker $(prof-symbolize elsewhere.debug <in | cut -s -f4,7 | records)" "$linker $PWD/prog|grind"
	done
}

@test "without a build id, a debug file is known by its layout or its name" {
	recorded -Wl,--build-id=none
	objcopy --only-keep-debug prog prog.debug
	cp prog.debug elsewhere
	cc -g "$FIXTURES"/known/*.c -Wl,--build-id=none && objcopy --only-keep-debug a.out other
	strip prog
	same "$(prof-symbolize other elsewhere <in | functions)" grind
	same "$(prof-symbolize other <in | functions)" '[unknown]'
	rm prog
	same "$(prof-symbolize prog.debug <in | cut -s -f4,7 | records)" "$PWD/prog|grind"
}

@test "without a build id, a digest knows a copy from a rebuild" {
	recorded -Wl,--build-id=none
	prof-symbolize <in >named
	grep -E '^#module .* build-id=code-[0-9a-f]{16}$' named
	strip -o copy prog
	at copy "$OFFSET" grind | prof-symbolize --force copy | cat named - | prof-sum --tsv >table
	same "$(cell grind samples <table)" 2
	run ! grep -a code- <(prof-encode -t pprof named | gzip -d)
	sed -i 's/x \* x/x + 7/' prog.c
	cc -g -Wl,--build-id=none prog.c -o prog
	fails 1 'not the binary that was profiled' prof-annotate named
	fails 1 'different builds' prof-merge named <(prof-symbolize <in)
}

@test "MiniDebugInfo adds to the dynamic symbols" {
	recorded -rdynamic
	at "$PWD/prog" "$(address_of prog main)" >>in
	objcopy --only-keep-debug prog mini && objcopy -S -K grind mini && xz mini
	strip prog && objcopy --add-section .gnu_debugdata=mini.xz prog
	same "$(prof-symbolize <in | functions | xargs)" 'grind main'
}

@test "without a build id, a file that changed after the recording is used only if it is named" {
	recorded
	{ echo "#module path=$PWD/prog mtime=$(date -r prog +%s%N)"; at "$PWD/prog" "$OFFSET"; } >in
	same "$(prof-symbolize <in | functions)" grind
	touch -d '1 hour ago' prog
	fails 1 'changed after the recording' prof-symbolize <in
	touch -d '1 hour' prog
	fails 1 'changed after the recording' prof-symbolize <in
	same "$(prof-symbolize prog <in | functions)" grind
}

@test "a build id picks the main program among the operands" {
	recorded
	cc -shared -xc /dev/null -o lib.so
	{ echo "#module path=- build-id=$ID"; at - "$(address_of prog grind)"; } >in
	same "$(prof-symbolize lib.so prog <in | functions)" grind
}

@test "a path that ends in (deleted) needs a build id or an operand" {
	recorded
	at "$PWD/prog (deleted)" "$OFFSET" >bare
	{ printf '#module path=%s build-id=%s\n' "$PWD/prog\x20(deleted)" "$ID"; cat bare; } >in
	same "$(prof-symbolize <in | functions)" grind
	same "$(prof-symbolize prog <bare | functions)" grind
	fails 1 'changed during the recording' prof-symbolize <bare
}

@test "a profile's own names yield only to a binary that is proved right" {
	recorded
	at "$PWD/prog" "$OFFSET" work app.go 20 >named
	same "$(prof-symbolize -l <named | prof-symbolize -l | cut -s -f7-9 | records)" 'work|app.go|20'
	same "$({ head -n 1 in; cat named; } | prof-symbolize -l | cut -s -f7-9 | records)" 'grind|prog.c|1'
	same "$({ head -n 1 in; cat named; } | prof-symbolize | cut -s -f7-9 | records)" 'work|app.go|20'
	same "$({ head -n 1 in; at "$PWD/prog" +0x10 work; } | prof-symbolize | functions)" work
	same "$(at "$PWD/prog" "$OFFSET" grind | prof-symbolize -l | cut -s -f7-9 | records)" 'grind|prog.c|1'
}

@test "mangled names that a profile came with are demangled" {
	{ at p - _ZN6ledger4book6settle17h5f3a9c0d12e47b68E; at p - _ZN1n1fEi; } >in
	same "$(prof-symbolize <in | functions)" $'ledger::book::settle\nn::f(int)'
	same "$(prof-symbolize --no-demangle <in | functions)" "$(functions <in)"
}

@test "there may be more modules than descriptors, with lines too" {
	echo 'int hot(int x) { return x * x + 1; }' >l.c
	cc -g -shared -fPIC l.c -o l.so
	local i address
	address=$(address_of l.so hot)
	tee l{1..80}.so <l.so >/dev/null
	for i in {1..80}; do at "$PWD/l$i.so" "$address"; done >in
	same "$(ulimit -n 32; prof-symbolize -i <in | grep -c $'\thot\tl.c\t1$')" 80
}

@test "a debug file that cannot be read is named" {
	recorded
	objcopy --only-keep-debug prog prog.debug && objcopy -S --add-gnu-debuglink=prog.debug prog
	truncate -s 1000 prog.debug
	contains "$(prof-symbolize <in 2>&1)" 'prog.debug: damaged ELF file'
	contains "$(prof-calls prog 2>&1)" 'prog.debug: damaged ELF file'
	rm prog.debug
	contains "$(prof-symbolize <in 2>&1)" 'prog is stripped'
}

@test "a dwz file is found under --debug-dir, or else missed aloud" {
	command -v dwz || skip 'no dwz'
	cc -O2 -g -o one "$FIXTURES"/known/*.c && cp one two
	mkdir -p dir/.dwz
	dwz -m dir/.dwz/common -M /usr/lib/debug/.dwz/common one two
	objdump -d one | awk '/^ +[0-9a-f]+:/ { print "sample\t1\tsamples\t-\t0x" substr($1, 1, length($1) - 1) "\t1" }' >in
	contains "$(prof-symbolize -i --debug-dir dir one <in | functions)" scramble
	contains "$(prof-symbolize -i one <in 2>&1 >/dev/null)" 'dwz file /usr/lib/debug/.dwz/common was not found'
	same "$(prof-symbolize -i one <in | cut -s -f6,7 | grep -c 'inline.*unknown' || true)" 0
}

@test "a kernel module is laid out without its .init sections, compressed or not" {
	cat >m.s <<-'E'
		.text
		first: .skip 32, 0x90
		.section .init.text, "ax"
		setup: .skip 64, 0x90
		.section .text.unlikely, "ax"
		rare: .skip 16, 0x90
	E
	cc -c m.s -o m.ko
	xz -k m.ko && gzip -k m.ko
	local file
	for file in m.ko m.ko.xz m.ko.gz; do
		same "$({ at "$file" segment+0x1f; at "$file" segment+0x20; } | prof-symbolize | cut -s -f7 | xargs)" 'first rare'
	done
}

KALLSYMS='ffffffff81000000 T _text
ffffffff81000100 T do_syscall
ffffffff82000000 T _etext
ffffffffc0003010 t snd_read	[snd_pcm]
ffffffffc0003100 t snd_write	[snd_pcm]
ffffffffc0009000 t xfs_read	[xfs]'

@test "kallsyms names the kernel and each of its modules, even from a pipe" {
	{ at '[kernel]' _text+0x110; at /none/snd-pcm.ko.zst segment+0x110; at '[xfs]' segment+0x110; } >in
	same "$(prof-symbolize -k <(echo "$KALLSYMS") <in | functions | xargs)" 'do_syscall snd_write xfs_read'
}

@test "perf's copy of kallsyms is found by build id, and its addresses stay out of the stream" {
	export HOME=$PWD
	mkdir -p .debug/.build-id/ab/cdef
	echo "$KALLSYMS" >.debug/.build-id/ab/cdef/kallsyms
	{ echo '#module path=[kernel] build-id=abcdef'; at '[kernel]' _text+0x110; } >in
	same "$(prof-symbolize <in | prof-symbolize | cut -s -f5,7 | records)" '_text+0x110|do_syscall'
	same "$(sed s/abcdef/abcd00/ in | prof-symbolize 2>err | functions)" '[unknown]'
	contains "$(cat err)" 'not known to be the running kernel'
}

@test "the running kernel is used if its release is the recorded one" {
	local text start
	read -r text start < <(awk '$3 == "_text" { a = $1 } $3 == "vfs_read" { b = $1 } END { print a, b }' /proc/kallsyms)
	[[ $start == *[1-9a-f]* ]] || skip 'kallsyms hides its addresses'
	at '[kernel]' "$(printf '_text+%#x' $((0x$start - 0x$text + 1)))" >in
	same "$({ echo "#module path=[kernel] release=$(uname -r)"; cat in; } | prof-symbolize | functions)" vfs_read
	same "$({ echo '#module path=[kernel] release=2.6.0'; cat in; } | prof-symbolize | functions)" '[unknown]'
}

@test "each process has its own map of generated code, in which the later line wins" {
	printf '%s\n' '1000 20 JS:old a.js:1' '1050 10 JS:stale' '0x1000 0x20 JS:*new a.js:9' '1040 40 JS:*new a.js:9' >perf-1.map
	printf '2000 10 JS:cut' >>perf-1.map
	echo '1000 20 Ljava/lang/String;::hashCode' >perf-2.map
	local address
	for address in 0x1010 0x1020 0x1055 0x2000; do at "$PWD/perf-1.map" $address; done >in
	at "$PWD/perf-2.map" 0x1010 >>in
	same "$(prof-symbolize <in | cut -s -f7)" 'JS:*new a.js:9
[unknown]
JS:*new a.js:9
[unknown]
Ljava/lang/String;::hashCode'
}

@test "another user's map is not trusted" {
	echo '1000 20 planted' >perf-1.map
	chown 54321 perf-1.map || skip 'only root can give a file away'
	same "$(at "$PWD/perf-1.map" 0x1010 | prof-symbolize 2>err | functions)" '[unknown]'
	contains "$(cat err)" 'belongs to another user'
}

@test "an LD_PROFILE file goes to the library whose code it covers" {
	# glibc profiles only a library that has a PLT.
	echo 'int rand(void); int libwork(int n) { rand(); return n + 1; }' | cc -shared -fPIC -Wl,-soname,libw.so -xc - -o libw.so
	echo 'int libwork(int); int main(void) { return libwork(-1); }' | cc -xc - -o app -L. -lw -Wl,-rpath,"$PWD"
	LD_PROFILE=libw.so LD_PROFILE_OUTPUT=$PWD ./app
	prof-decode libw.so.profile >in
	same "$(prof-symbolize app libw.so <in | grep ^arc | cut -f2,4,7 | records)" '1|libw.so|libwork'
	same "$(sort -r in | prof-symbolize app libw.so | grep ^arc | cut -f2,4,7 | records)" '1|libw.so|libwork'
	fails 1 'app: not the library that was profiled' prof-symbolize app <in
	cp libw.so twin.so
	fails 1 'both twin.so and libw.so fit' prof-symbolize twin.so libw.so <in
	echo '__asm__(".text; .skip 70000");' | cc -shared -xc - -o large.so
	fails 1 'not the library that was profiled' prof-symbolize large.so <in
}
