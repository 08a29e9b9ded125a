#!/usr/bin/env bats
# Every example in the manual and the README runs as it is printed.
load common

setup_file() {
	mkdir "$BATS_FILE_TMPDIR/home" "$BATS_FILE_TMPDIR/home/ranks"
	cd "$BATS_FILE_TMPDIR/home" || return
	cp "$FIXTURES"/known/*.c .
	cc -O2 -g -pg main.c checksum.c
	./a.out 2000000
	for _ in 1 2 3; do GMON_OUT_PREFIX=ranks/gmon.out ./a.out 2000000; done
	prof-decode gmon.out | prof-symbolize -l a.out >old.prof
	cp old.prof new.prof
	GMON_OUT_PREFIX=../perf perf record -o perf.data -q -N -e cpu-clock:u -g ./a.out 1000000 2>/dev/null || rm -f perf.data
}

# The commands under EXAMPLES, without mdoc's escapes.
examples() {
	sed -n '/^\.Sh EXAMPLES/,/^\.Sh [^E]/{s/^\.Dl //p;s/^\$ //p}' "$1" |
		sed -e 's/^\$ //; s/\\&//g; s/\\(aq/'\''/g; s/\\(dq/"/g; s/\\-/-/g; s/\\e/\\/g'
}

# run_examples GREP-OPTION...: run the examples that grep selects, each page's in a copy of the files.
run_examples() {
	local page command
	export LIBRARY_PATH=$BUILD/lib
	for page in "$ROOT"/man/*.[1-9]; do
		cp -R "$BATS_FILE_TMPDIR/home" "$BATS_TEST_TMPDIR/${page##*/}"
		cd "$BATS_TEST_TMPDIR/${page##*/}" || return
		examples "$page" >../all
		[[ -s ../all ]]
		grep "$@" ../all >../commands || continue
		while read -r command <&5; do
			echo "${page##*/}: $command"
			bash -o pipefail -c "$command" >../output
		done 5<../commands
	done
}

@test "the examples of each manual page run" {
	run_examples -vE 'perf[. ]'
}

@test "so do those that need perf" {
	[[ -s $BATS_FILE_TMPDIR/home/perf.data ]] || skip 'perf cannot record here'
	run_examples -E 'perf[. ]'
}

@test "the awk recipe adds up varying periods, and keeps units apart" {
	printf 'sample\t%s\t%s\tp\t-\t-\t%s\n' 6 faults@3 often 1 faults@1 often 5000000000 faults@1 costly \
		9 'cycles*10' often >new.prof
	same "$(bash -c "$(examples "$ROOT/man/prof-stream.5" | head -n 1)" | sort -n)" \
		"$(tabs <<<$'7|faults|often\n9|cycles*10|often\n5000000000|faults|costly')"
}

@test "the recipe for GNU parallel gives the bytes of one prof-merge" {
	cp -R "$BATS_FILE_TMPDIR/home/ranks" .
	bash -o pipefail -c "$(examples "$ROOT/man/proftools.7" | grep ' parallel ')"
	same "$(total arc <job.prof)" $((3 * (20 + 20 + 24 + 20 + 100 + 7 + 1)))
	prof-merge ranks | cmp - job.prof
}

@test "the README's table names every manual page" {
	local page
	for page in "$ROOT"/man/*.[1-9]; do
		grep -qF "(man/${page##*/})" "$ROOT/README.md"
	done
}
