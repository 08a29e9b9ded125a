#!/usr/bin/env bats
# perf.data. perf_stacks.bats has the stacks that need unwinding.
load common
load sampled

PROGRAM='comm(1, 7, b"prog", execs=True) + mmap(2, 7, 0x5000, 0x2000, 0x1000, b"/bin/prog")'

@test "file and pipe mode, in both byte orders, give the same stacks" {
	for form in file pipe; do
		for big in False True; do
			sampled "perf,big=$big" "$form($PROGRAM + sample(3, 7, 0x5010, 0x5100) * 3 +
				sample(4, 7, 0x5020) + sample(5, 7, 0x9000))" >perf.data
			decodes perf.data <<-END
				3|cpu-clock*1000|/bin/prog|+0x1010|1|/bin/prog|+0x1100|1
				1|cpu-clock*1000|/bin/prog|+0x1020|1
				1|cpu-clock*1000|[unknown]|0x9000|1
			END
		done
	done
}

@test "a sample sees the mappings of its own time, whatever the order in the file" {
	sampled perf "file(sample(9, 8, 0x5010) + sample(5, 8, 0x5010) + sample(7, 8, 0x5010) +
		sample(12, 7, 0x5010) + sample(12, 7, 0x5810) + sample(12, 7, 0x6010) + $PROGRAM +
		mmap(8, 8, 0x5000, 0x1000, 0, b'/bin/child') + comm(6, 8, b'child', execs=True) +
		mmap(11, 7, 0x5800, 0x800, 0x3000, b'/lib/patch') + fork(4, 7, 8))" >perf.data
	decodes perf.data <<-END
		2|cpu-clock*1000|/bin/prog|+0x1010|1
		1|cpu-clock*1000|[unknown]|0x5010|1
		1|cpu-clock*1000|/bin/child|+0x10|1
		1|cpu-clock*1000|/lib/patch|+0x3010|1
		1|cpu-clock*1000|/bin/prog|+0x2010|1
	END
}

@test "where mappings have no times, file order rules" {
	sampled perf,timed=False "file($PROGRAM + sample(9, 7, 0x5010) +
		mmap(0, 7, 0x5000, 0x1000, 0, b'//anon') + sample(1, 7, 0x5010))" >perf.data
	decodes perf.data <<-END
		1|cpu-clock*1000|/bin/prog|+0x1010|1
		1|cpu-clock*1000|/tmp/perf-7.map|0x5010|1
	END
}

@test "a junk return address is not taken for a change of context" {
	sampled perf "file($PROGRAM + sample(3, 7, 0x5010, 2**64 - 1, 0x5100))" >perf.data
	decodes perf.data <<<'1|cpu-clock*1000|/bin/prog|+0x1010|1|[unknown]|0xfffffffffffff000|1|/bin/prog|+0x1100|1'
}

@test "kernel frames resolve through kallsyms, and a fault at an entry stays in its function" {
	sampled perf "file($PROGRAM + mmap(0, -1, 0xffff1000, 0x9000, 0xffff1000, b'[kernel.kallsyms]_text') +
		sample(3, 7, KERNEL, 0xffff1110, 0xffff1210, USER, 0x5010, 0x5100) +
		sample(3, 7, KERNEL, 0xffff1110, USER, 0x5024, 0x5100, ip=0x5020))" >perf.data
	decodes perf.data <<-END
		1|cpu-clock*1000|[kernel]|_text+0x110|1|[kernel]|_text+0x210|1|/bin/prog|+0x1011|1|/bin/prog|+0x1100|1
		1|cpu-clock*1000|/bin/prog|+0x1020|1|/bin/prog|+0x1100|1
	END
	printf 'ffffffff81000%s T %s\n' 000 _text 100 fault 200 entry 300 _etext >kallsyms
	same "$(prof-decode perf.data | prof-symbolize -k kallsyms | grep -F kernel | records | cut -d'|' -f7,13)" "fault|entry"
}

@test "a deferred user chain joins its samples, however many rounds later it comes" {
	sampled perf "file($PROGRAM + sample(3, 7, KERNEL, 0xff10, DEFERRED, 77) * 2 + ROUND * 3 +
		sample(4, 7, DEFERRED, 78, ip=0x5020) + deferred(5, 78, 0x5020, 0x5200) + ROUND * 3 +
		deferred(6, 77, 0x5010, 0x5100) + ROUND * 3 + sample(7, 7, KERNEL, 0xff20, DEFERRED, 79))" >perf.data
	decodes perf.data <<-END
		2|cpu-clock*1000|[kernel]|0xff10|1|/bin/prog|+0x1011|1|/bin/prog|+0x1100|1
		1|cpu-clock*1000|/bin/prog|+0x1020|1|/bin/prog|+0x1200|1
		1|cpu-clock*1000|[kernel]|0xff20|1|[unknown]|[truncated]
	END
}

@test "a chain that the kernel stopped at its limit is truncated" {
	sampled perf "file($PROGRAM + sample(3, 7, 0x5010, 0x5100) + sample(3, 7, 0x5020), [attr(max_stack=2)])" >perf.data
	decodes perf.data <<-END
		1|cpu-clock*1000|/bin/prog|+0x1010|1|/bin/prog|+0x1100|1|[unknown]|[truncated]
		1|cpu-clock*1000|/bin/prog|+0x1020|1
	END
}

@test "a call that ends its mapping stays in its module" {
	sampled perf "file($PROGRAM + mmap(2, 7, 0x7000, 16, 0, b'/lib/next') + sample(3, 7, 0x7000, 0x7000))" >perf.data
	decodes perf.data <<<'1|cpu-clock*1000|/lib/next|+0x0|1|/bin/prog|+0x3000|1'
}

@test "the last branch record gives the callers, and a full one is truncated" {
	for index in False True; do
		sampled perf "file($PROGRAM + sample(3, 7, 0x5010, 0xbad, tail=calls((0x5100, 0x5000), hw_index=$index)) +
			sample(3, 7, KERNEL, 0xff10, USER, 0x5020, tail=calls((0x5100, 0x5000), (0x5200, 0x50f0), hw_index=$index)),
			[attr(branches=0x800 | $index << 17)], features={28: pack('I', 1) + string(b'branches') + string(b'2')})" >perf.data
		decodes perf.data <<-END
			1|cpu-clock*1000|/bin/prog|+0x1010|1|/bin/prog|+0x1101|1
			1|cpu-clock*1000|[kernel]|0xff10|1|/bin/prog|+0x1021|1|/bin/prog|+0x1101|1|/bin/prog|+0x1201|1|[unknown]|[truncated]
		END
	done
}

@test "off-CPU time has its thread, period and stack in the raw data" {
	sampled perf "file($PROGRAM + sample(2**64 - 9, 0, 1, tail=off_cpu(7, 5000, 0x5010, 0x5100)),
		[attr(10, more=RAW)], [b'offcpu-time'])" >perf.data
	decodes perf.data <<<'1|offcpu-time*5000|/bin/prog|+0x1010|1|/bin/prog|+0x1100|1'
	same "$(gzip <perf.data | prof-decode)" "$(prof-decode perf.data)"
}

@test "BPF programs have their names while they are loaded" {
	sampled perf "file(ksymbol(2, 0xff00, 64, b'bpf_prog_1_drop') + sample(3, 7, KERNEL, 0xff10) +
		ksymbol(4, 0xff00, 64, b'bpf_prog_1_drop', removed=True) + sample(5, 7, KERNEL, 0xff10))" >perf.data
	decodes perf.data <<-END
		1|cpu-clock*1000|[bpf]|bpf_prog_1_drop
		1|cpu-clock*1000|[kernel]|0xff10|1
	END
}

@test "generated code belongs to the symbol map of its own process" {
	sampled perf "file(mmap(1, 7, 0x5000, 64, 0, b'//anon') + mmap(1, 8, 0x5000, 64, 0, b'[anon:jit]') +
		sample(3, 7, 0x5010) + sample(3, 8, 0x5010))" >perf.data
	decodes perf.data <<-END
		1|cpu-clock*1000|/tmp/perf-7.map|0x5010|1
		1|cpu-clock*1000|/tmp/perf-8.map|0x5010|1
	END
}

@test "a hardware trace alone is refused, and beside samples it is reported" {
	sampled perf "file($PROGRAM + aux(64))" >perf.data
	fails 1 "perf inject --itrace" prof-decode perf.data
	sampled perf "file($PROGRAM + aux(64) + sample(3, 7, 0x5010))" >perf.data
	decodes perf.data 2>err <<<'1|cpu-clock*1000|/bin/prog|+0x1010|1'
	contains "$(cat err)" "AUX data"
}

@test "a 32-bit big-endian file keeps its features" {
	sampled perf,pointer=4,big=True "file($PROGRAM + sample(3, 7, 0x5010), names=[b'mine'], build_ids=[(b'/bin/prog', b'ab')])" >perf.data
	decodes perf.data <<<'1|mine*1000|/bin/prog|+0x1010|1'
	contains "$(prof-decode perf.data)" "build-id=6162"
}

@test "the kinds of core of a hybrid processor have one total, unless one is asked for" {
	for names in "b'cpu_core/cycles/P', b'cpu_atom/cycles/P'" "b'cpu_core/cycles:P/', b'cpu_atom/cycles:P/'"; do
		sampled perf "file($PROGRAM + sample(3, 7, 0x5010) + sample(3, 7, 0x5010, event=2) * 2,
			[attr(4 << 32, 0), attr(10 << 32, 0)], [$names])" >perf.data
		decodes perf.data <<<'3|cycles*1000|/bin/prog|+0x1010|1'
		decodes --event cycles perf.data <<<'3|cycles*1000|/bin/prog|+0x1010|1'
		decodes --event cpu_atom/cycles perf.data <<<'2|cpu_atom:cycles*1000|/bin/prog|+0x1010|1'
	done
}

@test "random recordings give the stacks of their model as a file, a pipe, compressed and in threads" {
	for seed in 1 2 3; do
		python3 -S "$FIXTURES/random_recording.py" "$seed" >expected
		for form in file pipe compressed threads; do
			decodes --label thread "$form" <expected
		done
		same "$(prof-decode <(cat file))" "$(prof-decode file)"
	done
	rm threads/data.0
	fails 1 "threads/data.0: No such file" prof-decode threads
	mv threads/data header
	fails 1 "name the directory" prof-decode header
}

@test "memory does not follow the number of samples" {
	sanitized && skip "the sanitizer holds on to freed memory"
	peak() {
		sampled perf "pipe($PROGRAM + (sample(3, 7, 0x5010) * 1000 + ROUND) * $1)" >perf.data
		command time -f %M -o file.kb prof-decode perf.data | total sample
		gzip -1 <perf.data | command time -f %M -o pipe.kb prof-decode | total sample
	}
	same "$(peak 100)" $'100000\n100000'
	read -r file pipe < <(paste file.kb pipe.kb)
	same "$(peak 1000)" $'1000000\n1000000'
	(($(<file.kb) < file + 8000 && $(<pipe.kb) < pipe + 8000))
}

@test "events are told apart, named and chosen; varying periods are added" {
	local samples="$PROGRAM + sample(3, 7, 0x5010, period=5) + sample(3, 7, 0x5010, period=6) + sample(3, 7, 0x5010, event=2)"
	sampled perf "pipe($samples, [attr(0, 0), attr(1, 0)], [b'cycles:ppp', b'cpu/inst/u'])" >perf.data
	decodes perf.data <<-END
		11|cycles@2|/bin/prog|+0x1010|1
		1|cpu:inst*1000|/bin/prog|+0x1010|1
	END
	decodes --event cycles perf.data <<<'11|cycles@2|/bin/prog|+0x1010|1'
	fails 1 "no event 'branches'; it has: cycles:ppp" prof-decode --event branches perf.data
	sampled perf "file($samples, [attr(0, 0), attr(0, 0)], [b'cycles:u', b'cycles:k'])" >perf.data
	same "$(prof-decode perf.data | records | cut -d'|' -f3)" $'cycles:u@2\ncycles:k*1000'
}

@test "a group's leader samples for its members" {
	sampled perf "file($PROGRAM + sample(3, 7, 0x5010, counters=[10, 4]) + sample(4, 7, 0x5020, counters=[30, 4]),
		[attr(0, 0, group=True), attr(1, 0, group=True)])" >perf.data
	decodes perf.data <<-END
		10|cycles@1|/bin/prog|+0x1010|1
		20|cycles@1|/bin/prog|+0x1020|1
		1|instructions*4|/bin/prog|+0x1010|1
	END
}

@test "processes and threads are chosen and labelled" {
	sampled perf "file($PROGRAM + fork(3, 7, 7, tid=9) + fork(3, 7, 8) + sample(4, 7, 0x5010, tid=9) +
		comm(5, 7, b'a worker', tid=9) + sample(6, 7, 0x5010, tid=9) + sample(6, 8, 0x5010))" >perf.data
	labels() { prof-decode "$@" perf.data | records | cut -d'|' -f2,13 | sort | paste -sd,; }
	same "$(labels --label process)" "1|prog-8,2|prog-7"
	same "$(labels --label thread)" "1|a worker-7/9,1|prog-7/9,1|prog-8/8"
	same "$(labels --label comm)" "1|a worker,2|prog"
	same "$(labels --pid 7)" 2
	same "$(labels --pid 1,8 --pid 7)" 3
	same "$(labels --comm 'a worker')" 1
	same "$(labels --comm 'a*')" 1
	same "$(labels --comm 'p?og,[a] *')" 3
	same "$(prof-decode --label process --label thread --label file --pid 8 perf.data | records | cut -d'|' -f10,13,16,19,22,25)" \
		"thread|prog-8/8|process|prog-8|file|perf.data"
	contains "$(labels --pid 99 2>&1)" "no sample is of the chosen processes"
	fails 2 "--pid takes process ids" prof-decode --pid prog perf.data
	fails 1 "--pid needs process ids, which the folded format" prof-decode --pid 7 <<<"main 1"
}

@test "--time and --label time count from the first sample, whoever took it" {
	sampled perf "file($PROGRAM + b''.join(sample(10**9 * 50 + 250000000 * i, 7, 0x5010) for i in range(1, 12)) +
		sample(10**9 * 50, 8, 0x5010))" >perf.data
	seconds() { prof-decode --pid 7 --label time "$@" perf.data | records | cut -d'|' -f13,2 | paste -sd,; }
	same "$(seconds)" "3|0,4|1,4|2"
	same "$(seconds --time 1-2)" "4|1"
	same "$(seconds --time 1.5-)" "2|1,4|2"
	same "$(seconds --time -0.5)" "1|0"
	contains "$(seconds --time 9-10 2>&1)" "no sample is of the chosen"
	for range in 2 3-2 a-b 1-2-3; do
		fails 2 "--time takes a range" prof-decode --time "$range" perf.data
	done
	fails 1 "--time needs times, which the folded format" prof-decode --time 1-2 <<<"main 1"
	prof-decode --label time perf.data >stream
	fails 1 "use prof-filter --focus label:time=SECOND" prof-decode --time 1-2 stream
	same "$(prof-filter --focus label:time=1 stream | total sample)" 4
}

@test "build ids come from the table and from mappings, and only used modules are listed" {
	sampled perf "file($PROGRAM + mmap(3, 7, 0x8000, 16, 0, b'/lib/a b', b'\x01\x02') + sample(4, 7, 0x8000, 0x5010) +
		mmap(5, 7, 0x8000, 16, 0, b'/lib/a b', b'\x03\x04') + sample(6, 7, 0x8000),
		build_ids=[(b'/bin/prog', b'\xab' * 8), (b'/lib/unused', b'\xcd')])" >perf.data
	same "$(prof-decode perf.data | grep '^#module' | sort)" '#module path=/bin/prog build-id=abababababababab
#module path=/lib/a\x20b build-id=0102
#module path=/lib/a\x20b\x20(build\x200304) build-id=0304'
}

@test "compressed records may straddle payloads, and perf's messages may follow them" {
	for kind in 81 83; do
		sampled perf "pipe(compressed($PROGRAM + sample(3, 7, 0x5010) * 20, 37, $kind)) +
			b'[ perf record: Woken up 1 times to write data ]\n'" >perf.data
		decodes perf.data <<<'20|cpu-clock*1000|/bin/prog|+0x1010|1'
	done
	sampled perf "pipe(record(81, b'not zstd at all!'))" >perf.data
	fails 1 "damaged zstd data" prof-decode perf.data
}

@test "lost samples and an unfinished recording are explained" {
	sampled perf "file($PROGRAM + sample(3, 7, 0x5010) + record(2, pack('QQ', 1, 12)), finished=False)" >perf.data
	decodes perf.data 2>err <<<'1|cpu-clock*1000|/bin/prog|+0x1010|1'
	contains "$(cat err)" "lost 12 samples"
	contains "$(cat err)" "did not finish"
}

@test "a recording that was killed on this boot is of the running kernel" {
	local now
	now=$(python3 -Sc 'import time; print(time.monotonic_ns())')
	sampled perf "file(mmap(0, -1, 0xff00, 64, 0xff00, b'[kernel.kallsyms]_text') +
		sample($now, 7, KERNEL, 0xff10), finished=False)" >perf.data
	contains "$(prof-decode perf.data)" "#module path=[kernel] release=$(uname -r)"
	touch -d '1 hour' perf.data
	[[ $(prof-decode perf.data) != *release=* ]]
}

@test "a damaged recording is refused, or salvaged on request" {
	sampled perf "file($PROGRAM + sample(3, 7, 0x5010) * 2)[:-60]" >perf.data
	fails 1 "cut short" prof-decode perf.data
	decodes --salvage perf.data <<<'1|cpu-clock*1000|/bin/prog|+0x1010|1'
	sampled perf "file(record(9, pack('6Q', 1, 0, 0, 0, 0, 2**61)))" >perf.data
	fails 1 "offset 0xf0: a record is too short" prof-decode perf.data
	sampled perf "file(sample(3, 7, 0x5010, event=5), [attr(), attr()])" >perf.data
	fails 1 "belongs to none of the events" prof-decode perf.data
}

@test "samples per function equal perf report's on a fresh recording" {
	cc -O1 -fno-omit-frame-pointer -o prog "$FIXTURES/forking.c"
	perf record -q -N -e cpu-clock:u -F 5000 -g -o perf.data ./prog || skip "perf cannot record here"
	expected=$(perf report -i perf.data --stdio --no-children -g none -F sample,dso,sym 2>/dev/null |
		awk '!/^#/ && $2 == "prog" && $4 ~ /^spin/ { print $4, $1 }' | sort)
	same "$(cut -d' ' -f1 <<<"$expected")" $'spin_child\nspin_parent'
	by_function() { prof-sum --tsv | awk -F'\t' '$8 ~ /^spin/ { print $8, $4 }' | sort; }
	same "$(prof-decode perf.data | prof-symbolize | by_function)" "$expected"
	same "$(perf script -i perf.data | prof-decode | by_function)" "$expected"
	same "$(perf script -i perf.data -G | prof-decode | by_function)" "$expected"
}

@test "the user frame under a system call keeps its function" {
	sampled perf "file($PROGRAM + sample(3, 7, KERNEL, 0xff10, USER, 0x5017, 0x5100))" >perf.data
	printf '%s\n' '1010 8 T getppid' '1018 8 T next' '10f0 10 T main' '1100 8 T after' >symbols
	same "$(prof-decode perf.data | sed 's,/bin/prog\t+,-\t,g' | prof-symbolize -S symbols 2>/dev/null | records | cut -d'|' -f13,19)" "getppid|main"
}

@test "a later build does not name a recording that has no build ids" {
	cc -O1 -o prog "$FIXTURES/forking.c"
	perf record -q -N --no-buildid-mmap -e cpu-clock:u -o - ./prog >perf.data || skip "perf cannot record here"
	prof-decode perf.data >before.prof
	contains "$(prof-symbolize <before.prof)" spin_child
	same "$(prof-decode <(cat perf.data))" "$(cat before.prof)"
	cc -O1 -Dspin_child=other_child -o later "$FIXTURES/forking.c"
	cat later >prog
	touch -d '1 minute' prog
	prof-decode perf.data >after.prof
	for stream in before.prof after.prof; do
		run -1 prof-symbolize <"$stream"
		contains "$output" "changed after the recording"
		[[ $output != *other_child* ]]
	done
}
