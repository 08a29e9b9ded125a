# Writes a zsh completion. See help.awk.

function action(i) {
	if (takes[i] == "choice")
		return "(" choices[i] ")"
	if (takes[i] == "text")
		return " "
	return takes[i] == "file" ? "_files" : "_files -/"
}

# `joint` says how an argument may follow: in the same word, in the next, or in either.
function print_spec(i, option, joint,    spec) {
	spec = "*" option (takes[i] == "" ? "" : joint) "[" escaped(help[i], "[]\\\\[]") "]"
	if (takes[i] != "")
		spec = spec (optional[i] ? "::" : ":") escaped(arg[i], "[:]") ":" action(i)
	print "\t\"" escaped(spec, "[\"$`\\\\]") "\" \\"
}

END {
	print "#compdef " program
	print "# Made from the program's --help."
	print "_arguments -s -S \\"
	for (i = 1; i <= count; i++) {
		print_spec(i, "--" name[i], optional[i] ? "=-" : "=")
		if (letter[i] != "")
			print_spec(i, "-" letter[i], optional[i] ? "-" : "+")
	}
	print runs_command ? "\t'(-)1:command:_command_names -e' '*::argument:_normal'" : "\t'*:file:_files'"
}
