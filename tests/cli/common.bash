# shellcheck shell=bash
# Loaded by every test file. Each test starts in an empty directory, with pipefail set.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
FIXTURES=$ROOT/tests/fixtures
BUILD=${BUILD:-$ROOT/build}
export PATH=$BUILD/bin:$PATH LC_ALL=C PYTHONPATH=$FIXTURES PYTHONDONTWRITEBYTECODE=1

# The shell drops the status of $(command) in an argument, and of <(command). So a command that fails
# in any subshell leaves a note, as does a sanitizer, and a test that has a note fails at its end.
setup() {
	set -o pipefail
	TEST_SHELL=$BASHPID
	keep_notes_in "$BATS_TEST_TMPDIR.note"
	eval "set -- $(trap -p ERR)"
	# shellcheck disable=SC2064 # $3 is the action that bats has set.
	trap "note_failure \$? \"\$BASH_COMMAND\" || $3" ERR
	cd "$BATS_TEST_TMPDIR" || return
}

keep_notes_in() {
	NOTES=$1
	export {ASAN,UBSAN,TSAN}_OPTIONS="exitcode=99:log_path=$NOTES"
}

# note_failure STATUS COMMAND: returns the status, unless this is a subshell.
note_failure() {
	((BASHPID != TEST_SHELL)) || return "$1"
	echo "status $1 in a subshell: $2" >>"$NOTES"
}

teardown() {
	! cat "$NOTES"* 2>/dev/null | grep ''
}

# Whether the programs under test were built with the sanitizers.
sanitized() {
	[[ $BUILD == */sanitize* ]]
}

# Copies standard input with a tab for each "|", so that tests can show records.
tabs() {
	tr '|' '\t'
}

# same ACTUAL EXPECTED
same() {
	diff -u --label expected --label actual <(printf '%s\n' "$2") <(printf '%s\n' "$1")
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || {
		printf 'no "%s" in:\n%s\n' "$2" "$1"
		return 1
	}
}

# The records of a stream, with "|" for each tab and without trailing unknown fields.
records() {
	awk '!/^#/ { gsub(/\t/, "|"); sub(/(\|-)+$/, ""); print }'
}

# total KIND: the sum of the counts of a stream's records of that kind.
total() {
	awk -F'\t' -v kind="$1" '$1 == kind { sum += $2 } END { printf "%.15g\n", sum }'
}

# cell NAME COLUMN: from a --tsv report, that column of the row with that name.
cell() {
	NAME=$1 awk -F'\t' -v want="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		$at["name"] == ENVIRON["NAME"] { print $at[want] }'
}

# fails STATUS MESSAGE COMMAND...: the command exits so, says so, and prints only "#" lines.
fails() {
	local want=$1 message=$2 got=0
	shift 2
	"$@" >fails.out 2>fails.err || got=$?
	contains "$(cat fails.err)" "$message"
	same "$got" "$want"
	same "$(grep -av '^#' fails.out || true)" ""
}

# gmon EXPRESSION [POINTER [ORDER]]: a constructed file; see fixtures/gmon.py.
gmon() {
	python3 -S "$FIXTURES/gmon.py" "$@"
}
