#!/usr/bin/env bats
# Reading pprof, gperftools and folded stacks.
load common
load sampled

CPU="[(b'samples', b'count'), (b'cpu', b'nanoseconds')]"

@test "pprof: mappings, inlined calls and return addresses, packed or not, gzipped or not" {
	for packed in True False; do
		sampled pprof "profile($CPU, [([1, 2], [2, 20]), ([1, 2], [1, 10]), ([3], [1, 10]), ([], [4, 40])],
			[(1, 0x5010, (b'get', b'a.h', 3), (b'f', b'a.c', 9)), (1, 0x50ff), (0, 0x77)],
			[(0x5000, 0x6000, 0x1000, b'/bin/prog', b'abcd')], $packed)" >bare
		gzip -f -k bare
		for file in bare bare.gz; do
			decodes "$file" <<-END
				30|nanoseconds@3|/bin/prog|+0x1010|inline|get|a.h|3|/bin/prog|+0x1010|1|f|a.c|9|/bin/prog|+0x1100|1
				10|nanoseconds@1|[unknown]|0x77|1
				40|nanoseconds@4|[unknown]|[unknown]
			END
		done
	done
	contains "$(prof-decode bare)" "#module path=/bin/prog build-id=abcd"
}

@test "pprof: every sample type is a unit, and survives a round trip" {
	sampled pprof "profile([(b'alloc_objects', b'count'), (b'alloc_space', b'bytes'), (b'delay', b'nanoseconds')],
		[([1], [2, 64, 5]), ([2], [1, 0, 0])], [(0, 0, (b'f', b'', 0)), (0, 0, (b'g', b'', 0))])" >heap
	prof-decode heap | prof-encode -o again.pb.gz
	for file in heap again.pb.gz; do
		decodes "$file" <<-END
			2|alloc_objects|f
			64|alloc_space|f
			5|delay:nanoseconds|f
			1|alloc_objects|g
		END
	done
	decodes --event delay heap <<<'5|delay:nanoseconds|f'
}

@test "pprof: negative values and damage are refused by name" {
	refused() {
		sampled pprof "$2" >bad
		fails 1 "$1" prof-decode bad
	}
	refused "negative value" "profile($CPU, [([1], [-1, -10])], [(0, 5)])"
	refused "one value for each" "profile($CPU, [([1], [1])], [(0, 5)])"
	refused "refers to no" "profile($CPU, [([2], [1, 1])], [(0, 5)])"
	refused "cut short" "profile($CPU, [([1], [1, 1])], [(0, 5)])[:-3]"
}

# pprof ARGUMENTS: a profile of named stacks.
pprof() {
	python3 -S "$FIXTURES/pprof_stacks.py" "$1"
}

@test "pprof: tags become labels in any order, and are written back with their types" {
	pprof "[('f', [1], ('tenant', 'a b'), ('size', -64, 'bytes'), ('code', '200')),
		('f', [2], ('code', '200'), ('tenant', 'a b'), ('size', -64, 'bytes')), ('f', [4], ('n', 7))]" >in.pb
	prof-merge -o out.pb.gz in.pb
	for file in in.pb out.pb.gz; do
		decodes $file <<-END
			3|samples|f|code|label|200|tag|size|label|-64|number:bytes|tenant|label|a b|tag
			4|samples|f|n|label|7|number
		END
	done
	same "$(prof-encode -t folded in.pb)" 'f 7'
	same "$(prof-encode -t callgrind in.pb | grep '^fn=')" 'fn=(1) f'
}

@test "pprof: the default unit is the named column, or else the last" {
	local types="types=['alloc_space/bytes', 'inuse_space/bytes']"
	pprof "[('f', [64, 8])], $types" >last.pb
	pprof "[('f', [64, 8])], $types, default='alloc_space'" >named.pb
	prof-merge -o again.pb.gz named.pb
	same "$(prof-encode -t folded last.pb)" 'f 8'
	same "$(prof-encode -t folded named.pb)" 'f 64'
	same "$(prof-encode -t folded again.pb.gz)" 'f 64'
}

@test "pprof: a negative value matters only in a column that is wanted" {
	pprof "[('f', [64, -8])], types=['alloc_space/bytes', 'inuse_space/bytes']" >delta.pb
	fails 1 'inuse_space has a negative value' prof-decode delta.pb
	decodes --event alloc_space delta.pb <<<'64|alloc_space|f'
}

@test "pprof: functions of one name stay apart by file, path or first line" {
	pprof "[('load@x/a.py', [1]), ('load@b.py', [2]), ('init@x/m.py', [3]), ('init@y/m.py', [4]),
		('new@c.py@10', [5]), ('new@c.py@50', [6]), ('one@d.py@3', [7]), ('one@d.py', [8])]" >in.pb
	same "$(prof-decode in.pb | prof-encode -t folded | paste -sd,)" \
		'init [x/m.py] 3,init [y/m.py] 4,load [a.py] 1,load [b.py] 2,new [c.py:10] 5,new [c.py:50] 6,one 15'
	printf 'sample\t1\tsamples\tp\t%s\t1\tf\t%s\t1\n' 0x10 f.c 0x20 f.h | prof-encode -o ours.pb.gz
	same "$(prof-decode ours.pb.gz | prof-encode -t folded)" 'f 2'
}

@test "pprof: drop_frames cuts a stack as pprof does" {
	dropped() {
		pprof "[('$1', [1])], drop=r'${2:-(?:tc_)?malloc\d?|operator new(\[\])?|rt\..*}', keep='rt.keep'" |
			prof-decode | prof-encode -t folded
	}
	same "$(dropped 'main;f;operator new[](unsigned long);helper;malloc')" 'main;f 1'
	same "$(dropped 'main;f+g+tc_malloc2+h;i')" 'main;f;g_[i] 1'
	same "$(dropped 'rt.start;main;rt.keep;xmalloc')" 'rt.start;main;rt.keep;xmalloc 1'
	same "$(dropped 'main;f;g' '^x$|^[^f]$')" 'main;f 1'
	same "$(dropped 'main;f' '((f+)+){999}' 2>warning)" 'main;f 1'
	contains "$(cat warning)" 'too complex'
}

@test "folded: a Java method is one function, however it was compiled" {
	printf '%s\n' 'a_[0];b_[0] 1' 'a_[0];b_[1] 2' 'a_[1];b_[j] 4' 'a_[j];b_[i] 8' >java
	decodes java <<-END
		7|samples|[jit]|b|[jit]|a
		8|samples|[jit]|inline|b|[jit]|a
	END
}

@test "folded: --no-callers keeps the sampled frame, and what is inlined in it" {
	printf '%s\n' 'a;b;c_[i] 1' 'x;y_[i];b;c_[i] 2' 'a;b_[i];k_[k] 4' 'a 8' >stacks
	decodes --no-callers stacks <<-END
		3|samples|inline|c|b
		4|samples|[kernel]|k
		8|samples|a
	END
}

@test "folded: a note among other files is not taken for samples" {
	mkdir ranks
	echo 'main;f 1' >ranks/a && echo 'main 2' >ranks/b.folded
	same "$(prof-merge ranks | total sample)" 3
	for note in 'Run of 3 January 2027' 'job 1234' 'nodes 4; ranks 16'; do
		echo "$note" >ranks/README
		fails 1 'ranks/README: not a sample file' prof-merge ranks
	done
}

@test "gperftools: every width and order, with mappings or without" {
	for target in pointer=8 pointer=4 pointer=8,big=True pointer=4,big=True; do
		sampled "gperftools,$target" "profile([(2, 0x5010, 0x5100), (1, 0x5010, 0x5010, 0x5100), (1, 0x9000)],
			b'build=x\n5000-6000 r-xp 00001000 08:01 12   /bin/my prog\n9000-a000 rw-p 0 0:0 0 [heap]\n')" >cpu
		decodes cpu <<-END
			3|nanoseconds*10000000|/bin/my prog|+0x1010|1|/bin/my prog|+0x1100|1
			1|nanoseconds*10000000|[unknown]|0x9000|1
		END
	done
	sampled gperftools "profile([(2, 0x5010)], ended=False)" >cpu
	fails 1 "has no end" prof-decode cpu
	decodes --salvage cpu <<<'2|nanoseconds*10000000|0x5010|1'
}

@test "gperftools: the signal's frame goes, and a common caller stays" {
	local maps="b'1000-2000 r-xp 0 0:0 1 /p\n7000-8000 r-xp 0 0:0 2 /lib/libc.so.6\n'"
	sampled gperftools "profile([(1, 0x1010, 0x7010, 0x1100), (1, 0x1020, 0x7010, 0x1200)], $maps)" >cpu
	decodes cpu <<-END
		1|nanoseconds*10000000|/p|+0x10|1|/p|+0x100|1
		1|nanoseconds*10000000|/p|+0x20|1|/p|+0x200|1
	END
	sampled gperftools "profile([(1, 0x1010, 0x7010, 0x1100), (1, 0x1020, 0x7010, 0x1100)], $maps)" >cpu
	same "$(prof-decode cpu | records | cut -d'|' -f11)" $'+0x10\n+0x10'
}

@test "gperftools: Java" {
	sampled gperftools "profile([(2, 3), (0, 3), (1, 6, 7, 8)],
		b' 0x03 GC\n 0x06 a.B.c(int) (B.java:12)\n 0x07 a.B.d (B.java:-1)\n', java=True)" >cpu
	decodes cpu <<-END
		2|nanoseconds*10000000|[java]|GC
		1|nanoseconds*10000000|[java]|a.B.c(int)|B.java|12|[java]|a.B.d|B.java|[java]|[unknown]
	END
}

@test "folded: spaces, fractions, repeats and marks" {
	printf '%s\n' '# a comment' 'main;f(int, char) 2' 'main;f(int, char)  0.5' '' 'thread 1;g_[j];h_[i];read_[k] 3' >stacks
	decodes stacks <<-END
		2.5|samples|f(int, char)|main
		3|samples|[kernel]|read|[jit]|inline|h|[jit]|g|thread 1
	END
	same "$(sed 's/$/\r/' stacks | iconv -t UTF-16 | prof-decode)" "$(prof-decode stacks)"
}

@test "folded: two counts, negative counts and missing counts are refused" {
	fails 1 "two counts" prof-decode <<<$'a;b 31 56\na 6 2'
	same "$(prof-decode --format folded <<<'thread 1 56' | total sample)" 56
	fails 1 "standard input:2: a folded stack must end in a count" prof-decode <<<$'a 1\nb -2'
	fails 1 "standard input:2: a folded stack must end in a count" prof-decode <<<$'a 1\nb;c'
	fails 1 "standard input:2: overflow" prof-decode <<<$'a 18446744073709551615\na 1'
}

@test "folded: a stack longer than the probe is still recognised" {
	python3 -S -c 'print("f;" * 100000 + "g 3")' >deep
	prof-decode deep | prof-encode -t folded | cmp - deep
}
