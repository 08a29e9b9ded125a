#!/usr/bin/env bats
# The text of perf script.
load common
load sampled

@test "call chains, odd names and inlined frames" {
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
		250|cycles@1|[kernel]|fault|/opt/my app (deleted)|inline|get|/opt/my app (deleted)|f(int, void (*)())|[unknown]|__GI_write|[unknown]|[unknown]|thread|label|Web 2 Content-10/11
		300|cycles@1|[unknown]|[unknown]|thread|label|dd-12/12
		100|cycles@1|/bin/dd|main|dd.c|12|thread|label|dd-12/12
	END
	same "$(prof-decode --comm dd script | total sample)" 400
	same "$(sed 's/$/\r/' script | expand | prof-decode)" "$(prof-decode script)"
}

@test "single lines, and fields left out" {
	printf '%16s 39654 19.1: %10d cycles:  7fa68b1f2d84 _dl_start+0x4 (/lib/ld.so)\n' cc1 4 dd 4 >script
	decodes script <<<'2|cycles*4|/lib/ld.so|_dl_start'
	printf 'java 19983 cycles:\nff10 write ([kernel.kallsyms])\n\n' >script
	decodes --pid 19983 script <<<'1|cycles|[kernel]|write'
	printf 'prog 12 %10d cycles:\n\t    1200 main\n\n' 77 >script
	decodes --pid 12 script <<<'1|cycles*77|main'
	echo "something else" >>script
	fails 1 "script:4: neither a sample nor a frame" prof-decode script
}

@test "source lines go to their frames, inlined ones too" {
	tabs >script <<-'END'
		p 1 5.1: 1 cycles:
		|    1119 get+0x1
		  get.h:3 (inlined)
		|    1119 sum+0x9 (/p)
		  get.h:3
		|    1200 main+0x1 (/p)
		  my dir/p.c:20
		|   27249 start+0x79 (/lib/libc.so.6)
		  libc.so.6[27249]

		   p 1 5.2: 1 cycles: 1200 main+0x1 (/p)
		  ??:0
		   p 1 5.3: 1 cycles: 1200 main+0x1 (/p)
		  p.c:21
	END
	decodes script <<-'END'
		1|cycles|/p|inline|get|get.h|3|/p|sum|/p|main|my dir/p.c|20|/lib/libc.so.6|start
		1|cycles|/p|main
		1|cycles|/p|main|p.c|21
	END
}

@test "errors in a hardware trace are reported, and are no samples" {
	local error=' instruction trace error type 1 time 5.0 cpu 0 pid 1 tid 1 ip 0 code 8: Lost trace data'
	printf '%s\np 1 5.1: 9 instructions:u: 10 f (/p)\n%s\nPERF_RECORD_FINISHED_ROUND\n' "$error" "$error" >script
	decodes script 2>err <<<'1|instructions*9|/p|f'
	contains "$(cat err)" "perf reported 2 errors"
}

@test "times select and label samples, and hybrid cores have one total" {
	printf 'p 1 %s: 1 %s/cycles/u: 10 f (/p)\n' 5.500000 cpu_core 6.4 cpu_atom 6.500000001 cpu_core 7.5 cpu_atom >script
	decodes --label time --time -2 script <<-'END'
		2|cycles|/p|f|time|label|0
		1|cycles|/p|f|time|label|1
	END
	fails 1 "need times, which its samples lack" prof-decode --time 1-2 <<<'p 1 cycles: 10 f (/p)'
}

@test "a cut within a line is refused, and --salvage keeps the whole samples" {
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

@test "a cut at any byte of a line is refused, unless only the newline is lost" {
	local text=$'p 1 5.1: 1 cycles: \n\t 10 f (/p)\n\t 20 g (/p)\n' length
	for ((length = 8; length < ${#text}; length++)); do
		printf %s "${text:0:length}" >script
		case ${text:length-1:1} in
		$'\n') ;;
		')') contains "$(prof-decode script | records)" "|f" ;;
		*) fails 1 "the last sample is cut short" prof-decode script ;;
		esac
	done
	printf '   p 1 5.1: 1 cycles: 10 f (/p)\n  ' >script
	fails 1 "the last sample is cut short" prof-decode script
	decodes --salvage script <<<'1|cycles|/p|f'
	printf 'p 1 5.2: 1 sched:sched_switch: prev_pid=1' >script
	same "$(prof-decode script | total sample)" 1
}

@test "a thread named with #, and the fields of an instruction" {
	printf '# cmdline : perf record\n#w 1 5.1: 1 cycles:\n\t 10 f (/p)\n insn: 89 07\n' >script
	printf '#w 1 5.2: 1 cycles:\n\t 10 f (/p)\n ilen: 2 insn: 89 07\n' >>script
	printf '   #w 1 5.3: 1 cycles: 10 f (/p) ilen: 2 insn: 89 07\n' >>script
	decodes --label comm script <<<'3|cycles|/p|f|comm|label|#w'
}
