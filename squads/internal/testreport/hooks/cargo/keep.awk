# Prints cargo's output and adds it to a file. It ends at a mark, since a process that a test leaves would keep the pipe open.

BEGIN { file = ENVIRON["SQUADLS_LOG"] }

at = index($0, ENVIRON["SQUADLS_END"]) { printf "%s", substr($0, 1, at - 1); exit }

{ print; fflush(); gsub(/\033\[[0-9;]*m|\033\(B/, "") }

# Cargo names a target's source from its package, which it does not name. The compiler's list of inputs has it from the workspace.
/^ +Running .*\)$/ && match($0, /\.rs \(/) {
	inputs = substr($0, RSTART + RLENGTH, length($0) - RSTART - RLENGTH) ".d"
	if ((getline rule <inputs) > 0 && (at = index(rule, ": "))) {
		rule = substr(rule, at + 2)
		$0 = "     Running " substr(rule, 1, index(rule " ", ".rs ") + 2) " ()"
		gsub(/\\ /, " ")
	}
	close(inputs)
}

{ print >>file; fflush(file) }
