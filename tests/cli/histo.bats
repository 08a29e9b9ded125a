#!/usr/bin/env bats
# prof-histo: bars, maps and reassigned streams.
load common

system() {
	tabs <<-'EOF'
		sample|300|seconds/1024|src/kernel/kernel|0x100|1|switch_task
		sample|120|seconds/1024|src/kernel/kernel|0x200|1|copy_message
		sample|2|seconds/1024|src/kernel/kernel|0x300|1|idle_loop
		sample|75|seconds/1024|src/servers/vfs/vfs|0x100|1|path_lookup
		sample|3|seconds/1024|ghost|0x100|1|[unknown]
		sample|300|seconds/1024|[idle]|-|-|[idle]
		sample|200|seconds/1024|[user]|-|-|[user]
	EOF
}

@test "a whole system has sprofalyze's layout" {
	system | prof-histo >report
	same "$(sed -n 1,27p report)" "$(
		cat <<-'EOF'
			Showing processes and functions using at least   1% time.

			  System process ticks:        500 ( 50%)
			    User process ticks:        200 ( 20%)          Details of system process
			       Idle time ticks:        300 ( 30%)          samples, aggregated and
			                        ----------  ----           per process, are below.
			           Total ticks:       1000 (100%)

			--------------------------------------------------------------------------------
			Total system process time                                            500 samples
			--------------------------------------------------------------------------------
			   kernel            switch_task *******************                  300  60.0%
			   kernel           copy_message *******                              120  24.0%
			      vfs            path_lookup ****                                  75  15.0%
			    ghost              [unknown]                                        3   0.6%
			                           <  1%                                        2   0.4%
			--------------------------------------------------------------------------------
			total                                                                 500 100.0%

			--------------------------------------------------------------------------------
			kernel                                           84.4% of system process samples
			--------------------------------------------------------------------------------
			            switch_task *****************************                 300  71.1%
			           copy_message ***********                                   120  28.4%
			                  <  1%                                                 2   0.5%
			--------------------------------------------------------------------------------
			kernel                                                                422 100.0%
		EOF
	)"
	grep -E '^processes <  1% .* 0.6% of system process samples$' report
}

@test "the cut-off keeps a row that meets it, and never takes the unknown samples" {
	system | prof-histo -p 15 | grep -E 'vfs +path_lookup .* 75 '
	system | prof-histo -p 15.5 | grep -E '<15.5% .* 77 +15.4%'
	system | prof-histo -p 100 | grep -E '\[unknown\] +3 '
	system | prof-histo -p 0 >report
	grep idle_loop report
	run ! grep '<' report
}

@test "rows go by line, file, module or address" {
	tabs >in <<-'EOF'
		sample|3|samples|a/x.so|0x10|1|f|f.c|7
		sample|2|samples|a/x.so|0x14|1|f|f.c|7
		sample|5|samples|b/x.so|0x10|1|g|g.c|1
	EOF
	prof-histo --by line in | grep -E 'a/x.so +f.c:7 \*+ +5 +50.0%'
	prof-histo --by file in | grep -E 'b/x.so +g.c \*+ +5 +50.0%'
	prof-histo --by module in | grep -E '^ +b/x.so \*+ +5 +50.0%'
	prof-histo --by address in | grep -E 'a/x.so +0x14 \*+ +2 +20.0%'
}

@test "stacks count at their first frame, and each unit has a report" {
	tabs >in <<-'EOF'
		sample|3|cycles*10|m|0x10|1|leaf|-|-|m|0x50|1|main
		sample|1|cycles*70|m|0x60|1|main
		sample|9|faults|m|0x60|1|main
	EOF
	prof-histo in >report
	grep -E 'leaf \*+ +30.00 +30.0%' report
	grep -E 'main \*+ +9 100.0%' report
	same "$(prof-histo --unit cycles --tsv in | cell main self)" 70
}

@test "lines fit the terminal, whatever the names" {
	local columns name
	name=$(printf 'é%.0s' {1..300})
	{
		system
		echo "sample|900|seconds/1024|$name|0x1|1|$name"
		echo "sample|900|seconds/1024|m|0x1|1|a_very_long_namespace::and_its_class<int>::method(char*)"
	} | tabs >in
	for columns in 40 64 80 133; do
		python3 -S - "$columns" <<-'EOF'
			import os, pty, subprocess, sys, termios, fcntl, struct
			columns = int(sys.argv[1])
			ours, theirs = pty.openpty()
			fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
			child = subprocess.Popen(["prof-histo", "in"], stdout=theirs)
			os.close(theirs)
			text = b""
			try:
			    while more := os.read(ours, 4096):
			        text += more
			except OSError:
			    pass
			assert child.wait() == 0
			assert max(map(len, text.decode().splitlines())) == columns, text
			assert b"method" in text
		EOF
	done
	same "$(prof-histo --columns 100 in | grep -m1 '^-' | tr -d '\n' | wc -c)" 100
}

@test "a map shares a bin by overlap and names the hottest function" {
	tabs >in <<-'EOF'
		sample|12|seconds/100|-|0x1c|12|a
		sample|9|seconds/100|-|0x28|4|z
		sample|1|seconds/100|-|0x100|1|far
	EOF
	prof-histo --width 16 in >report
	same "$(awk '/0x/ { gsub(/\*/, ""); $1 = $1; print }' report)" "0x10 a 4 18.2%
0x20 z, ... 17 77.3%
0x100 far 1 4.5%"
}

@test "exact addresses become the bins of a gmon file" {
	tabs >in <<-'EOF'
		#module path=- pointer=8 order=little
		sample|3|seconds/100|-|0x1001|1|f
		sample|4|seconds/100|-|0x100f|1|g
		sample|5|seconds/100|-|0x1040|1|h
		arc|2|calls|-|0x1040|1|h|-|-|-|0x1000|16|f
	EOF
	prof-histo --stream --width 16 in >out
	same "$(grep '^#histogram' out)" \
		"#histogram low=0x1000 high=0x1050 bins=5 unit=seconds/100 origin=chosen"
	prof-merge out | prof-encode -t gmon | prof-decode >back
	same "$(records <back | grep ^sample)" "sample|7|seconds/100|-|0x1000|16
sample|5|seconds/100|-|0x1040|16"
	same "$(total arc <back)" 2
}

@test "regrouped bins keep the old range, and fractions are refused by the encoder" {
	tabs >in <<-'EOF'
		#module path=- pointer=8 order=little
		#histogram low=0x1004 high=0x1104 bins=64 unit=seconds/100 origin=gnu covers=text
		sample|1|seconds/100|-|0x1044|4
		sample|2|seconds/100|-|0x1048|4
	EOF
	same "$(prof-histo --stream --width 32 in | grep '^#histogram' | grep -v rebinned)" \
		"#histogram low=0x1000 high=0x1120 bins=9 unit=seconds/100 origin=chosen"
	prof-histo --stream --width 2 in >halves
	same "$(total sample <halves)" 3
	run -1 prof-encode -t gmon -o out.gmon halves
	[[ ! -e out.gmon ]]
	same "$(prof-histo --stream in | awk '/^#histogram/ { print $NF }')" rebinned=yes
	prof-histo --stream --by address in | grep 'origin=gnu'
}

@test "far addresses get ranges of their own, and the last address fits" {
	printf 'sample|1|samples|-|%s|1\n' 0x10 0xffffffff81000000 0xffffffffffffffff | tabs >in
	prof-histo --stream --width 16 in >out
	same "$(grep -c '^#histogram .* bins=1 ' out)" 2
	same "$(total sample <out)" 3
}

@test "a stream by function keeps callers and labels, and adds equal records" {
	tabs >in <<-'EOF'
		sample|2|cycles*30/2|m|0x10|1|f|f.c|1|m|0x50|1|main|m.c|5|-|-|label|rank0
		sample|1|cycles*20/1|m|0x14|1|f|f.c|2|m|0x58|1|main|m.c|6|-|-|label|rank0
	EOF
	same "$(prof-histo --stream in | records)" \
		"sample|50|cycles@3|m|-|-|f|-|-|m|-|-|main|-|-|-|-|label|rank0"
}

@test "misuse, bad input and bins too wide for the buckets are refused" {
	echo 'sample|1|samples|-|0x0|1152921504606846976' | tabs >wide
	fails 1 "give a larger --width" prof-histo --width 1 wide
	fails 2 "no other --by" prof-histo --width 4 --by line wide
	fails 2 "--width takes a whole number" prof-histo --width 0 wide
	fails 2 "--stream takes none" prof-histo --stream -p 1 wide
	echo '#error prof-decode: cut short' >>wide
	fails 1 "cut short" prof-histo wide
	fails 1 "cut short" prof-histo --stream wide
	grep '^#error' fails.out
}

@test "an empty stream is explained" {
	run -0 prof-histo <<<'#prof 1'
	contains "$output" "no samples"
}

@test "--whole carries fractions along each module, and keeps the total" {
	tabs >in <<-'EOF'
		#module path=- pointer=8 order=little
		#histogram low=0x1000 high=0x1060 bins=8 unit=seconds/100 origin=gnu
		sample|2|seconds/100|-|0x100c|12
		sample|1|seconds/100|-|0x103c|12
		sample|7|seconds/100|-|0x1054|12
	EOF
	prof-histo --stream --width 16 in >shares
	fails 1 "prof-histo --stream --whole" prof-encode -t gmon shares
	# The shares are 2/3, 4/3, 1/3, 2/3 and 7.
	same "$(prof-histo --stream --whole --width 16 in | prof-merge | prof-encode -t gmon | prof-decode | records)" \
		"sample|1|seconds/100|-|0x1000|16
sample|1|seconds/100|-|0x1010|16
sample|1|seconds/100|-|0x1040|16
sample|7|seconds/100|-|0x1050|16"
	printf 'sample|%s|x|%s|0x10|1\n' 0.4 a 0.4 b 2.6 c | tabs | prof-histo --stream --whole --width 16 >out 2>err
	same "$(records <out)" "sample|3|x|c|0x10|16"
	contains "$(cat err)" "the total of 3 histograms was not whole"
	fails 2 "--whole goes with --stream" prof-histo --whole in
}

@test "--whole moves no bucket by as much as 1, at any width" {
	awk 'BEGIN { srand(7); for (i = 0; i < 300; i++) printf "sample\t%d\tx\t-\t0x%x\t12\n", 1 + rand() * 5, 12 * int(rand() * 900) }' >in
	for width in 2 10 16 100; do
		prof-histo --stream --width "$width" in >shares
		prof-histo --stream --whole --width "$width" in >whole
		same "$(total sample <whole)" "$(total sample <in)"
		awk -F'\t' '/^#/ { next } NR == FNR { off[$5] = $2; next } { off[$5] -= $2; bad += $2 != int($2) }
			END { for (at in off) bad += off[at] ^ 2 >= 1; exit bad > 0 }' shares whole
	done
}

@test "--by label is a timeline in order, with no cut-off" {
	printf 'sample|%s|samples|m|-|-|%s|-|-|time|-|label|%s\n' 500 f 10 1 f 2 200 g 2 300 f 9 | tabs >in
	same "$(prof-histo --by label=time in | awk '/%$/ { gsub(/\*/, ""); print $1, $2 }')" $'2 201\n9 300\n10 500\ntotal 1001'
	same "$(prof-histo --by label=time --only f --tsv in | cut -f3,5 | sed 1d | records)" $'1|2\n300|9\n500|10'
	same "$(prof-histo --by label=time --sort self --tsv in | cut -f5 | xargs)" 'name 10 9 2'
}

@test "--top, --only and --exclude choose rows, and leave the shares" {
	system | grep kernel >in
	prof-histo --top 1 in | grep -E 'others \*+ +122 +28.9%'
	prof-histo --exclude switch_task in >report
	grep -E 'copy_message \*+ +120 +28.4%' report
	run ! grep switch_task report
	same "$(prof-histo --only 'idle*' --tsv in | cut -f5 | xargs)" 'name idle_loop'
}

@test "bytes are scaled, and are not called samples" {
	echo 'sample|2048|inuse_space|m|-|-|f' | tabs | prof-histo >report
	grep -E 'f \*+ +2.0 KiB 100.0%' report
	run ! grep samples report
}

@test "--stream does not hide a load address" {
	tabs >in <<-'EOF'
		#histogram low=0x555555554000 high=0x555555554100 bins=64 unit=seconds/100 origin=gnu covers=text
		sample|1|seconds/100|-|0x555555554044|4
	EOF
	fails 1 "load address" prof-histo --stream --width 16 in
	same "$(prof-histo --stream --by address in | total sample)" 1
}

@test "firmware that sleeps is no whole-system trace" {
	tabs <<<$'sample|1|samples|fw|0x1|1|f\nsample|1|samples|[idle]|-|-|[sleep]' | prof-histo >report
	grep -E ' f \*+ +1 +50.0%' report
	run ! grep -i ticks report
}

@test "new bins still tell the wrong binary, and two builds" {
	local build
	for build in 1 2; do
		echo "__asm__(\".text; .skip $((build * 256))\");" >pad.c
		cc -O1 -pg -o "prog$build" pad.c "$FIXTURES"/known/*.c
		"./prog$build" 1000
		mv gmon.out "gmon$build"
	done
	prof-decode gmon1 | prof-histo --stream --whole --width 16 >one
	same "$(prof-symbolize prog1 <one | prof-sum --tsv | cell heavy calls)" 20
	fails 1 "not the program that was profiled" prof-symbolize prog2 <one
	same "$(prof-encode -t gmon one | prof-decode | grep -c '^#histogram')" 1
	prof-decode gmon1 gmon2 | prof-histo --stream --whole --width 16 >both
	run -1 prof-encode -t gmon -o sum both
}

@test "idle and user ticks take none of the places of --top" {
	same "$(system | prof-histo --top 2 | awk '$1 == "kernel" && /\*/ { print $2 }')" \
		"switch_task
copy_message"
}
