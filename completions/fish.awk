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

END {
	print "# fish completion for " program ", made from its --help."
	for (i = 1; i <= count; i++) {
		print "complete -c " program (letter[i] == "" ? "" : " -s " letter[i]) " -l " name[i] \
			(takes[i] == "" || optional[i] ? "" : " -r") action(i) \
			" -d '" escaped(help[i], "['\\\\]") "'"
	}
}
