#!/usr/bin/env bats
# The stacks in perf.data that prof-decode must unwind.
load common
load sampled

# What fixtures/unwound/program.c does.
KNOWN='main;heavy 2
main;heavy;leaf 6
main;light;light;leaf 1'

# sample_itself aarch64|x86_64 OPTION...: builds prog, and runs it to make the file `samples`.
sample_itself() {
	local compiler=$1-linux-gnu-gcc emulator=("qemu-$1")
	command -v "$compiler" >/dev/null || skip "there is no $compiler"
	[[ $1 != "$(uname -m)" ]] || emulator=()
	"$compiler" -O2 -static -Wl,--build-id "${@:2}" "$FIXTURES/unwound/program.c" -o prog
	# The padding keeps the copy of the stack within the stack.
	PADDING=$(printf %4096s '') "${emulator[@]}" ./prog >samples
}

recording() {
	python3 -S "$FIXTURES/unwound/recording.py" "$PWD/prog" "$@" <samples
}

folded() {
	prof-symbolize "$@" | prof-encode -t folded | sort
}

# The stacks without the C library's frames, which must lead back to _start.
from_main() {
	folded "$@" | sed -E 's/^_start;(__libc[a-z_]*;)+//'
}

@test "a program whose stacks are known comes out right, in every form of recording" {
	for machine in x86_64 aarch64; do
		sample_itself "$machine" -fomit-frame-pointer
		for form in file pipe compressed; do
			recording dwarf "$form" >perf.data
			same "$(prof-decode perf.data 2>err | from_main)" "$KNOWN"
			same "$(cat err)" ""
			same "$(prof-decode <(cat perf.data))" "$(prof-decode perf.data)"
		done
	done
}

@test "AArch64: signed return addresses, and the caller of a leaf under frame pointers" {
	sample_itself aarch64 -mbranch-protection=pac-ret
	for method in dwarf fp; do
		same "$(recording "$method" file | prof-decode | from_main)" "$KNOWN"
	done
}

@test "a copy of the stack that is too small gives a truncated stack, and the message says so" {
	sample_itself x86_64
	same "$(recording dwarf file 8 | prof-decode 2>err | folded)" '[truncated];heavy 2
[truncated];heavy;leaf 6
[truncated];light;leaf 1'
	contains "$(cat err)" "% of the stacks are truncated"
	contains "$(cat err)" "--call-graph dwarf,"
}

@test "another build's tables are not used, and the search options find the right one" {
	sample_itself x86_64
	recording dwarf file >perf.data
	mkdir kept
	mv prog kept/
	sample_itself x86_64 -O0
	for input in perf.data <(gzip <perf.data); do
		same "$(prof-decode "$input" 2>err | folded kept/prog)" $'[truncated];heavy 2\n[truncated];leaf 7'
		contains "$(cat err)" "$PWD/prog"
	done
	same "$(prof-decode -b kept/prog perf.data | from_main kept/prog)" "$KNOWN"
	same "$(prof-decode --search-path kept perf.data | from_main kept/prog)" "$KNOWN"
	fails 1 "build" prof-decode -b prog perf.data
	TMPDIR=/nonexistent fails 1 "cannot keep a copy: /nonexistent" prof-decode <(cat perf.data)
}

@test "a thread of the kernel's has a whole stack, and a machine that is not known a truncated one" {
	sampled perf "file(sample(3, 0, KERNEL, 0xff10, 0xff20, tail=user_state([], b'')) +
		sample(3, 7, 0x5010, tail=user_state([1, 2], bytes(8))),
		[attr(registers=3, more=STACK)], features={6: string(b'riscv64')})" >perf.data
	decodes perf.data <<-END
		1|cpu-clock*1000|[kernel]|0xff10|1|[kernel]|0xff20|1
		1|cpu-clock*1000|[unknown]|0x5010|1|[unknown]|[truncated]
	END
}

@test "stacks equal perf script's on a fresh recording without frame pointers" {
	cc -O1 -fomit-frame-pointer -o prog "$FIXTURES/forking.c"
	perf record -q -N -e cpu-clock:u -F 2000 --call-graph dwarf -o perf.data ./prog || skip "perf cannot record here"
	# perf's own unwinder often gives up in the C library.
	in_program() { prof-encode -t folded | sed -nE 's/^(.*;)?(main;.*spin_[a-z]+) /\2 /p' | sort; }
	expected=$(perf script -i perf.data --no-inline | prof-decode | in_program)
	[[ $expected ]] || skip "this perf cannot unwind"
	same "$(prof-decode perf.data | prof-symbolize | in_program)" "$expected"
}

@test "--no-callers keeps the sampled frame, with what is inlined in it and its labels" {
	sample_itself x86_64
	same "$(recording dwarf file 8 | prof-decode --no-callers 2>err | folded)" $'heavy 2\nleaf 7'
	same "$(cat err)" ""
	printf 'p 1 5.1: 1 cycles:\n\t 10 get (inlined)\n\t 10 f (/p)\n\t 20 main (/p)\n\n' >script
	decodes --no-callers --label comm script <<<'1|cycles|/p|inline|get|/p|f|comm|label|p'
}
