#!/usr/bin/env bats
# The stream as people and their tools leave it, and past its limits.
load common

clean() {
	tabs <<-'E'
		#prof 2
		# a remark
		sample|1000000|seconds/100|p|0xab|4|f\tg|-|-
		arc|2|calls|p|0xab|1|f\tg|-|-|p|0x10|16|main|-|-
		#end
	E
}

@test "every accepted form reads as the clean one" {
	local change
	for change in cat 'sed s/$/\\r/' 'sed 1s/^/\\xef\\xbb\\xbf/' 'sed G' 'head -c -1' 'sed s/0xab/0XAB/' \
		'sed s/\\t-\\t-$//' 'sed s/1000000/1e+06/' gzip 'iconv -t UTF-16' 'sed s/$/\\t\\t/' "awk '1; /^#/'"; do
		echo "$change"
		same "$(clean | eval "$change" | prof-decode)" "$(clean)"
	done
	same "$(clean | sort -r | prof-merge)" "$(clean)"
}

@test "anything else is refused with file, line and cause" {
	refuses() {
		clean | sed "$2" >in
		fails 1 "$1" prof-sum in
	}
	refuses 'in:3: fields are separated by spaces, not tabs; in awk, set FS and OFS' '3s/\t/ /g'
	refuses 'in:3: this is CSV' '3s/\t/,/g'
	refuses "in:3: '-5' is not a count" 's/1000000/-5/'
	refuses "in:3: '1,5' is not a count" 's/1000000/1,5/'
	refuses "in:3: 'seconds/0' is not a unit" 's,/100,/0,'
	refuses "in:3: '171' is not an address" 's/0xab/171/'
	refuses "in:4: 'wide' is not a size" 's/\t16/\twide/'
	refuses "in:4: an arc needs a caller" 's/\tp\t0x10.*//'
	refuses 'in:1: ' 's/#prof 2/#prof 3/'
	refuses 'in:3: control byte 0x1b' 's/f\\tg/\x1b[2J/'
	clean | tr '\n' '\r' >in
	fails 1 'in:1: a carriage return' prof-sum in
	gmon 'header() + arc(1, 2, 3)' >gmon.out
	fails 1 prof-decode prof-symbolize <gmon.out
	clean | gzip | head -c -12 >cut.gz
	fails 1 'damaged gzip data' prof-sum cut.gz
	{ clean | gzip && clean; } >mixed.gz
	fails 1 'damaged gzip data' prof-sum mixed.gz
}

@test "a failure travels down the pipeline, and no program reports or writes" {
	{ clean && prof-decode missing || true; } >in
	same "$(tail -n 1 in)" '#error prof-decode: missing: No such file or directory'
	local program
	for program in sum graph histo annotate flame 'diff in' 'merge -o out' 'encode -o out'; do
		# shellcheck disable=SC2086
		fails 1 'prof-decode: missing: No such file' prof-$program in
	done
	[[ ! -e out ]]
	fails 1 'the input is incomplete' prof-symbolize <in
	same "$(tail -n 1 fails.out)" "$(tail -n 1 in)"
}

@test "a failure is printed once for each place that messages go to" {
	run -1 bash -o pipefail -c 'prof-decode missing | prof-symbolize | prof-sum'
	same "$output" 'prof-decode: missing: No such file or directory'
	run -1 bash -o pipefail -c 'prof-decode missing 2>/dev/null | prof-symbolize | prof-sum'
	same "$output" 'prof-symbolize: the input is incomplete: prof-decode: missing: No such file or directory'
}

@test "varying periods: the count is the total, and the samples are added and shared with it" {
	tabs >in <<-'E'
		sample|470|faults@21|p|0x10|4|f
		sample|7|faults@7|p|0x10|4|f
		sample|5|faults*10|p|0x10|4|f
		sample|4|faults*23/4|p|0x10|4|f
	E
	same "$(prof-merge in | records)" $'sample|5|faults*10|p|0x10|4|f\nsample|500|faults@32|p|0x10|4|f'
	same "$(prof-sum --tsv in | cell f samples) $(prof-sum --tsv in | cell f self)" '37 550'
	same "$(head -n 1 in | prof-histo --stream --width 2 | records)" \
		$'sample|235|faults@10.5|p|0x10|2\nsample|235|faults@10.5|p|0x12|2'
}

@test "an offset keeps its anchor without the # lines, and version 1 gains it in any order" {
	tabs >old <<-'E'
		#prof 1
		#module path=[kernel] base=_stext
		#module path=m.ko base=segment
		sample|1|cycles|[kernel]|+0x10|1|-|-|-|m.ko|+0x20|1|-|-|-|p|+0x30|1
	E
	local new='sample|1|cycles|[kernel]|_stext+0x10|1|-|-|-|m.ko|segment+0x20|1|-|-|-|p|+0x30|1'
	same "$(prof-decode old | grep -v '^#' | prof-decode | records)" "$new"
	same "$(tac old | prof-decode | records)" "$new"
}

@test "labels keep their keys, and must come last" {
	local labelled='sample|1|cycles|p|-|-|f|-|-|thread|-|label|t1|-|-|route|-|label|/a|tag'
	same "$(tabs <<<"$labelled" | prof-merge --by function | records)" "$labelled"
	fails 1 'labels must come last' prof-sum <(tabs <<<"$labelled|-|p|-|-|main")
}

@test "a name that holds #prof is escaped in the stream, and nowhere else" {
	printf '%s 1\n' 'User#profile' 'odd #prof 2' '\x23prof' | prof-decode >new
	same "$(grep -c '#prof' new)" 1
	same "$(prof-encode -t folded new | sort)" $'User#profile 1\n\\x23prof 1\nodd #prof 2 1'
	same "$(tabs <<<$'#prof 1\nsample|3|samples|p|-|-|User#profile' | prof-sum --tsv | cell 'User#profile' samples)" 3
}

@test "controls and direction marks become text, from any input, and other characters stay" {
	local name=$'a\x9b\xc2\x9b\xe2\x80\xae\xe2\x81\xa6\xc4\x9b\xe9' shown='a\x9b\xc2\x9b\xe2\x80\xae\xe2\x81\xa6'$'\xc4\x9b\xe9'
	same "$(prof-decode <<<"$name 1" | cut -s -f7)" "$shown"
	same "$(tabs <<<"sample|1|samples|p|-|-|$name" | prof-sum --tsv | cell "$shown" samples)" 1
	fails 1 "$shown: No such file" prof-decode "$name"
}

@test "a long name is bounded wherever it enters, and its whole name is sent once, before it" {
	local whole
	whole="ns::Tree<$(seq -f 'Node%g' -s ', ' 40)>::find(int) const"
	printf '%s 1\n' "main;$whole" "other;$whole [clone .isra.0]" | prof-decode >new
	same "$(sed -n '2s/ {[0-9a-z]\{10\}} / /p' new) $(grep -c '^#name' new)" "#name $whole 1"
	same "$(cut -s -f7 new | sed 's/{[0-9a-z]*}/{}/')" \
		$'ns::Tree<...>::find(int) const {}\nns::Tree<...>::find(int) const {} [clone .isra.0]'
	prof-decode new | cmp - new
	tabs <<<"sample|5|samples|-|-|-|$whole|-|-|-|-|-|main" >stored
	same "$(prof-merge stored new | awk -F'\t' '$13 == "main" { print $2 }')" 6
}

@test "what release 1 stored opens whole" {
	local file unit self samples
	sed 1d "$FIXTURES/release-1/totals.tsv" >totals
	while IFS=$'\t' read -r file unit self samples; do
		prof-decode "$FIXTURES/release-1/$file" | prof-merge | prof-sum --tsv --by module >flat
		same "$(awk -F'\t' 'NR > 1 { self += $2; n += $4; unit = $7 } END { printf "%s %.6f %.6f", unit, self, n }' flat)" \
			"$unit $self $samples"
	done <totals
	same "$(prof-decode "$FIXTURES/release-1/ranks.prof" | total arc)" "$(total arc <"$FIXTURES/release-1/ranks.prof")"
}

# capped KILOBYTES COMMAND...: with that much address space and 20 seconds of CPU time.
capped() (
	sanitized || ulimit -v "$1"
	ulimit -t 20
	"${@:2}"
)

@test "an endless line, a bottomless stack and a gzip bomb are refused within bounds" {
	fails 1 'longer than the limit of 64 MiB' capped 500000 prof-symbolize </dev/zero
	{ printf 'sample\t1\tsamples' && awk 'BEGIN { while (n++ < 6400000) printf "\t-"; print "" }'; } >deep
	fails 1 'limit of 1048576 frames' capped 500000 prof-sum deep
	sanitized && return
	head -c 16M /dev/zero | gzip >zeros.gz
	{ gmon 'header()' | gzip && for _ in $(seq 300); do cat zeros.gz; done; } >bomb.gz
	fails 1 'inflates to more than the limit of 1024 MiB' capped 2600000 prof-decode bomb.gz
}

@test "a count in a header sizes no memory, and units are limited" {
	gmon 'header() + pack("BAAII16s", 0, 0, 2**40, 2**32 - 1, 100, b"seconds")' >g
	fails 1 '4294967295 bins declared, room for 0' capped 200000 prof-decode g
	seq 300 | sed 's/^/sample\t1\tevent/' >units
	fails 1 'limit of 256 units' prof-sum units
}

@test "a small profile needs little address space" {
	same "$(clean | capped 30000 prof-sum --tsv | cell 'f\tg' calls)" 2
}

@test "a failed allocation ends the stream with #error" {
	sanitized && skip 'the sanitizers need unlimited address space'
	many() {
		awk 'BEGIN { for (i = 0; i < 3e6; i++) printf "sample\t1\tsamples\tp\t0x%x\n", i }' | capped 60000 prof-merge -j1
	}
	fails 1 'out of memory' many
	same "$(tail -n 1 fails.out)" '#error prof-merge: out of memory'
}
