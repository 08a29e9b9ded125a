#!/usr/bin/env bats
# The everyday questions in proftools(7), asked of a recording whose answers are known.
load common
load sampled

# entry FILE FUNCTION: its address.
entry() {
	nm "$1" | awk -v name="$2" '$3 == name { print "0x" $1 }'
}

# returns CALLER CALLEE [N]: the return address of the Nth such call in a.out.
returns() {
	objdump -d a.out | awk -v caller="<$1>:" -v callee="<$2[>@]" -v n="${3:-1}" '
		/^[0-9a-f]+ </ { inside = $2 == caller; next }
		found { print "0x" $1; found = 0 }
		inside && $0 ~ callee && !--n { found = 1 }' | tr -d :
}

# One sample is a second of CPU time. The main program is mapped at its own addresses.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >main.c <<-'EOF'
		void *malloc(unsigned long), inflate(void), *kept;
		void parse(int depth) {
			kept = malloc(1);
			inflate();
			if (depth) parse(depth - 1);
		}
		int main(void) {
			parse(3);
			kept = malloc(2);
			return 0;
		}
	EOF
	echo 'void inflate(void) {}' | cc -shared -fPIC -xc - -o libz.so.1
	echo 'void *malloc(unsigned long n) { return 0; }' | cc -shared -fPIC -xc - -o libheap.so
	cc -g -O0 -pie -fPIE main.c ./libz.so.1
	local parse main again malloc inflate
	parse=$(entry a.out parse) main=$(returns main parse) again=$(returns parse parse)
	malloc="0x200000 + $(entry libheap.so malloc)" inflate="0x300000 + $(entry libz.so.1 inflate)"
	local each='period=10**9' second='* 10**8'
	sampled perf "file(mmap(1, 7, 0, 0x100000, 0, b'$PWD/a.out') +
		mmap(1, 7, 0x200000, 0x100000, 0, b'$PWD/libheap.so') +
		mmap(1, 7, 0x300000, 0x100000, 0, b'$PWD/libz.so.1') +
		sample(10 $second, 7, $(entry a.out main), $each) +
		sample(20 $second, 7, $parse, $main, $each) * 2 +
		sample(32 $second, 7, $parse, $again, $again, $main, $each) * 4 +
		sample(37 $second, 7, $inflate, $(returns parse inflate), $main, $each) * 8 +
		sample(45 $second, 7, $malloc, $(returns parse malloc), $again, $main, $each) * 16 +
		sample(50 $second, 7, $malloc, $(returns main malloc), $each) * 32)" >perf.data
}

# ask WORD: run the one command under "Where does one part" that has the word.
ask() {
	local command
	command=$(sed -n '/^\.Ss Where does one part/,/^\.S[sh] [^E]/{s/^\.Dl //p;s/^\$ //p}' "$ROOT/man/proftools.7" |
		grep -F -- "$1")
	same "$(wc -l <<<"$command")" 1
	cp "$BATS_FILE_TMPDIR/perf.data" .
	bash -o pipefail -c "$command"
}

# The name and the percentage of each row of a flat profile that has time of its own.
rows() {
	awk '$1 ~ /^[0-9.]+$/ && $1 > 0 { sub(/.*\//, "", $NF); printf "%s=%s ", $NF, $1 }'
}

# The path of each box of a flame graph, and its width in whole percent.
boxes() {
	python3 -S "$FIXTURES/flame/frames.py" | awk -F'|' '{ print $1, int($3) }'
}

@test "only the time under this function" {
	same "$(ask --from | rows)" "malloc=53.33 inflate=26.67 parse=20.00 "
}

@test "everything but that library" {
	same "$(ask --ignore | rows)" "malloc=87.27 parse=10.91 main=1.82 "
}

@test "which of my lines call malloc" {
	same "$(ask malloc | sed 's/ ([a-z]*)$//' | rows)" "main.c:9=66.67 main.c:3=33.33 "
}

@test "seconds 2 to 3" {
	same "$(ask --time | rows)" "inflate=66.67 parse=33.33 "
}

@test "bottom-up" {
	ask --reverse
	same "$(boxes <bottom-up.svg | grep malloc)" "all;malloc 76
all;malloc;main 50
all;malloc;parse 25
all;malloc;parse;parse 25
all;malloc;parse;parse;main 25"
}

@test "a recursion as one frame" {
	ask --collapse-recursion
	same "$(boxes <flame.svg | grep parse)" "all;main;parse 47
all;main;parse;inflate 12
all;main;parse;malloc 25"
}
