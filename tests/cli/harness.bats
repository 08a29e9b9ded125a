#!/usr/bin/env bats
# The harness itself: a failure must fail a test, wherever it happens.
load common

@test "a status that the shell would drop fails a test" {
	# shellcheck disable=SC2016 # These are for the inner tests.
	printf '@%s\n' 'test good { same "$(echo a)" a; }' \
		'test argument { same "$(echo a)" "$(sh -c "echo a; exit 99")"; }' \
		'test pipeline { same "$(sh -c "echo a; kill -SEGV \$\$" | cat)" a; }' \
		'test process { cmp <(sh -c "echo a; exit 99") <(echo a); }' \
		'test sanitizer { echo leak >"${ASAN_OPTIONS##*=}.1"; }' |
		sed "1i load '$BATS_TEST_DIRNAME/common'" >inner.bats
	run -1 env -i PATH="${PATH#*libexec/bats-core:}" bats --tap inner.bats
	same "$(grep ok <<<"$output" | grep -v '^#' | xargs)" \
		'ok 1 good not ok 2 argument not ok 3 pipeline not ok 4 process not ok 5 sanitizer'
}
