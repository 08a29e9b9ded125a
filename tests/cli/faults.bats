#!/usr/bin/env bats
# Full disks, closed pipes, kills, files that change, and paths that must not be opened.
load common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -pg "$FIXTURES"/known/*.c
	./a.out 2000000
	prof-decode gmon.out | prof-symbolize -l >run.prof
	awk 'BEGIN { for (i = 0; i < 1e5; i++) printf "sample\t1\tsamples\tp\t0x%x\t1\tf%d\n", i, i }' >large.prof
}

prepare() {
	cp "$BATS_FILE_TMPDIR"/* .
}

COMMANDS=('decode gmon.out' symbolize 'merge gmon.out' sum graph histo annotate flame 'diff run.prof run.prof'
	'calls a.out' 'encode -t pprof' 'gprof -b')

@test "every program reports a full disk" {
	prepare
	local command
	for command in "${COMMANDS[@]}"; do
		run -1 bash -c "prof-$command <run.prof >/dev/full"
		contains "$output" 'No space left on device'
	done
}

@test "every program takes --help and --version, and refuses an unknown option" {
	local command
	for command in "${COMMANDS[@]%% *}"; do
		contains "$("prof-$command" --help)" "usage: prof-$command"
		same "$("prof-$command" -h)" "$("prof-$command" --help)"
		contains "$("prof-$command" --version)" "prof-$command (proftools) "
		fails 2 "usage: prof-$command" "prof-$command" --no-such-option
	done
}

@test "-o writes what standard output would get, and a failure leaves its file alone" {
	prepare
	local command
	for command in "${COMMANDS[@]}"; do
		[[ $command != @(gprof|merge)* ]] || continue
		same "$(bash -c "prof-$command -o out" <run.prof)" ''
		bash -c "prof-$command" <run.prof | cmp - out
		cp out before
		run ! bash -c "prof-$command -o out missing" <run.prof
		cmp before out
	done
}

@test "-o spares a gmon.out that is read without being named" {
	prepare
	fails 1 'gmon.out is an input' prof-sum -o gmon.out a.out </dev/null
	cmp gmon.out "$BATS_FILE_TMPDIR/gmon.out"
}

@test "the same bytes on one processor and in another locale" {
	prepare
	local command
	for command in "${COMMANDS[@]}"; do
		bash -c "prof-$command" <run.prof >first
		LC_ALL=C.UTF-8 taskset -c "$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')" bash -c "prof-$command" <run.prof | cmp - first
	done
}

@test "a closed pipe ends a program quietly, and not with success" {
	prepare
	run bash -o pipefail -c 'prof-decode large.prof | true'
	same "$output" ''
	same "$status" 141
	run -1 bash -o pipefail -c 'trap "" PIPE; prof-decode large.prof | true'
	same "$output" ''
}

@test "a write that fails leaves the old file and nothing else" {
	prepare
	mkdir out && cp run.prof out/sum
	local option
	for option in 'merge -o' 'merge --into' 'encode -o'; do
		fails 1 'out/sum: File too large' bash -c "ulimit -f 100; prof-$option out/sum large.prof"
		cmp run.prof out/sum
		same "$(ls -A out)" sum
	done
}

@test "a kill at any system call of the write leaves the old sum or the new one" {
	prepare
	sanitized && skip 'the leak checker does not run under strace'
	local call before
	prof-merge --into gmon.sum gmon.out
	for call in flock write fchmod fsync rename,renameat,renameat2 unlink,unlinkat; do
		before=$(prof-decode gmon.sum | total arc)
		run -137 strace -o /dev/null -e "inject=$call:signal=KILL" prof-merge --into gmon.sum gmon.out
		[[ $call == unlink* ]] && before=$((before + $(total arc <run.prof)))
		same "$call $(prof-decode gmon.sum | total arc)" "$call $before"
	done
	prof-merge --into gmon.sum gmon.out
}

@test "an output keeps its mode, and a link to it stays a link" {
	prepare
	touch real && chmod 640 real && ln -s real link
	prof-merge -o link run.prof
	[[ -L link ]]
	same "$(stat -c %a real) $(total arc <real)" "640 $(total arc <run.prof)"
}

# while_symbolizing COMMAND...: run it once prof-symbolize has a.out open, then send the records.
while_symbolizing() {
	{
		prof-decode gmon.out | grep '^#'
		# More than a pipe holds, so this returns only when the lines above have been read.
		yes '#' | head -n 200000
		"$@"
		prof-decode gmon.out
	} | prof-symbolize -l | prof-sum
}

@test "a binary that shrinks or is rewritten while it is read is a failure" {
	prepare
	fails 1 'while it was read' while_symbolizing truncate -s 0 a.out
	prepare
	fails 1 'a.out: the file changed while it was read' while_symbolizing touch -d tomorrow a.out
}

@test "a stream that shrinks while it is read is a failure" {
	prepare
	# Too large for the buffers, so that the reader cannot have finished.
	cat large.prof{,,,,} >larger.prof && mv larger.prof large.prof
	shrink() {
		# The first line comes before the file is opened, so wait for records.
		prof-decode large.prof | { head -c 100 >/dev/null && truncate -s 100 large.prof && tail -n 1; }
	}
	fails 1 'large.prof: the file changed while it was read' shrink
}

@test "a FIFO or device that a profile or a binary names is never opened" {
	prepare
	mkfifo fifo
	printf 'sample\t1\tsamples\t%s\t0x10\t1\n' fifo /dev/zero >in
	same "$(timeout 20 prof-symbolize <in | cut -s -f7 | uniq)" '[unknown]'
	head -n 1 in | timeout 20 prof-encode -o out.gmon
	cp a.out link.debug && objcopy -S --add-gnu-debuglink=link.debug a.out linked
	rm link.debug && mkfifo link.debug
	prof-decode gmon.out | timeout 20 prof-symbolize -l linked >/dev/null
}

@test "control bytes in a file's name reach the terminal as text" {
	fails 1 '\x1b[2J: No such file' prof-decode $'\e[2J'
}
