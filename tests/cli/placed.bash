# shellcheck shell=bash
# Samples placed by hand at symbols whose addresses come from nm.

# address_of BINARY SYMBOL [OFFSET], in hex.
address_of() {
	local value
	value=$(nm "$1" | awk -v name="$2" '$3 == name && !found++ { print $1 }')
	printf '0x%x' $((0x$value + ${3:-0}))
}

# sample ADDRESS [SIZE [COUNT]]
sample() {
	printf 'sample\t%s\tsamples\t-\t%s\t%s\n' "${3:-1}" "$1" "${2:-1}"
}

# One sample at each text symbol of a binary whose raw name matches a pattern.
sample_symbols() {
	nm "$1" | awk -v pattern="$2" '$2 ~ /[tTW]/ && $3 ~ pattern { print "sample\t1\tsamples\t-\t0x" $1 "\t1" }'
}

functions() {
	cut -s -f7 | sort -u
}
