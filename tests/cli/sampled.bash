# shellcheck shell=bash
# For the tests of the formats that hold sampled stacks.

# sampled FORMAT[,OPTION...] EXPRESSION: a constructed file; see fixtures/sampled.py.
sampled() {
	python3 -S "$FIXTURES/sampled.py" "$@"
}

# decodes ARGUMENT... <<EXPECTED: the records in any order, without the fields that are unknown.
decodes() {
	local actual
	actual=$(prof-decode "$@" </dev/null | records | sed -E 's/^sample\|//; :a; s/\|-\|/|/; ta' | sort)
	same "$actual" "$(sort)"
}
