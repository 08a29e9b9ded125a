#!/usr/bin/env bats
# make install, uninstall and dist.
load common

# Takes the build as it is, whatever flags made it.
make_here() {
	MAKEFLAGS='' make -s -C "$ROOT" --assume-old=all "$@"
}

@test "install puts everything under DESTDIR and PREFIX, and uninstall removes just that" {
	local prefix="$PWD/stage here/opt/p" source name page
	make_here install BUILD="$BUILD" DESTDIR="$PWD/stage here" PREFIX=/opt/p
	for source in "$ROOT"/cmd/*.c; do
		name=$(basename "$source" .c)
		contains "$("$prefix/bin/$name" --version)" "$name (proftools)"
		[[ -s $prefix/share/bash-completion/completions/$name ]]
		[[ -s $prefix/share/zsh/site-functions/_$name ]]
		[[ -s $prefix/share/fish/vendor_completions.d/$name.fish ]]
	done
	for page in "$ROOT"/man/*.[1-9]; do
		cmp "$page" "$prefix/share/man/man${page##*.}/${page##*/}"
	done
	cmp "$BUILD/lib/libprof-bb.a" "$prefix/lib/libprof-bb.a"

	touch "$prefix/bin/prof-other"
	make_here uninstall BUILD="$BUILD" DESTDIR="$PWD/stage here" PREFIX=/opt/p
	same "$(find "$PWD" -type f)" "$prefix/bin/prof-other"
}

@test "the tarball holds the sources under one directory, and is the same each time" {
	make_here dist BUILD="$PWD/one"
	make_here dist BUILD="$PWD/two"
	cmp one/*.tar.gz two/*.tar.gz
	tar -xzf one/*.tar.gz
	diff -r -x .git -x build -x __pycache__ "$ROOT" proftools-*/ | grep -v "^Only in $ROOT: " >differences || true
	same "$(cat differences)" ""
	[[ -f $(echo proftools-*/Makefile) && -x $(echo proftools-*/tests/run) && ! -e $(echo proftools-*)/build ]]
}
