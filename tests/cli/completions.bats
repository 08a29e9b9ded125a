#!/usr/bin/env bats
# The completions, in the real shells.
load common

offers_every_option() {
	local program
	for program in "$BUILD"/bin/*; do
		echo "${program##*/} --" >>lines
		"$program" --help | sed -nE 's/^  (-.,|   ) (--[a-z0-9-]+).*/\2/p' | sort | paste -sd' ' >>expected
	done
	same "$("$FIXTURES/complete" "$1" "$BUILD/completions" <lines)" "$(cat expected)"
}

# completes_arguments SHELL FILE: FILE is the name under which SHELL finds the completion of `true`.
completes_arguments() {
	mkdir "$1" some-directory
	touch some-file
	awk -f "$ROOT/completions/help.awk" -f "$ROOT/completions/$1.awk" "$FIXTURES/help.txt" >"$1/$2"
	cat >cases <<-'END'
		true --|--by --color --output --quiet --source --top
		true --by f|file function
		true --by=f|file function
		true --by=|file function line module
		true -b m|module
		true --color=n|never
		true --color some-f|some-file
		true --output some|some-directory some-file
		true --output=some-f|some-file
		true --source some|some-directory
		true --top some|some
		true -q some-f|some-file
	END
	# Where nothing is offered, fish prints nothing and the others leave the word as it was.
	[[ $1 != fish ]] || sed -i 's/|some$/|/' cases
	same "$(cut -d'|' -f1 cases | "$FIXTURES/complete" "$1" "$PWD")" "$(cut -d'|' -f2 cases)"
	[[ ! -e oops ]]
}

@test "bash offers every option of every program" {
	offers_every_option bash
}

@test "zsh offers every option of every program" {
	offers_every_option zsh
}

@test "fish offers every option of every program" {
	offers_every_option fish
}

@test "bash completes choices, files and directories" {
	completes_arguments bash true
}

@test "zsh completes choices, files and directories" {
	completes_arguments zsh _true
}

@test "fish completes choices, files and directories" {
	completes_arguments fish true.fish
}

@test "each shell offers the formats that can be read" {
	local shell formats
	run -2 prof-decode --format=none
	formats=$(sed -n 's/^prof.*choose from: //p' <<<"$output" | tr ' ' '\n' | sort | paste -sd' ')
	for shell in bash zsh fish; do
		same "$("$FIXTURES/complete" "$shell" "$BUILD/completions" <<<'prof-decode --format=')" "$formats"
	done
}

@test "each shell offers the keys of labels" {
	local shell keys
	keys=$(prof-decode --help | sed -n 's/.*--label=//p' | tr '|' '\n' | sort | paste -sd' ')
	for shell in bash zsh fish; do
		printf '%s\n' 'prof-sum --spread=' 'prof-sum --by label=' 'prof-sum --by=label=th' |
			"$FIXTURES/complete" "$shell" "$BUILD/completions" >offered
		same "$(sed 's/label=//g' offered | xargs -n1 | sort | xargs)" \
			"$(xargs -n1 <<<"$keys $keys thread" | sort | xargs)"
	done
}

@test "each shell offers prof-record a command, and then files" {
	local shell
	touch prof-symbols.txt
	for shell in bash zsh fish; do
		printf '%s\n' 'prof-record --rate 99 prof-symboli' 'prof-record cat prof-symbol' |
			"$FIXTURES/complete" "$shell" "$BUILD/completions" >offered
		same "$(cat offered)" $'prof-symbolize\nprof-symbols.txt'
	done
}
