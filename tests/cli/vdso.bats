#!/usr/bin/env bats
# Samples in the kernel's vDSO.
load common

@test "[vdso] is named from the running kernel's, if that is the recorded build" {
	python3 -S - >vdso <<-'END'
		import sys
		for line in open("/proc/self/maps"):
		    if "[vdso]" in line:
		        low, high = (int(end, 16) for end in line.split()[0].split("-"))
		        with open("/proc/self/mem", "rb") as memory:
		            memory.seek(low)
		            sys.stdout.buffer.write(memory.read(high - low))
	END
	[[ -s vdso ]] || skip "this system has no vDSO"
	local id address name
	id=$(readelf -n vdso | sed -n 's/.*Build ID: //p')
	read -r address name < <(nm -D vdso | awk '$2 == "T" && /clock_gettime/ { sub(/@.*/, ""); print $1, $3; exit }')
	named() {
		printf '#module path=[vdso]%s\nsample|1|samples|[vdso]|0x%x|1\n' "$1" "0x$address" | tabs |
			prof-symbolize | awk -F'\t' '!/^#/ { print $4, $7 }'
	}
	same "$(named " build-id=$id")" "[vdso] $name"
	same "$(named " build-id=0123456789abcdef")" "[vdso] [unknown]"
	same "$(named "")" "[vdso] [unknown]"
}
