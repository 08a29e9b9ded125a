#!/usr/bin/env bats
# prof-decode on each gmon dialect. The files are constructed, so the records are known.
load common

RECORDS='sample|7|seconds/100|-|0x1004|4
sample|300|seconds/100|-|0x103c|4'

@test "GNU gmon of each pointer width and byte order" {
	local pointer order
	for pointer in 4 8; do
		for order in '<' '>'; do
			gmon 'header() + histogram(0x1000, 0x1040, 16, {1: 7, 15: 300}) +
			      arc(0x1010, 0x1025, 4000000000) + blocks({0x1008: 9})' $pointer "$order" >g
			same "$(prof-decode g | records)" "$RECORDS
arc|4000000000|calls|-|0x1025|1|-|-|-|-|0x1010|$((2 * pointer))
block|9|runs|-|0x1008|1"
		done
	done
}

@test "gzip, pipes and files joined by cat" {
	gmon 'header() + histogram(0x1000, 0x1040, 16, {1: 7})' >a
	gmon 'header() + histogram(0x1000, 0x1040, 16, {15: 300})' 4 '>' >b
	same "$(cat a b | prof-decode | records)" "$RECORDS"
	same "$(gzip -c a b | prof-decode - | records)" "$RECORDS"
	gmon 'bsd(0x1000, 0x1040, 16, {1: 7}) + bsd(0x1000, 0x1040, 16, {15: 300})' >joined
	same "$(prof-decode joined | records)" "$RECORDS"
}

@test "a bin holds the address that glibc sampled, though its bins drift" {
	local pc
	for pc in $((0x1000)) $((0x1700)) $((0x1e02)) $((0x22c6)); do
		gmon "header() + glibc_histogram(0x1000, 0x22c8, {$pc: 1})" | prof-decode | grep ^sample >line
		read -r _ _ _ _ address size _ <line
		((address <= pc && pc < address + size && size <= 4))
	done
}

@test "other bins are spread evenly, and several histograms are kept" {
	gmon 'header() + histogram(0x100, 0x10a, 3, {0: 1, 1: 2, 2: 3}) + histogram(0x900, 0x910, 1, {0: 4})' 4 >g
	same "$(prof-decode g | cut -s -f2,5,6 | records)" '1|0x100|4
2|0x104|3
3|0x107|3
4|0x900|16'
}

@test "glibc's 64-bit count of blocks, and version 0" {
	gmon 'header() + blocks({0x10: 2**40, 0x20: 3}, "Q")' >wide
	same "$(prof-decode wide | total block)" 1099511627779
	gmon 'header(0) + pack("BI", 2, 1) + b"a.c\0" + pack("AA", 5, 0x30) + b"a.c\0f\0" + pack("i", 7)' >old
	same "$(prof-decode old | records)" 'block|5|runs|-|0x30|1'
}

@test "records that fit both pointer widths need --pointer" {
	gmon 'header() + b"\1" * 273' >g
	fails 1 '--pointer' prof-decode g
	same "$(prof-decode --pointer 32 g | records | wc -l)" 21
	same "$(prof-decode --pointer 64 g | records | wc -l)" 13
}

@test "OpenOCD: little-endian bins for a big-endian target, and Windows' text mode" {
	gmon 'header() + histogram(0x1000, 0x1004, 2, {0: 0x0500})' 4 '>' >swapped
	same "$(prof-decode swapped | total sample)" 5
	gmon '(header() + histogram(0x1000, 0x1008, 4, {0: 10, 3: 2})).replace(b"\n", b"\r\n")' 4 >text
	same "$(prof-decode text | cut -s -f2,5 | records)" '10|0x1000
2|0x1006'
}

@test "Espressif: a flash dump, with bins of exactly 4 bytes" {
	gmon 'pack("I12x", 89) + header() + histogram(0x1000, 0x1041, 18, {1: 7, 15: 300}) + b"\xff" * 99' 4 >g
	same "$(prof-decode g | records)" "$RECORDS"
}

@test "LD_PROFILE: arcs are relative, and the table has empty slots" {
	local pointer
	for pointer in 4 8; do
		gmon 'header(0x1ffff) + bytes(3) + histogram(0x1000, 0x1040, 16, {1: 7, 15: 300}) +
		      pack("IIAAI", 1, 1, 0x15, 0x20, 6) + bytes(100)' $pointer >g
		same "$(prof-decode g | records)" "$RECORDS
arc|6|calls|-|0x1020|1|-|-|-|-|0x1015|1"
		contains "$(prof-merge -t gmon g | prof-decode)" origin=ld-profile
	done
}

@test "4.4BSD and old BSD of each pointer width and byte order" {
	local pointer order arc='arc|9|calls|-|0x1025|1|-|-|-|-|0x1014|4'
	for pointer in 4 8; do
		for order in '<' '>'; do
			gmon 'bsd(0x1000, 0x1040, 16, {1: 7, 15: 300}, spare=32) + bsd_arc(0x1014, 0x1025, 9)' $pointer "$order" >g
			same "$(prof-decode g | records)" "$RECORDS"$'\n'"$arc"
			gmon 'old_bsd(0x1000, 0x1040, 16, {1: 7, 15: 300}) + bsd_arc(0x1014, 0x1025, 9)' $pointer "$order" >g
			same "$(prof-decode --rate 100 g | records)" "$RECORDS"$'\n'"$arc"
		done
	done
	gmon 'old_bsd(0x1000, 0x1040, 16, {1: 7}, padding=4)' >padded
	same "$(prof-decode padded | records)" 'sample|7|samples|-|0x1004|4'
}

@test "FreeBSD's wide bins, and MinGW's dirty padding" {
	gmon 'bsd(0x1000, 0x1042, 16, {15: 5 * 10**9}, rate=0, spare=64, code="Q")' >wide
	same "$(prof-decode wide | records)" 'sample|5000000000|samples|-|0x103c|4'
	gmon 'bsd(0x401000, 0x401040, 16, {}) + bsd_arc(0x401014, 0x401025, 2**33 + 9) + bsd_arc(0x401018, 0x401025, 2**33 + 1)' >mingw
	same "$(prof-decode mingw | total arc)" 10
	same "$(prof-decode --arc-bits 64 mingw | total arc)" $((2 ** 34 + 10))
	gmon 'bsd(0x1000, 0x1040, 16, {}) + bsd_arc(0x1014, 0x1025, 2**33) + bsd_arc(0x1018, 0x1025, 1)' >large
	same "$(prof-decode large | total arc)" $((2 ** 33 + 1))
}

@test "Apple: a library's range goes by its name, less its load address" {
	gmon 'apple((5, pack("IA", 1, 0x7000) + b"/usr/lib/libm\0"),
	            (1, bsd(0x1000, 0x1040, 16, {1: 7, 15: 300})), (1, bsd(0x7100, 0x7140, 16, {0: 2})),
	            (3, pack("AAII", 0x1014, 0x7104, 6, 1)))' >g
	same "$(prof-decode g | records)" "$RECORDS
sample|2|seconds/100|/usr/lib/libm|0x100|4
arc|6|calls|/usr/lib/libm|0x104|1|-|-|-|-|0x1014|4"
}

@test "damage gets file, offset and cause, and --salvage keeps what precedes it" {
	gmon 'header() + histogram(0x1000, 0x1040, 16, {1: 7, 15: 300}) + arc(1, 2, 3)[:9]' >cut.gmon
	fails 1 'cut.gmon: offset 0x5d: an arc is cut short' prof-decode cut.gmon
	same "$(prof-decode --salvage cut.gmon | records)" "$RECORDS"
	gmon 'header() + histogram(0x1000, 0x1040, 16, {})[:-8]' >bins
	fails 1 'bins: offset 0x3d: 16 bins declared, room for 12' prof-decode --salvage bins
	gmon 'header() + histogram(0x1000, 0x1040, 16, {}) + b"\7"' >tag
	fails 1 'tag: offset 0x5d: unknown record tag 7' prof-decode tag
}

@test "foreign files are named for what they are" {
	: >empty
	fails 1 'empty: offset 0x0: the file is empty' prof-decode empty
	fails 1 'this is a program' prof-decode "$BUILD/bin/prof-sum"
	printf 'Flat profile:\n\nEach sample counts as 0.01 seconds.\n' >report
	fails 1 "gprof's report" prof-decode report
	fails 1 'missing: No such file' prof-decode missing
}
