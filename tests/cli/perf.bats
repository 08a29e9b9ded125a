#!/usr/bin/env bats
# perf.data, and the text of perf script.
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
		1|cpu-clock*1000|[anon]|0x5010|1
	END
}

@test "kernel frames resolve through kallsyms, and a fault at an entry stays in its function" {
	sampled perf "file($PROGRAM + mmap(0, -1, 0xffff1000, 0x9000, 0xffff1000, b'[kernel.kallsyms]_text') +
		sample(3, 7, KERNEL, 0xffff1110, 0xffff1210, USER, 0x5010, 0x5100) +
		sample(3, 7, KERNEL, 0xffff1110, USER, 0x5024, 0x5100, ip=0x5020))" >perf.data
	decodes perf.data <<-END
		1|cpu-clock*1000|[kernel]|+0x110|1|[kernel]|+0x210|1|/bin/prog|+0x1011|1|/bin/prog|+0x1100|1
		1|cpu-clock*1000|/bin/prog|+0x1020|1|/bin/prog|+0x1100|1
	END
	printf 'ffffffff81000%s T %s\n' 000 _text 100 fault 200 entry 300 _etext >kallsyms
	same "$(prof-decode perf.data | prof-symbolize -k kallsyms | grep -F kernel | records | cut -d'|' -f7,13)" "fault|entry"
}

@test "a deferred user chain joins its sample" {
	sampled perf "file($PROGRAM + sample(3, 7, KERNEL, 0xff10, DEFERRED, 77) + deferred(77, 0x5010, 0x5100))" >perf.data
	decodes perf.data <<<'1|cpu-clock*1000|[kernel]|0xff10|1|/bin/prog|+0x1011|1|/bin/prog|+0x1100|1'
}

@test "events are told apart, named and chosen; varying periods are added" {
	local samples="$PROGRAM + sample(3, 7, 0x5010, period=5) + sample(3, 7, 0x5010, period=6) + sample(3, 7, 0x5010, event=2)"
	sampled perf "pipe($samples, [attr(0, 0), attr(1, 0)], [b'cycles:ppp', b'cpu/inst/u'])" >perf.data
	decodes perf.data <<-END
		2|cycles*11/2|/bin/prog|+0x1010|1
		1|cpu:inst*1000|/bin/prog|+0x1010|1
	END
	decodes --event cycles perf.data <<<'2|cycles*11/2|/bin/prog|+0x1010|1'
	fails 1 "no event 'branches'; it has: cycles:ppp" prof-decode --event branches perf.data
	sampled perf "file($samples, [attr(0, 0), attr(0, 0)], [b'cycles:u', b'cycles:k'])" >perf.data
	same "$(prof-decode perf.data | records | cut -d'|' -f3)" $'cycles:u*11/2\ncycles:k*1000'
}

@test "a group's leader samples for its members" {
	sampled perf "file($PROGRAM + sample(3, 7, 0x5010, counters=[10, 4]) + sample(4, 7, 0x5020, counters=[30, 4]),
		[attr(0, 0, group=True), attr(1, 0, group=True)])" >perf.data
	decodes perf.data <<-END
		1|cycles*10/1|/bin/prog|+0x1010|1
		1|cycles*20/1|/bin/prog|+0x1020|1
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
	contains "$(labels --pid 99 2>&1)" "no sample is of the chosen processes"
	fails 2 "--pid takes process ids" prof-decode --pid prog perf.data
	fails 1 "--pid needs process ids, which the folded format" prof-decode --pid 7 <<<"main 1"
}

@test "build ids come from the table and from mappings, and only used modules are listed" {
	sampled perf "file($PROGRAM + mmap(3, 7, 0x8000, 16, 0, b'/lib/a b', b'\x01\x02') + sample(4, 7, 0x8000, 0x5010) +
		mmap(5, 7, 0x8000, 16, 0, b'/lib/a b', b'\x03\x04') + sample(6, 7, 0x8000),
		build_ids=[(b'/bin/prog', b'\xab' * 8), (b'/lib/unused', b'\xcd')])" >perf.data
	same "$(prof-decode perf.data | grep '^#module')" '#module path=/bin/prog build-id=abababababababab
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

@test "missing stacks, lost samples and an unfinished recording are explained" {
	sampled perf "file($PROGRAM + sample(3, 7, KERNEL, 0xff10, 0xff20) + record(2, pack('QQ', 1, 12)),
		[attr(dwarf=True)], finished=False)" >perf.data
	decodes perf.data 2>err <<<'1|cpu-clock*1000|[kernel]|0xff10|1'
	contains "$(cat err)" "perf script | prof-decode"
	contains "$(cat err)" "lost 12 samples"
	contains "$(cat err)" "did not finish"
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

@test "perf script: call chains, odd names and inlined frames" {
	tabs >script <<-'END'
		# captured on: today
		Web 2 Content 10/11 [003] 5.000001:        250 cycles:u:
		|    ffffffff81000010 fault+0x10 ([kernel.kallsyms])
		|                1119 get+0x1 (inlined)
		|                1119 f(int, void (*)()).cold+0x9 (/opt/my app (deleted))
		|                2000 __GI_write+0x2 (inlined)
		|                3000 [unknown] ([unknown])

		dd 12 [000] 5.000002: PERF_RECORD_COMM exec: dd:12/12
		dd 12 [000] 5.000003:        300 cycles:u:

		dd 12 [000] 5.000004:        100 cycles:u:
		|                1200 main (/bin/dd)
		  dd.c:12
	END
	decodes --label thread script <<-'END'
		1|cycles*250/1|[kernel]|fault|/opt/my app (deleted)|inline|get|/opt/my app (deleted)|f(int, void (*)())|[unknown]|__GI_write|[unknown]|[unknown]|label|Web 2 Content-10/11
		1|cycles*300/1|[unknown]|[unknown]|label|dd-12/12
		1|cycles*100/1|/bin/dd|main|label|dd-12/12
	END
	same "$(prof-decode --comm dd script | total sample)" 2
	same "$(sed 's/$/\r/' script | expand | prof-decode)" "$(prof-decode script)"
}

@test "perf script: single lines, and fields left out" {
	printf '%16s 39654 19.1: %10d cycles:  7fa68b1f2d84 _dl_start+0x4 (/lib/ld.so)\n' cc1 4 dd 4 >script
	decodes script <<<'2|cycles*4|/lib/ld.so|_dl_start'
	printf 'java 19983 cycles:\nff10 write ([kernel.kallsyms])\n\n' >script
	decodes --pid 19983 script <<<'1|cycles|[kernel]|write'
	printf 'prog 12 %10d cycles:\n\t    1200 main\n\n' 77 >script
	decodes --pid 12 script <<<'1|cycles*77|main'
	echo "something else" >>script
	fails 1 "script:4: neither a sample nor a frame" prof-decode script
}

@test "perf script: glibc's functions that perf calls inlined keep their library" {
	tabs >script <<-'END'
		p 1 5.1: 1 cycles:
		|    98f30 arena_for_chunk+0x40 (inlined)
		|    98f30 __GI___libc_free+0x40 (inlined)
		|     1200 clone+0x1 (inlined)

		p 1 5.2: 1 cycles:
		|      900 __GI__dl_debug_state+0x1 (inlined)
		|    27249 start+0x79 (/lib/libc.so.6)

	END
	decodes script <<-'END'
		1|cycles|/lib/libc.so.6|inline|arena_for_chunk|/lib/libc.so.6|__GI___libc_free|[unknown]|clone
		1|cycles|[unknown]|__GI__dl_debug_state|/lib/libc.so.6|start
	END
	printf 'p 1 5.3: 1 cycles:\n\t 99000 exp (/lib/libm.so.6)\n\t 98000 pow (/lib/libm.so.6)\n' >>script
	contains "$(prof-decode script | records)" '[unknown]|-|-|__GI___libc_free'
}

@test "perf script: a cut within a line is refused, and --salvage keeps the whole samples" {
	local whole=$'p 1 5.1: 1 cycles:\n\t 10 f+0x1 (/p)\n\t 20 main+0x2 (/p)\n\n' rest
	local heading='p 1 5.2: 1 cycles:' leaf=$'\n\t 10 f (/p)\n\t'
	for rest in 'p 1' 'p 1 5.2: 1 cyc' "$heading" "$heading"$'\n\t 1' "$heading$leaf 20 ma" "$heading$leaf 20 main (/"; do
		printf %s "$whole$rest" >script
		fails 1 "the last sample is cut short" prof-decode script
		decodes --salvage script <<<'1|cycles|/p|f|/p|main'
	done
	printf ' p 1 5.1: 1 cycles: 10 f (/p)\n p 1 5.2: 1 cycles: 20 ma' >script
	fails 1 "script:2: the last sample is cut short" prof-decode script
	printf ' p 1 5.1: 1 cycles: 10 f (/p)\n p 1 5.2: 1 sched:sched_switch: prev_pid=1\n' >script
	same "$(prof-decode script | total sample)" 2
}

@test "perf script: a thread named with #, and the fields of an instruction" {
	printf '# cmdline : perf record\n#w 1 5.1: 1 cycles:\n\t 10 f (/p)\n insn: 89 07\n' >script
	printf '#w 1 5.2: 1 cycles:\n\t 10 f (/p)\n ilen: 2 insn: 89 07\n' >>script
	printf '   #w 1 5.3: 1 cycles: 10 f (/p) ilen: 2 insn: 89 07\n' >>script
	decodes --label comm script <<<'3|cycles|/p|f|label|#w'
}
