#!/usr/bin/env bats
# prof-gprof's options, each held to GNU gprof on a program that it gets right.
load common
load placed

# The program's real arcs, with these samples in place of the few that it took.
SAMPLES='main 20 left 60 middle 90 right 150 own 40 local 110 shared 300'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir src
	cp "$FIXTURES/tree.c" src
	gcc -O0 -g -pg "$PWD/src/tree.c"
	env -u GMON_OUT_PREFIX ./a.out
	prof-decode gmon.out | grep -v '^sample' >placed.prof
	xargs -n2 <<<"$SAMPLES" | while read -r name count; do
		printf 'sample\t%s\tseconds/100\t-\t%s\t1\n' "$count" "$(address_of a.out "$name" 40)"
	done >>placed.prof
	prof-encode -o gmon.out placed.prof
}

tree() {
	cp "$BATS_FILE_TMPDIR"/{a.out,gmon.out} .
}

# The rows of a report, each after the name of its entry, sorted and without index numbers. gprof
# orders equal rows by address, and numbers functions that it does not print.
figures() {
	sed -E '/^Index/,$d; /^granularity/s/.* of //' | awk '
		function flush() { for (; n; n--) print entry ": " row[n]; entry = "" }
		/^---|^\f/ { flush(); next }
		{ gsub(/\([0-9]+\)$/, "hidden"); if (sub(/^\[[0-9]+\]/, "")) entry = $(NF - 1) }
		{ sub(/ \[[0-9]+\]$/, ""); $1 = $1; row[++n] = $0 }
		END { flush() }' | awk '{ key = $0; gsub(/[0-9]+\.[0-9]+/, "", key); print key "\t" $0 }' |
		sort | cut -f2
}

# agree OPTION...: the same rows as gprof's. Its figures are up to 0.4% off, as it takes glibc's
# bins for a little narrower than they are.
agree() {
	gprof -b "$@" | figures >theirs
	prof-gprof -b "$@" | figures >ours
	(($(wc -l <theirs) > 3))
	paste -d'\n' theirs ours | awk '
		NR % 2 { n = split($0, want); line = $0; next }
		{
			bad = NF != n
			for (i = 1; i <= n; i++)
				if ($i != want[i] && ($i !~ /\./ || ($i - want[i]) ^ 2 > (0.011 + $i / 200) ^ 2))
					bad = 1
			if (bad) { print "gprof: " line "\nours:  " $0; failed = 1 }
		}
		END { exit failed }'
}

# identical OPTION...
identical() {
	same "$(prof-gprof -b "$@")" "$(gprof -b "$@")"
}

# A listing without its summary.
source_lines() {
	sed '/^Top 10 Lines/,$d'
}

# entry NAME OPTION...: the percentage, self time and callees' time of an entry.
entry() {
	prof-gprof -b -q "${@:2}" | awk -v name="$1" '/^\[/ && $(NF - 1) == name { print $2, $3, $4 }'
}

@test "every option that gprof --help lists is taken" {
	local option
	tree
	nm -A a.out >map
	nm a.out >symbols
	for option in -{a,b,c,D,h,i,l,L,r,s,T,v,x,y,z,d,d2} -{A,B,C,J,p,P,q,Q,Z}{,left} -{e,E,f,F,n,N}left \
		-w120 -I. -kmain/left -m2 -t3 -Rmap -Ssymbols -O{auto,magic} \
		--{,no-}{annotated-source,exec-counts,flat-profile,graph}{,=left} --{,no-}time=left \
		--{all-lines,brief,debug,debug=2,function-ordering,file-ordering=map,inline-file-names} \
		--{directory-path=.,display-unused-functions,file-format=auto,file-info,help,line} \
		--{min-count=2,no-static,print-path,separate-files,static-call-graph,sum,table-length=3} \
		--{traditional,version,width=99,ignore-non-functions,demangle,demangle=auto,no-demangle} \
		--external-symbol-table=symbols; do
		prof-gprof "$option" >out 2>err || { echo "$option: $(cat err)" && false; }
	done
}

@test "the flat profile and the graph have gprof's figures" {
	tree
	agree
	agree -B
	agree -k left/shared
	agree -q -Qleft/shared
	agree -qleft/
}

@test "-e and -f choose entries, and change no figure" {
	tree
	agree -emiddle
	agree -q -eleft -eshared
	agree -q -fleft
	agree -q -fmiddle -fright -eown
	agree -q -fleft -eleft
}

@test "-E, -F, -n and -N rebase the graph's times and percentages" {
	local options
	tree
	for options in -Emiddle -Eshared -Nmiddle -Fleft -Fright '-nleft -fleft' '-nright -fmiddle -fright' '-Fright -Fmiddle' \
		'-Fleft -Eshared' '-Fleft -Eright' '-Fleft -Emain' '-Emiddle -Eown'; do
		# shellcheck disable=SC2086
		agree -q $options
	done
	# One of the 10 calls of shared is middle's: 7.7 s less 0.9 and 0.3.
	same "$(entry main -Emiddle)" "100.0 0.20 6.30"
	same "$(prof-gprof -b -p -Emiddle)" "$(prof-gprof -b -p)"
}

@test "-E also leaves out a callee that nothing else calls, as gprof's manual says" {
	tree
	same "$(entry main -Eright)" "100.0 0.20 5.30"
}

@test "-E and -F choose whole stacks where the profile has them" {
	tree
	printf '%s\n' 'main;left;shared 30' 'main;right;shared 10' 'main;right 40' 'main 20' >stacks
	same "$(entry shared -Fright a.out stacks)" "20.0 10.00 0.00"
	same "$(entry shared -Eright a.out stacks)" "60.0 30.00 0.00"
}

@test "-a gives a static function's time and calls to the function before it" {
	tree
	agree -a
	same "$(entry own -a | cut -d' ' -f2)" 1.50
}

@test "--inline-file-names and -L name the source" {
	tree
	agree -p --inline-file-names
	agree -p --inline-file-names -L
	contains "$(prof-gprof -b -q --inline-file-names -fown)" "right (tree.c:39) ("
	contains "$(prof-gprof -b -p -l -L)" "shared ($BATS_FILE_TMPDIR/src/tree.c:9)"
	contains "$(prof-gprof -b -p -l)" "shared (tree.c:9)"
}

@test "-w lays out the index" {
	local width
	tree
	for width in 120 60 1; do
		same "$(prof-gprof -b -q -a -w $width | sed -n '/^Index/,$p')" \
			"$(gprof -b -q -a -w $width | sed -n '/^Index/,$p')"
	done
}

@test "-Z and -J leave functions or whole reports out" {
	tree
	identical -Zleft
	identical -Zleft -Cleft
	same "$(prof-gprof -b -C -Z -A -J)" "$(prof-gprof -b)"
	# gprof says that main never ran, as nothing counts its call.
	same "$(prof-gprof -Jleft -Jmain | source_lines)" "$(gprof -Jleft -Jmain | source_lines)"
	same "$(prof-gprof -Junused -Jmain | source_lines)" "$(gprof -Junused -Jmain | source_lines)"
}

@test "a file's functions are counted without their namesakes in other files" {
	echo 'void b(void); void work(void) {} int main(void) { work(); b(); }' >a.c
	printf '%s\n' 'static void work(void) {}' 'void b(void) { work(); work(); }' 'void idle(void) {}' >b.c
	gcc -g -pg a.c b.c
	env -u GMON_OUT_PREFIX ./a.out
	counted() { prof-gprof "$@" 2>&1 | sed -E 's/.*\((.*):0x.*\) ([0-9]+) .*/\1=\2/' | xargs; }
	same "$(counted -Ca.c)" "work=1"
	same "$(counted -Za.c)" "work [b.c]=2 b=1"
	same "$(counted -Za.c -m0)" "work [b.c]=2 b=1 idle=0"
	same "$(prof-gprof -Aa.c | grep -c '^... File')" 1
}

@test "-y writes each source's listing to a file of its own" {
	tree
	same "$(prof-gprof -Jmain -y)" ""
	mv tree.c-ann ours
	gprof -Jmain -y
	same "$(source_lines <ours)" "$(source_lines <tree.c-ann)"
	same "$(cat ours)" "$(prof-gprof -Jmain | sed 1d)"
}

@test "-i counts each file's records" {
	tree
	prof-decode gmon.out | grep -v '^arc' | prof-encode -o flat.gmon
	identical -i a.out gmon.out flat.gmon
	same "$(prof-gprof -i -b -C)" "$(gprof -i -b -C)"
}

@test "-O insists on a format" {
	tree
	same "$(prof-gprof -O magic)" "$(prof-gprof)"
	fails 1 "gmon.out" prof-gprof -O 4.4bsd
	fails 2 "--file-format takes" prof-gprof -O prof
}

@test "-d shows the records, and leaves the reports as they are" {
	tree
	same "$(prof-gprof -d 2>records)" "$(prof-gprof)"
	same "$(total sample <records)" 770
}

@test "@FILE gives more arguments" {
	tree
	mv a.out 'my program'
	echo "-b -Cleft 'my program'" >options
	identical @options gmon.out
}

@test "-S needs no binary, whether or not one is named" {
	local operands
	tree
	nm -S a.out >symbols
	prof-gprof -b >expected
	prof-gprof -r | sed 7q >expected-order
	same "$(prof-gprof -b -p -z -S symbols | grep -c ' shared$')" 1
	rm a.out
	touch empty
	for operands in '' gmon.out 'a.out gmon.out' 'empty gmon.out' '/dev/null gmon.out'; do
		# shellcheck disable=SC2086
		same "$(prof-gprof -b -S symbols $operands)" "$(cat expected)"
	done
	contains "$(prof-gprof -b -S symbols a.out 2>&1)" "a.out is missing"
	contains "$(prof-gprof -b -p -z -S symbols)" unused
	same "$(prof-gprof -r -S symbols | sed 7q)" "$(cat expected-order)"
	fails 1 "absent: No such file" prof-gprof -S symbols a.out absent
	prof-gprof -C -S symbols gmon.out >expected
	grep -F '(shared:' expected
	cp "$(command -v prof-sum)" a.out
	prof-gprof -C -S symbols gmon.out | cmp - expected
}

@test "-r lists the functions that ran, and then the others" {
	tree
	prof-gprof -r >order
	same "$(head -7 order | sort | xargs)" "left local main middle own right shared"
	same "$(grep -cx unused order)" 1
	same "$(sort order | uniq -d)" ""
	same "$(comm -23 <(sort order) <(nm a.out | awk '{ print $NF }' | sort))" ""
}

@test "-R lists each object once, those that ran first" {
	tree
	printf '%s\r\n' 'cold.o:00000000 T unused' 'data.o:00000000 D sink' '' 'hot.o:00000000 T shared' \
		'hot.o:00000040 T left' 'caller.o:         U shared' >map
	same "$(prof-gprof -R map | xargs)" "hot.o cold.o data.o caller.o"
	nm a.out >symbols
	fails 1 "symbols:1: expected FILE:ADDRESS" prof-gprof -R symbols
	fails 2 "not both" prof-gprof -r -R map
}
