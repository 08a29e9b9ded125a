#!/usr/bin/env bats
# Reading lists of sampled addresses.
load common

EXPECTED='sample|3|samples|-|0x80001a4|1
sample|1|samples|-|0x8000200|1'

# list FORMAT: the records of the file that printf makes of FORMAT.
list() {
	# shellcheck disable=SC2059
	printf "$1" | prof-decode | records
}

@test "a list reads the same however it was saved" {
	local form
	while IFS= read -r form; do
		echo "$form"
		same "$(list "$form")" "$EXPECTED"
	done <<-'END'
		0x080001a4\n0x080001A4\n0x08000200\n0X80001a4
		80001a4\r\n80001a4\r\n\r\n8000200\r\n80001a4\r\n
		      3 0x080001a4\n      1 0x08000200\n
		3 080001a4\n1 08000200\n
		0x80001a4 3\n0x8000200 1\n
		0x080001a4: 3\n08000200: 1\n
		0x0800'01a4\t3\n0x0800'0200\t1\n
		address,count\n80001a4,3\n8000200,1\n
		\xef\xbb\xbf"Sample count";"Program counter"\r\n"3";"0x80001a4"\r\n;\r\n"1";"0x8000200"\r\n
		SWO capture of 3 January 2027\n\nPC samples\n3\t80001a4\n1\t8000200\nTotal\t4\n
		sep=;\n0x80001a4;3,0;;\n0x8000200;1,0;;\n
		# pc, hits, %%, function\n0x80001a4, 3, 75.0, main\n0x8000200, 1, 25.0, add\n
		time,pc,lr\n0.1,0x80001a4,0x10\n0.2,0x80001a4,0x10\n0.3,0x8000200,0x10\n0.4,0x80001a4,0x10\n
		PC: 0x80001a4\nPC: 0x80001a4\nPC: 0x80001a4\nPC: 0x8000200\n
		pc,n\n0x80001a4,2\n0x8000200,1\npc,n\n0x80001a4,1\n
	END
}

@test "a long random list has the counts that uniq gives" {
	awk 'BEGIN { srand(1); while (n++ < 20000) printf "%x\n", 134217728 + 2 * int(rand() ^ 4 * 500) }' >pcs
	sort pcs | uniq -c >counted
	awk '{ print "sample|" $1 "|samples|-|0x" $2 "|1" }' counted | sort >expected
	prof-decode pcs | records | sort | cmp - expected
	sort -n counted | prof-decode | records | sort | cmp - expected
}

@test "sleep and exception values have rows of their own, and --rate gives seconds" {
	printf '%s\n' 0xffffffff 0x1000 Sleep 0xfffffff9 0xFFFFFFFD ffffffffffffffff >pcs
	same "$(prof-merge --rate 1000 pcs | records)" 'sample|1|seconds/1000|-|0x1000|1
sample|2|seconds/1000|[exception]|-|-|[exception]
sample|3|seconds/1000|[idle]|-|-|[sleep]'
}

@test "an ambiguous or damaged list is refused with its cause" {
	fails 1 "the address could be '1000' or '2000'" list '1000 2000\n1004 3000\n'
	fails 1 "the address could be '0x10' or '0x20'" list '0x10,0x20\n0x14,0x20\n'
	fails 1 "the count could be '1' or '5'" list '1,0x10,5\n2,0x14,7\n'
	fails 1 "'134218148' could be decimal or hexadecimal" list 'pc,count\n134218148,3\n'
	fails 1 "'n/a' is not a count" list 'address,count\n0x10,n/a\n0x14,3\n'
	fails 1 'keep rising' list "Sample,PC\n$(seq -f '%g,0x10' 9)\n$(seq -f '%g,0x14' 5)\n"
	fails 1 'the column of counts is empty' list 'pc,count\n0x10,\n'
	fails 1 'carriage return' list '0x10\r0x14\r'
	fails 1 'keep rising, like times' list '10 0x10\n20 0x14\n30 0x10\n40 0x10\n'
	fails 1 "standard input:2: '1.234' is not a count" list '0x10;5\n0x14;1.234\n'
	fails 1 "standard input:3: '8.00E+07' is not a hexadecimal address" list '80001a4\n80001a8\n8.00E+07\n'
	same "$(echo 8000200 | prof-decode --format addresses | records)" 'sample|1|samples|-|0x8000200|1'
}

@test "folded stacks and notes are not taken for addresses" {
	local stacks
	for stacks in 'main 5\n0x1004 3' '0x1004 3\n0x10;0x20 5' 'face 5\nf1 3' 'sleep 8'; do
		same "$(list "$stacks" | cut -d'|' -f5 | sort -u)" -
	done
	mkdir ranks
	echo 0x1000 >ranks/a && echo 3f2a9c1 >ranks/REVISION
	fails 1 'REVISION: not a sample file' prof-merge ranks
}

@test "a last line that looks cut is reported" {
	local cut whole
	for cut in '0x11d6\n0x11f' '0x11d6 900\n0x11f9 12' 'main;a 900\nmain;b 12'; do
		contains "$(list "$cut" 2>&1)" 'may be cut'
	done
	for whole in '0x11d6\n0x11f\n' '0x11d6\n0x11f9' 'main;a 9'; do
		list "$whole" >out 2>warnings
		[[ ! -s warnings ]]
	done
}
