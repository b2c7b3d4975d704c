# Prints the events of "go test -json" as "go test" would have printed the run.
# verbose is set for -v, and listed if packages were named, which hides the output of those that pass.

BEGIN { first = 1; stderr = "cat >&2" }

!/^\{/ { print; fflush(); next }

{ action = field("Action"); pkg = field("Package") }

action == "build-output" { printf "%s", field("Output") | stderr; next }

pkg == "" { next }

{ close(stderr) }

!(pkg in ended) { ended[pkg] = 0; order[++packages] = pkg }

action == "output" {
	partial[pkg] = partial[pkg] field("Output") # A long line comes in pieces.
	if (partial[pkg] ~ /\n$/ || length(partial[pkg]) > 65536) {
		take(field("Test"), partial[pkg])
		partial[pkg] = ""
	}
}

action ~ /^(pass|fail|skip)$/ && field("Test") == "" {
	ended[pkg] = 1
	if (action == "fail") failed = 1
	else if (listed && !verbose) keep_last(pkg)
}

{ flush() }

END {
	for (pkg in ended) ended[pkg] = 1
	flush()
	if (failed && listed) print "FAIL"
}

# take sorts a line into the package's output, or holds it until its test has ended.
function take(test, line,    key, target, indent, i) {
	key = pkg SUBSEP test
	if (test != "" && line ~ /^=== [A-Z]+ / && index(line, " " test)) {
		if (line ~ /^=== RUN /) running[key] = 1
		if (verbose) hold(pkg, line)
	} else if (test != "" && line ~ /^ *--- (PASS|FAIL|SKIP): / && index(line, ": " test " (")) {
		delete running[key]
		if (verbose || line ~ /^ *--- FAIL/) {
			target = parent(test)
			indent = target == pkg ? "" : "    "
			hold(target, indent line)
			for (i = 1; i <= count[key]; i++) hold(target, indent held[key, i])
		}
		drop(key)
	} else if (!verbose && (key in running) && (line ~ /^    [^ ]+:[0-9]+: / || logging == key && line ~ /^        /)) {
		hold(key, line)
		logging = key
		return
	} else {
		hold(pkg, line)
	}
	logging = ""
}

# parent returns the key of the test that started a subtest, whose own name may have slashes, or else the package.
function parent(test) {
	while (sub(/\/[^\/]*$/, "", test)) if ((pkg, test) in running) return pkg SUBSEP test
	return pkg
}

function hold(key, line) { held[key, ++count[key]] = line }

function drop(key,    i) {
	for (i = 1; i <= count[key]; i++) delete held[key, i]
	delete count[key]
}

function keep_last(key,    line) {
	line = held[key, count[key]]
	drop(key)
	hold(key, line)
}

# flush prints the packages in the order in which they started.
function flush(    key, i) {
	for (; first <= packages; first++) {
		key = order[first]
		if (!ended[key] && listed && !verbose) break
		for (i = 1; i <= count[key]; i++) printf "%s", held[key, i]
		drop(key)
		fflush()
		if (!ended[key]) break
	}
}

# field returns a string of the event. Quotes within strings are escaped, so a key cannot be found in one.
function field(name,    at, rest, text, letter, code, i) {
	if (!(at = index($0, "\"" name "\":\""))) return ""
	rest = substr($0, at + length(name) + 4)
	while (match(rest, /["\\]/)) {
		text = text substr(rest, 1, RSTART - 1)
		if (substr(rest, RSTART, 1) == "\"") break
		letter = substr(rest, RSTART + 1, 1)
		rest = substr(rest, RSTART + 2)
		if (letter == "u") {
			code = 0
			for (i = 1; i <= 4; i++) code = code * 16 + index("123456789abcdef", substr(rest, i, 1))
			letter = code < 128 ? sprintf("%c", code) : "\357\277\275"
			rest = substr(rest, 5)
		} else if (at = index("ntrbf", letter)) {
			letter = substr("\n\t\r\b\f", at, 1)
		}
		text = text letter
	}
	return text
}
