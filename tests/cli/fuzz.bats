#!/usr/bin/env bats
# The fuzz targets, on inputs that are known. tests/fuzz/README.md says what they check.
load common

# replay DIRECTORY: each target on the files in its folder there, of which it must have some.
# The libraries under it must print nothing.
replay() {
	local targets target
	targets=$("$BUILD/fuzz/replay")
	same "$(ls "$1")" "$(sort <<<"$targets")"
	for target in $targets; do
		timeout 60 "$BUILD/fuzz/replay" "$target" "$1/$target"/* 2>err | tail -n 1 ||
			echo "$target failed" >>err
		same "$(cat err)" ""
	done
}

@test "every fuzz target has a corpus, and survives it" {
	replay "$ROOT/tests/fuzz/corpus"
}

@test "every fuzz target has seeds, and survives them" {
	python3 -S "$ROOT/tests/fuzz/seeds.py" seeds
	replay seeds
	# A seed that its reader refuses would leave the fuzzer at the door.
	for folder in seeds/*; do
		[[ $folder == */@(binary|nm|machine|unwind|name|annotate) ]] || prof-decode "$folder"/* >/dev/null
	done
}

@test "a small binary whose sections all share its bytes is refused" {
	python3 -S - <<-'END'
		from struct import pack
		n, size = 4000, 1 << 20
		elf = pack("<16sHHI3QI6H", b"\x7fELF\2\1\1", 2, 62, 1, 0, 0, 64, 0, 64, 0, 0, 64, n, 0)
		elf += bytes(64) + pack("<II4Q24x", 0, 1, 6, 0x1000, 0, size) * (n - 1)
		open("elf", "wb").write(elf.ljust(size, b"\0"))
		pe = pack("<2s58xI4sHH12xHHH106xI128x", b"MZ", 64, b"PE", 0x8664, n, 240, 0x22, 0x20B, 16)
		pe = pe[:120] + pack("<II", 4096, 512) + pe[128:]
		pe += pack("<8s4I12xI", b".text", size, 0x1000, size, 512, 0x60000020) * n
		open("pe", "wb").write(pe.ljust(size + 512, b"\0"))
	END
	tabs <<<'sample|1|samples|-|0x1000|1' >in
	fails 1 'elf: damaged ELF file: its sections overlap' prof-symbolize elf <in
	fails 1 'pe: its sections exceed its size' prof-symbolize pe <in
}

@test "big-endian bins that we write are not taken for OpenOCD's" {
	gmon 'bsd(0x1000, 0x1008, 4, {1: 256})' 4 '>' | prof-decode | prof-encode -o gmon.out
	same "$(prof-decode gmon.out | total sample)" 256
}

@test "a long module that is also a row's name does not crash prof-diff" {
	for count in 1 900; do
		tabs >"$count" <<-END
			sample|$count|samples|[a rather long module]|-|-|[a rather long module]
			sample|$count|samples|a|-|-|f
		END
	done
	contains "$(prof-diff 1 900)" '[a rather long module]'
}
