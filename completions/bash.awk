# Writes a bash completion, which also works without the bash-completion package. See help.awk.

function action(i) {
	if (takes[i] == "choice")
		return "words='" choices[i] "'"
	if (takes[i] == "text")
		return "return"
	return takes[i] == "file" ? "compopt -o default" : "compopt -o dirnames"
}

# Once the command has been named, the words are its own, and complete as files.
function print_command_search(    i, pattern) {
	for (i = 1; i <= count; i++) {
		if (takes[i] != "" && !optional[i])
			pattern = pattern " | --" name[i] (letter[i] == "" ? "" : " | -" letter[i])
	}
	print "\tlocal i"
	print "\tfor ((i = 1; i < COMP_CWORD; i++)); do"
	print "\t\tcase ${COMP_WORDS[i - 1]} in =" pattern ") continue ;; esac"
	print "\t\t[[ ${COMP_WORDS[i]} == [-=]* ]] || { compopt -o default; return; }"
	print "\tdone"
}

END {
	handler = "_" program
	gsub(/-/, "_", handler)
	print "# bash completion for " program ", made from its --help."
	print handler "() {"
	print "\tlocal word=$2 option=$3 words=''"
	print "\t# bash splits --name=value into three words."
	print "\tif [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then"
	print "\t\tword='' option=${COMP_WORDS[COMP_CWORD - 1]}="
	print "\telif [[ $option == = ]]; then"
	print "\t\toption=${COMP_WORDS[COMP_CWORD - 2]}="
	print "\tfi"
	if (runs_command)
		print_command_search()
	print "\tcase $option in"
	for (i = 1; i <= count; i++) {
		words = words " --" name[i] (letter[i] == "" ? "" : " -" letter[i])
		if (takes[i] == "")
			continue
		pattern = "--" name[i] "="
		if (!optional[i])
			pattern = pattern " | --" name[i] (letter[i] == "" ? "" : " | -" letter[i])
		print "\t" pattern ") " action(i) " ;;"
	}
	# In "--by label=thread", the word before the "=" is not the option.
	if (has_label_choice)
		print "\tlabel=) words='" label_keys "' ;;"
	print "\t*)"
	if (runs_command)
		print "\t\t[[ $word == -* ]] || { mapfile -t COMPREPLY < <(compgen -c -- \"$word\"); compopt -o default; return; }"
	else
		print "\t\t[[ $word == -* ]] || { compopt -o default; return; }"
	print "\t\twords='" substr(words, 2) "' ;;"
	print "\tesac"
	print "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
	print "}"
	print "complete -F " handler " " program
}
