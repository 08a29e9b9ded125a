#!/usr/bin/env bats
# The options of all the programs, as --help and the manual pages give them.
load common

# "LETTER NAME ARGUMENT" for each option of the program, with "-" for what it lacks.
options() {
	"$1" --help | awk -f "$ROOT/completions/help.awk" -f <(echo 'END {
		for (i = 1; i <= count; i++)
			print letter[i] == "" ? "-" : letter[i], name[i], arg[i] == "" ? "-" : arg[i]
	}')
}

# "LETTER NAME", and "=" if it takes an argument, for each option that the page lists.
documented() {
	sed -nE 's/^\.It (Fl (\\&)?(.) , )?Fl -([a-z0-9-]+)([^=]*(=))?.*/-\3 \4 \6/p' "$1" |
		sed -E 's/^-([^ ])/\1/'
}

own() {
	sed -E '/^. (help|version) /d' | sort -u
}

# all_options PATTERN: "LETTER NAME ARGUMENT PROGRAM", for the programs that do not match.
all_options() {
	local program
	for program in "$BUILD"/bin/*; do
		[[ ${program##*/} =~ $1 ]] || options "$program" | sed "s/\$/ ${program##*/}/"
	done
}

# clashes KEY VALUE: the lines whose field KEY goes with more than one VALUE.
clashes() {
	awk -v key="$1" -v value="$2" '
		$key != "-" { lines[$key] = lines[$key] $0 "\n"; kinds[$key] += !seen[$key, $value]++ }
		END { for (k in kinds) if (kinds[k] > 1) printf "%s", lines[k] }'
}

@test "each option of --help is in the program's page or in proftools(7), and a page has no other" {
	local program
	documented "$ROOT/man/proftools.7" | own >common
	for program in "$BUILD"/bin/*; do
		program=${program##*/}
		options "$program" | awk '{ print $1, $2, $3 == "-" ? "" : "=" }' | own >from-help
		documented "$ROOT/man/$program.1" | own >from-page
		[[ -s from-help ]]
		comm -23 from-help from-page | comm -23 - common | sed "s/^/$program lacks /" >>wrong
		comm -13 from-help from-page | sed "s/^/$program has no /" >>wrong
	done
	same "$(cat wrong)" ""
}

@test "a long option takes the same argument in every program" {
	# Each program lists the choices that it has, and prof-gprof keeps gprof's options.
	all_options prof-gprof | sed -E 's/ [^ ]*\|[^ ]* / CHOICE /' >table
	[[ -s table ]]
	same "$(clashes 2 3 <table)" ""
}

@test "a letter stands for the same option in every program" {
	# Apart from those kept from gprof, from pmcannotate and from sprofalyze.
	all_options prof-gprof | grep -vE '^[akl] .* prof-annotate$|^[bps] .* prof-(symbolize|sum|histo)$' >table
	[[ -s table ]]
	same "$(clashes 1 2 <table)" ""
}
