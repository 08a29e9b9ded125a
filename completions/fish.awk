# Writes a fish completion. See help.awk.

function action(i) {
	if (takes[i] == "choice")
		return " -f -a '" choices[i] "'"
	if (takes[i] == "directory")
		return " -f -a '(__fish_complete_directories)'"
	if (takes[i] == "file")
		return " -F"
	return takes[i] == "text" ? " -f" : ""
}

# The options that take the next word, which is then not the command.
function with_arguments(    i, list) {
	for (i = 1; i <= count; i++) {
		if (takes[i] != "" && !optional[i])
			list = list " --" name[i] (letter[i] == "" ? "" : " -" letter[i])
	}
	return list
}

END {
	print "# fish completion for " program ", made from its --help."
	if (runs_command)
		print "complete -c " program " -x -a '(__fish_complete_subcommand" with_arguments() ")'"
	for (i = 1; i <= count; i++) {
		print "complete -c " program (letter[i] == "" ? "" : " -s " letter[i]) " -l " name[i] \
			(takes[i] == "" || optional[i] ? "" : " -r") action(i) \
			" -d '" escaped(help[i], "['\\\\]") "'"
	}
}
