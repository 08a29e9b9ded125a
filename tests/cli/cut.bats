#!/usr/bin/env bats
# Half a stream never passes for a whole one, in any program.
load common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	tabs >whole <<-'E'
		#prof 2
		sample|900|s|p|-|-|stage_1826
		sample|12|s|p|-|-|zeta
		#end
	E
	awk 'BEGIN { for (i = 0; i < 2e4; i++) printf "sample\t1\tsamples\tp\t0x%x\t1\tf%d\n", i, i }' >large
}

READERS=(decode symbolize sum graph histo 'histo --stream' annotate flame 'diff whole -'
	'merge -o kept' 'merge --into kept' 'encode -o kept')
WRITERS=(decode symbolize merge 'histo --stream' 'encode -t stream')

# refused READER: it fails on standard input with a message, and leaves no report and no new file.
refused() {
	local status=0 first
	# shellcheck disable=SC2086 # A reader is a command and its options.
	prof-$1 >out 2>err || status=$?
	[[ $status == 1 && -s err && kept -ef original ]] || return
	read -r first <out || return 0
	[[ $first == '#'* && $(<out) != *$'\n#end' ]]
}

prepare() {
	cp "$BATS_FILE_TMPDIR"/* .
	cp whole kept && ln kept original
}

@test "a stream that is cut at any byte is refused by every program" {
	prepare
	local text step=1 first=0 reader n
	text=$(<whole)
	! sanitized || step=4
	for reader in "${READERS[@]}"; do
		for ((n = first++ % step; n < ${#text}; n += step)); do
			printf %s "${text:0:n}" >part
			refused "$reader" <part || same "$reader took $n bytes" refusal
		done
	done
	cmp kept whole
}

@test "blank lines alone are as empty as no bytes" {
	prepare
	local reader
	for reader in "${READERS[@]}"; do
		refused "$reader" <<<$'\xef\xbb\xbf\r\n' || same "$reader took blank lines" refusal
	done
}

@test "a cut stream is refused when cat or sort has joined it to whole ones" {
	prepare
	local text n
	text=$(<whole)
	for ((n = 1; n < ${#text}; n++)); do
		printf %s "${text:0:n}" >part
		cat part whole >before && cat whole part >after && sort before >sorted
		for file in before after sorted; do
			refused sum <"$file" || same "$n bytes passed $file" refusal
		done
	done
	same "$(cat whole whole | sort | prof-sum --tsv | cell zeta samples)" 24
}

@test "--salvage passes on the whole lines of a cut stream, with a warning" {
	prepare
	head -c -9 whole >part
	same "$(prof-decode --salvage part 2>err | prof-decode | records)" "sample|900|s|p|-|-|stage_1826"
	contains "$(cat err)" 'part: the stream was cut short'
	same "$(cat part whole | prof-decode --salvage | total sample)" 1812
}

@test "a writer that is killed at any write leaves a stream that is refused" {
	prepare
	sanitized && skip 'the leak checker does not run under strace'
	local writer writes n
	for writer in "${WRITERS[@]}"; do
		# shellcheck disable=SC2086
		strace -o trace -e write prof-$writer <large >/dev/null 2>&1
		writes=$(grep -c '^write(1' trace)
		((writes > 5))
		for ((n = 1; n <= writes; n++)); do
			run -137 sh -c "strace -o /dev/null -P $PWD/part -e inject=write:signal=KILL:when=$n prof-$writer <large >part"
			refused "${READERS[n % ${#READERS[@]}]}" <part || same "$writer passed at write $n" refusal
		done
	done
}

@test "a writer starts its stream before it waits for input, and misuse ends it with #error" {
	local writer line
	mkfifo input output
	for writer in "${WRITERS[@]}"; do
		# shellcheck disable=SC2086
		prof-$writer <input >output 2>/dev/null &
		{ read -r -t 20 line <&6; } 5>input 6<output
		wait $! || true
		same "$writer $line" "$writer #prof 2"
		# shellcheck disable=SC2086
		fails 2 usage prof-$writer --mistyped
		contains "$(cat fails.out)" "#error prof-${writer%% *}: unknown option"
	done
}
