#!/usr/bin/env bats
# prof-record. The programs spend known amounts of CPU time.
# They run as an unprivileged user who may not call perf_event_open, from a moved installation.
# They run after the other tests, as a busy machine puts short programs in step with the kernel's tick.
# bats file_tags=alone
load common

setup_file() {
	local source=$FIXTURES/record name
	# Other users cannot enter the directories of bats.
	STAGE=$(mktemp -d)
	export STAGE
	chmod 755 "$STAGE"
	cd "$STAGE" || return
	install -D "$BUILD/bin/prof-record" bin/prof-record
	install -D -t lib/proftools "$BUILD/lib/proftools/libprof-record.so"
	# shellcheck disable=SC2016
	for name in places manners confined; do
		gcc -O2 -g -fopenmp -Wl,-z,now,-rpath,'$ORIGIN' -o "$name" "$source/$name.c"
	done
	gcc -O2 -shared -fPIC -DNAME=in_one -o libone.so "$source/plugin.c"
	gcc -O2 -shared -fPIC -DNAME=in_two -o libtwo.so "$source/plugin.c"
	gcc -O2 -shared -fPIC -DNAME=unused -DSLOW_ENDS -o libends.so "$source/plugin.c"
	g++ -O2 -shared -fPIC -o libthrow.so "$source/throw.cc"
	chmod -R a+rX .
}

teardown_file() {
	rm -rf "$STAGE"
}

# Move to an empty directory that any user can write to.
enter_stage() {
	cd "$(mktemp -d -p "$STAGE")" || return
	chmod 777 .
	keep_notes_in "$PWD/.note"
	ln -s ../places ../manners .
	unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK SLURM_PROCID
	export OMP_WAIT_POLICY=passive
}

record() {
	../confined ../bin/prof-record "$@"
}

# milliseconds [NAME...]: the time of the stacks in prof.out that have all these functions or labels.
milliseconds() {
	awk -F'\t' -v names="$*" '
		BEGIN { n = split(names, wanted, " ") }
		$1 == "sample" {
			for (i = 1; i <= n; i++)
				if (!index($0 "\t", "\t" wanted[i] "\t"))
					next
			split($3, unit, "/")
			sum += 1000 * $2 / unit[2]
		}
		END { printf "%d\n", sum }' prof.out
}

# took EXPECTED [NAME...]: those stacks have that many milliseconds, give or take a third and 10.
took() {
	local expected=$1 actual
	shift
	actual=$(milliseconds "$@")
	((actual >= expected * 2 / 3 - 10 && actual <= expected * 4 / 3 + 10)) || {
		echo "$*: $actual ms, not $expected"
		return 1
	}
}

# status_of COMMAND...: its exit status, or minus the signal that killed it.
status_of() {
	python3 -S -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' "$@"
}

@test "every kind of thread is sampled, with its label, and the total is what time reports" {
	enter_stage
	local total
	total=$(record bash -c 'TIMEFORMAT="%3U %3S"; time ./places threads' 2>&1 |
		awk '{ printf "%d", 1000 * ($1 + $2) }')
	took 200 in_thread worker
	took 100 in_blocked_thread
	took 100 in_c11_thread
	took 150 in_openmp
	(($(milliseconds) >= total - 20 && $(milliseconds) <= total + 50))
	(($(milliseconds '[unsampled]') < 50 && $(milliseconds '[truncated]') < 20))
	same "$(prof-sum --tsv --by label=thread prof.out | grep -c 'worker-[0-9]*/[0-9]')" 1
	same "$(prof-flame prof.out | { grep -c worker || true; })" 0
	same "$(stat -c %a prof.out)" 600
}

@test "libraries that take turns at one address keep their own samples" {
	enter_stage
	record ./places plugins
	took 100 in_one main
	took 200 in_two main
	took 100 in_constructor main
	took 100 in_destructor main
}

@test "children are sampled through fork, exec, spawn and scripts, whatever their environment" {
	enter_stage
	printf '#!/bin/sh\n./places children\n' >script
	chmod 755 script
	record ./script
	took 100 in_fork main
	took 200 alone main
}

@test "stacks are whole through 300 KB, a signal handler and a coroutine" {
	enter_stage
	record ./places stacks
	took 100 at_depth main _start
	same "$(grep -w at_depth prof.out | awk '{ print gsub(/\tdescend\t/, "") }' | sort -u)" 301
	took 100 in_handler stacks main
	took 100 in_coroutine coroutine
	(($(milliseconds '[truncated]') < 20))
}

@test "a caller's frame has the return address" {
	enter_stage
	record ./places stacks
	same "$(grep -w at_depth prof.out | grep -oP '0x\w+(?=\t[^\t]*\tdescend\t)' | sort -u)" \
		"$(objdump -d --no-show-raw-insn --disassemble=descend places |
			awk 'follows { sub(":", "", $1); print "0x" $1 } { follows = /\t(call|bl)\s.*<(descend|at_depth)/ }' | sort)"
}

# On a busy machine, short runs start in step with the kernel's tick, which favours one phase.
both_phases_took() {
	local first second
	first=$(milliseconds first_phase) second=$(milliseconds second_phase)
	echo "$first and $second ms"
	((first + second > $1 * 2 / 3 && first + second < $1 * 4 / 3 && first > $1 / 10 && second > $1 / 10))
}

@test "many runs of 20 ms add up to the right shares" {
	enter_stage
	# shellcheck disable=SC2016
	record sh -c 'for i in $(seq 40); do ./places phases 10; done'
	took 400 first_phase
	took 400 second_phase
}

@test "runs and threads that are shorter than a period keep their total, and show in each part" {
	enter_stage
	# shellcheck disable=SC2016
	record sh -c 'for i in $(seq 120); do ./places phases 3; done'
	both_phases_took 720
	record ./places brief-threads
	both_phases_took 810
}

@test "a program that calls _exit, crashes or is killed keeps its samples and its ending" {
	enter_stage
	local ending
	ulimit -c 0
	for ending in _exit:7 crash:-11 kill:-9; do
		same "$(status_of ../confined ../bin/prof-record ./places "${ending%:*}")" "${ending#*:}"
		took 100 alone main
		rm prof.out
	done
}

@test "an interrupt reaches the program once, whether it is for the group or for prof-record" {
	enter_stage
	local how
	for how in killpg kill; do
		python3 -S - "$how" <<-'END'
			import os, signal, subprocess, sys
			job = subprocess.Popen(["../confined", "../bin/prof-record", "./manners", "interrupts"],
			                       stdout=subprocess.PIPE, start_new_session=True)
			job.stdout.readline()
			getattr(os, sys.argv[1])(job.pid, signal.SIGINT)
			assert job.wait() == 1, job.returncode
		END
		took 100 busy
		rm prof.out
	done
}

@test "sleeps, signals, descriptors, small stacks and locks are not disturbed" {
	enter_stage
	local scenario
	for scenario in sleeps:150 sigprof:200 handlers:170 descriptors:50 small-stacks:120 locks:300 \
		locked-memory:50; do
		# Python closes the descriptors that bats leaves open.
		python3 -S -c 'import subprocess, sys; subprocess.run(sys.argv[1:], check=True)' \
			../confined ../bin/prof-record ./manners "${scenario%:*}" 2>err
		same "$(sed '/ is stripped /d' err)" ""
		took "${scenario#*:}" manners
	done
}

@test "input, output, options, ignored signals and LD_PRELOAD are the program's own" {
	enter_stage
	same "$(echo in | record sh -c 'cat; echo "$@" >&2' sh -o --help 2>&1)" $'in\n-o --help'
	same "$(trap '' HUP CHLD; record grep SigIgn /proc/self/status)" \
		"$(trap '' HUP CHLD; ../confined grep SigIgn /proc/self/status)"
	record env LD_PRELOAD="$STAGE/libends.so" ./places alone 0
	took 100 in_constructor
	if ! sanitized; then
		contains "$(LD_PRELOAD=$STAGE/libone.so record cat /proc/self/maps)" libone.so
	fi
}

@test "the program outlives the recorder" {
	enter_stage
	# shellcheck disable=SC2016
	same "$(record sh -c 'kill -9 $PPID; ./places alone 50 && ./places stacks && echo done' 2>&1 || true)" "done"
}

@test "programs with sanitizers start and are sampled" {
	enter_stage
	unset {ASAN,UBSAN,TSAN}_OPTIONS # what they report here is not about our programs
	gcc -O1 -fsanitize=address -o checked "$FIXTURES/record/places.c"
	record ./checked threads
	took 200 in_thread
	clang -w -fsanitize=thread -o checked "$FIXTURES/record/places.c"
	./checked alone 0 || skip "ThreadSanitizer does not run on this kernel"
	record ./checked alone 100
	took 100 alone
}

@test "time that cannot be sampled is explained by its cause" {
	enter_stage
	contains "$(record prlimit --sigpending=0 ./places alone 2>&1)" 'a thread could get no timer'
	contains "$(record ./places undumpable 2>&1)" 'a process made itself undumpable'
	took 100 '[unsampled]'
	contains "$(record ./places pending 2>&1)" 'a SIGURG of its own blocked and pending'
	((EUID == 0)) || skip "only root can change its user"
	contains "$(../bin/prof-record -o other ../confined ./places alone 2>&1)" 'a process changed its user'
}

@test "a process in a PID namespace gets its names" {
	enter_stage
	unshare -pf true || skip "namespaces are not allowed"
	prof-record unshare -pf ./places alone
	took 100 alone main
}

@test "a static program's time is [unsampled], and a static command is told of perf" {
	enter_stage
	gcc -O1 -static -o 'st atic' "$FIXTURES/record/places.c" 2>/dev/null
	record sh -c './places alone 200; "./st atic" alone 100' 2>err
	same "$(cat err)" ""
	took 200 alone
	took 100 '[unsampled]'

	record './st atic' alone 50 2>err
	same "$(cat err)" "prof-record: ./st atic is statically linked, so it cannot be sampled; use: perf record --call-graph dwarf -- './st atic' alone 50"
	took 50 '[unsampled]'
}

@test "set-user-ID programs and those of other machines are told of perf" {
	enter_stage
	aarch64-linux-gnu-gcc -o foreign -xc - <<<'int main(void) { return 0; }'
	[[ $(uname -m) == aarch64 ]] || contains "$(record ./foreign 2>&1 || true)" 'is for another architecture'
	((EUID == 0)) || skip "only root can make a program that changes its user"
	install -m 4755 /bin/true privileged
	contains "$(record ./privileged 2>&1)" 'is set-user-ID, so it cannot be sampled; use: perf record'
}

@test "names are right though a program is rebuilt, deleted or written over during the run" {
	enter_stage
	gcc -O1 -Dalone=second_build -o second "$FIXTURES/record/places.c"
	cp places first
	record sh -c 'cp first prog; ./prog alone; rm prog; cp second prog; ./prog alone; rm prog'
	took 100 alone
	took 100 second_build

	record sh -c 'cp first prog; ./prog alone; cat second >prog; ./prog alone; echo >prog'
	took 100 alone
	took 100 second_build
}

@test "each rank writes a file of its own, which prof-merge and --spread take" {
	enter_stage
	OMPI_COMM_WORLD_RANK=0 SLURM_PROCID=5 record ./places alone 50
	SLURM_PROCID=1 record ./places alone 150
	same "$(echo prof.out*)" "prof.out.$(uname -n).0 prof.out.$(uname -n).1"
	contains "$(prof-decode --label file prof.out.* | prof-sum --spread)" alone
	prof-merge -o prof.out prof.out.*
	took 200 alone

	# shellcheck disable=SC2016
	PMI_RANK=3 record -o 'p.%r.%p.%%' sh -c 'echo $$' >pid
	[[ -s p.3.$(cat pid).% ]]
}

@test "--rate sets the unit, and --label makes a root" {
	enter_stage
	record --rate 100 --label comm ./places alone 200
	same "$(awk '!/^#/ { print $3 }' prof.out | sort -u)" seconds/100
	took 200 alone
	contains "$(prof-encode -t folded prof.out)" 'places;_start;'
}

@test "with -pg, exact calls stand beside measured times" {
	enter_stage
	gcc -O2 -g -pg -o counted "$FIXTURES/record/places.c"
	record ./counted phases 150
	# The program's own histogram is as good as ever.
	prof-decode gmon.out | prof-symbolize counted | prof-sum --tsv >table
	awk '$1 >= 0.07 { ok = 1 } END { exit !ok }' <(cell first_phase self <table)

	{ prof-decode gmon.out | prof-symbolize counted | grep -v ^sample; cat prof.out; } | prof-sum --tsv >table
	same "$(cell first_phase calls <table)" 1
	awk '$1 >= 0.1 && $1 <= 0.2 { ok = 1 } END { exit !ok }' <(cell first_phase total <table)
}

@test "it works from the build directory, and from one with a space in its name" {
	enter_stage
	prof-record ./places alone 50
	took 50 alone
	mkdir 'a b'
	cp -R ../bin ../lib 'a b'
	'a b/bin/prof-record' env -i ./places alone 50
	took 50 alone
	rm 'a b'/lib/proftools/*
	fails 1 'libprof-record.so: No such file' 'a b/bin/prof-record' true
}

@test "what cannot work is refused before the command runs, and leaves the old profile" {
	enter_stage
	echo old >prof.out
	fails 127 'absent: No such file or directory' prof-record ./absent
	fails 126 'Permission denied' prof-record ./prof.out
	fails 1 'no/where: No such file or directory' prof-record -o no/where touch ran
	fails 2 "not '%x'" prof-record -o %x touch ran
	fails 2 'no command was given' prof-record
	[[ ! -e ran ]]
	same "$(cat prof.out)" old
}
