# Reads a program's --help, for the script that follows this one on awk's command line.
# Sets `program`, `runs_command` (its operands are a command to run), `has_label_choice` (some
# option takes label=KEY), and for each i up to `count`:
#   name[i], letter[i]  the option without its dashes; the letter may be empty
#   arg[i]              its argument as --help shows it, or empty
#   optional[i]         whether the argument may be left out
#   choices[i]          the words that the argument may be, if they are listed
#   takes[i]            "choice", "file", "directory", "text", or empty for a flag
#   help[i]

function kind_of(argument) {
	if (argument ~ /^[a-z0-9]/ || argument ~ /\|/)
		return "choice"
	if (argument ~ /^(FILE|BINARY)/)
		return "file"
	if (argument ~ /^DIR/)
		return "directory"
	return argument == "" ? "" : "text"
}

# Each character of `text` that is in the bracket expression `special` gets a backslash.
function escaped(text, special,    i, c, result) {
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		result = result (c ~ special ? "\\" : "") c
	}
	return result
}

# The list `words`, with `prefix` before each.
function prefixed(prefix, words) {
	gsub(/[^ ]+/, prefix "&", words)
	return words
}

# --help does not list these. Tests compare them with what prof-decode accepts.
BEGIN {
	label_keys = "comm file process thread time"
	formats = "addresses apple bsd folded gmon gperftools hwpmc ld-profile minix old-bsd perf perf-script " \
		"pmcstat pprof stream"
}

NR == 1 {
	program = $2
	runs_command = $4 == "COMMAND"
}

/^  (-.,|   ) --/ {
	count++
	letter[count] = substr($0, 3, 1) == "-" ? substr($0, 4, 1) : ""
	$0 = substr($0, 9)
	name[count] = arg[count] = $1
	optional[count] = $1 ~ /\[=/
	sub(/\[?=.*/, "", name[count])
	sub(/^[^=]*=?/, "", arg[count])
	if (optional[count])
		sub(/\]$/, "", arg[count])
	takes[count] = kind_of(arg[count])
	if (takes[count] == "choice") {
		choices[count] = arg[count]
		gsub(/\|/, " ", choices[count])
		has_label_choice += sub(/label=KEY/, prefixed("label=", label_keys), choices[count])
	} else if (arg[count] == "KEY") {
		takes[count] = "choice"
		choices[count] = label_keys
	} else if (arg[count] == "FORMAT") {
		takes[count] = "choice"
		choices[count] = formats
	}
	sub(/^[^ ]* */, "")
	help[count] = $0
	next
}

count && help[count] == "" {
	sub(/^ +/, "")
	help[count] = $0
}

END {
	if (!count) {
		print "no options found in --help" >"/dev/stderr"
		exit 1
	}
}
