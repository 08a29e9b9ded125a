#!/usr/bin/env bats
# The profiles of MINIX and FreeBSD. All the files are constructed.
load common
load sampled

@test "both MINIX forms give the same records, even where the data starts with white space" {
	sampled minix "old([(b'kernel', 0x20)] * 2 + [(b'vfs\0junk', 0x20), (b'vfs', 0x20), (b'\tlongest', 5)], 30, 20)" >old
	sampled minix "new([(-2, b'kernel', 0x20)] * 2 + [(0, b'vfs', 0x20), (9, b'vfs', 0x20), (3, b'\tlongest', 5)], 30, 20)" >new
	for trace in old new; do
		decodes "$trace" <<-'END'
			2|samples|kernel|0x20|1
			2|samples|vfs|0x20|1
			1|samples|\tlongest|0x5|1
			30|samples|[idle]|[idle]
			20|samples|[user]|[user]
		END
	done
	decodes --comm vfs --rate 1024 --label process new <<<'2|seconds/1024|vfs|0x20|1|process|label|vfs'
	same "$(cat old new new | prof-decode | total sample)" 165
	# 268 bytes are used, so the totals start with a form feed.
	sampled minix "new([(1, b'pm', 7)] * 31)" >trace
	decodes trace <<<'31|samples|pm|0x7|1'
}

@test "a long MINIX trace is read whole from a pipe" {
	same "$(sampled minix "new([(i % 500, b'p%d' % (i % 500), i % 7) for i in range(40000)])" | prof-decode | total sample)" 40000
	same "$(sampled minix "old([(b'pm', i % 7) for i in range(40000)])" | prof-decode | total sample)" 40000
}

@test "the unused end of a full MINIX buffer is no sample" {
	sampled minix "new([(0, b'pm', 7)] * 3, full=True)" >trace
	decodes trace 2>err <<<'3|samples|pm|0x7|1'
	contains "$(cat err)" "the buffer filled up"
}

@test "a MINIX trace that is cut short is refused, and one with wrong totals is kept" {
	sampled minix "old([(b'pm', 7)] * 3)[:-5]" >trace
	fails 1 "a record is cut short" prof-decode trace
	decodes --salvage trace <<<'2|samples|pm|0x7|1'
	sampled minix "new([(1, b'pm', 7)] * 3)[:-8]" >trace
	fails 1 "cut short after 2 of 3 samples" prof-decode trace
	sampled minix "old([(b'pm', 7)] * 3, system=1)" >trace
	decodes trace 2>err <<<'3|samples|pm|0x7|1'
	contains "$(cat err)" "do not add up"
	fails 1 "MINIX call profile" prof-decode <<<$'call\nx'
}

@test "--salvage keeps a whole MINIX trace before one that is cut in its header" {
	sampled minix "new([(1, b'pm', 7)] * 3)" >whole
	{ cat whole && head -n 2 whole; } >trace
	fails 1 "the block of totals is cut short" prof-decode trace
	decodes --salvage trace <<<'3|samples|pm|0x7|1'
}

@test "a pmcstat map is split into images by how far each was moved" {
	cat >map <<-END
		0x401010 main 0x401000 0x401020
		0x401010 main 0x401000 0x401020
		0x800251004 small 0x1000 0x1010
		0x800254000 large 0x2000 0x9000
		0x900254000 vague 0x2000 0x9000
		0xffffffff80201008 vm_fault 0xffffffff80201000 0xffffffff80201100
	END
	decodes map <<-END
		2|samples|0x401010|1|main
		1|samples|[image 0x800250000]|0x1004|1|small
		1|samples|[image 0x800250000]|0x4000|1|large
		1|samples|[unknown]|vague
		1|samples|[kernel]|0xffffffff80201008|1|vm_fault
	END
	same "$(sed '1s/^/\xef\xbb\xbf/; s/$/\r\n/' map | prof-decode)" "$(prof-decode map)"
	echo "0x1022004 main 0x1000 0x1010" >pie
	decodes pie <<<'1|samples|0x1004|1|main'
	echo "0x401010 main 0x401000" >>map
	fails 1 "map:7: expected '0xPC FUNCTION" prof-decode map
}

@test "hwpmc logs of every generation, width and byte order" {
	for release in 10 12 14; do
		unit='event-0x21*4096'
		((release > 10)) || unit='event-0x21'
		for target in pointer=8 pointer=4 pointer=8,big=True pointer=4,big=True; do
			sampled "hwpmc,$release,$target" "initialize() + allocate(7, 0x21, 4096) + allocate(8, 0x21, 4096) +
				map_in(1, -1, 0xc0001000, b'/boot/kernel/kernel') + sample(7, 6, 0x28001010, 0x401020, pmc=8) +
				execs(2, 5, b'/bin/prog') + map_in(3, 5, 0x28001000, b'/lib/libz.so') + fork(4, 5, 6) +
				sample(5, 5, 0x28001010, 0x401020) + map_out(6, 5, 0x28001000, 0x28002000) +
				sample(7, 5, 0x28001010) + sample(8, 5, 0xc0001040, user=False) + record(13, 9, b'user data')" >log
			decodes log <<-END
				2|$unit|/lib/libz.so|segment+0x10|1|/bin/prog|0x401020|1
				1|$unit|[unknown]|0x28001010|1
				1|$unit|[kernel]|segment+0x40|1
			END
		done
	done
	same "$(prof-decode --pid 6 --label process log | records | cut -d'|' -f2,19)" "1|prog-6"
}

@test "hwpmc: moved programs, the interpreter, named events, multipart and single samples" {
	sampled hwpmc,14 "initialize() + allocate(7, 1, 100, b'CLOCK.HARD') + execs(2, 5, b'/bin/pie', 0x900000, 0x100000) +
		sample(3, 5, 0x900010, 0x101234, extra=3) + record(2, 4, b'')" >log
	decodes log 2>err <<<'1|CLOCK.HARD*100|/libexec/ld-elf.so.1|0x10|1|/bin/pie|0x1234|1'
	contains "$(cat err)" "dropped samples"
	sampled hwpmc,10 "initialize() + execs(2, 5, b'/bin/prog', 0x800600000) + pc_sample(3, 5, 0x401000) +
		pc_sample(3, 5, 0x800600010)" >log
	decodes log <<-END
		1|samples|/bin/prog|0x401000|1
		1|samples|[interpreter]|0x800600010|1
	END
	head -c -4 log >short
	fails 1 "a record is cut short" prof-decode short
	decodes --salvage short <<<'1|samples|/bin/prog|0x401000|1'
}

@test "hwpmc: a soft event with no period, a chain from the kernel into a program, and times" {
	for target in pointer=8 pointer=4; do
		sampled "hwpmc,14,$target" "initialize(hertz=10) + allocate(7, 1, 0, b'LOCK') + execs(2, 5, b'/bin/prog') +
			sample(30, 5, 0xc0001010, 0xc0001020, 0x401000, 0x401100, user=False) + sample(55, 5, 0x401000) +
			map_in(60, -1, 0xc0001000, b'/boot/kernel/kernel')" >log
		decodes --label time log <<-END
			1|LOCK|[kernel]|segment+0x10|1|[kernel]|segment+0x20|1|/bin/prog|0x401001|1|/bin/prog|0x401100|1|time|label|0
			1|LOCK|/bin/prog|0x401000|1|time|label|2
		END
	done
	sampled hwpmc,14 "initialize() + sample(3, 5, 0x1000)" >log
	fails 1 "need times" prof-decode --time 1-2 log
}

@test "a linker map is named as one" {
	cc -xc - -Wl,-Map=prog.map -o prog <<<'int main(void) { return 0; }'
	fails 1 "this is a linker map" prof-decode prog.map
}
