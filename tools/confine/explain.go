package confine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/internal/sandbox"
)

// allowLine says what to add to the config.
func allowLine(key, entry string) string {
	return fmt.Sprintf(`the developer can allow it under [policy] with: %s = ["...", %q]`, key, entry)
}

var limitKeys = map[sandbox.Limit]string{sandbox.Memory: "max_memory_mb", sandbox.Disk: "max_disk_mb", sandbox.Processes: "max_processes"}

// explain says what the sandbox has refused a command. It guesses only for one that has failed.
func (b Box) explain(outcome process.Outcome, rules sandbox.Policy, ofHosts []string) []string {
	notes := slices.Clone(ofHosts)
	if limit := outcome.Refusals.Exceeded; limit != "" {
		notes = append(notes, fmt.Sprintf("it was stopped at the sandbox's limit on %s, which is policy.%s or most of what this machine has free", limit, limitKeys[limit]))
	}
	if outcome.OK() {
		return notes
	}
	for _, server := range outcome.Refusals.Servers {
		notes = append(notes, errClosedServer(server.String()).Error())
	}
	for _, socket := range outcome.Refusals.Sockets {
		// The C library tries these, and does as well without.
		if !strings.Contains(socket, "/nscd/") && !strings.Contains(socket, "/run/systemd/") {
			notes = append(notes, fmt.Sprintf("the sandbox has no way to the socket %s; %s", socket, allowLine("sockets", b.shorten(socket))))
		}
	}
	if outcome.Refusals.UDP && brokenPipe().MatchString(outcome.Output) {
		notes = append(notes, "commands cannot send over UDP; if that was within this machine, "+allowLine("hosts", loopbackUDP))
	}
	if failedLookup().MatchString(outcome.Output) && !rules.Network {
		notes = append(notes, "commands cannot look up hosts, and must go through $HTTPS_PROXY; for a program that will not, "+allowLine("hosts", allHosts))
	}
	if strings.Contains(outcome.Output, "CouldntReadCurrentDirectory") {
		notes = append(notes, "bun before 1.4 lists each folder above the project, which the sandbox does not allow; the developer can run: bun upgrade")
	}
	return slices.Concat(notes, b.explainFiles(outcome.Output, rules), b.explainSettings(outcome.Output))
}

var (
	brokenPipe   = lazy.Regexp(`(?i)broken pipe|EPIPE`)
	stackFrame   = lazy.Regexp(`^\s*(?:File "|at |from )`)
	failedLookup = lazy.Regexp(`(?i)EAI_AGAIN|failure in name resolution|could not resolve host|UnknownHostException|lookup \S+ on \S+:53`)
	denial       = lazy.Regexp(`(?i)permission denied|operation not permitted|read-only file system|EACCES|AccessDenied`)
	pathInLine   = lazy.Regexp(`(?:^|[\s'"‘“(\x60=])(/[^\s'"’”:,()\x60]+)`)
	writing      = lazy.Regexp(`(?i)creat|writ|mkdir|touch|remov|unlink|renam|chmod|permissions|\.lock\b`)
)

// explainFiles finds the paths near a complaint, since the kernel does not say what it has refused.
func (b Box) explainFiles(output string, rules sandbox.Policy) (notes []string) {
	const maxNotes, linesBefore = 3, 3
	home, workspace := b.Policy.Places()
	lines := slices.DeleteFunc(strings.Split(output, "\n"), stackFrame().MatchString)
	for i, line := range lines {
		if !denial().MatchString(line) {
			continue
		}
		if !pathInLine().MatchString(line) { // Cargo and others give the cause below the file.
			line = strings.Join(lines[max(0, i-linesBefore):i+1], " ")
		}
		for _, match := range pathInLine().FindAllStringSubmatch(line, -1) {
			path, note := paths.Real(strings.TrimRight(match[1], ".")), ""
			isProgram := strings.HasPrefix(line, match[1]+":") && rules.CanRead(path) && strings.Contains(path, "bin/")
			switch {
			case rules.CanWrite(path) || isProgram || strings.HasPrefix(path, "/proc/"):
				continue
			case within(workspace, path) && b.Dir == workspace:
				note = "commands can only read this project, and not its protected files; to change it, delegate with squad_delegate"
			case within(workspace, path):
				note = "the developer's own folder is closed to commands; work in " + b.Dir
			case within(filepath.Dir(b.Scratch), path) && strings.Contains(path, "git/"):
				note = "git is read-only; to undo your change to a file, run git show :./FILE > FILE"
			case within(filepath.Dir(b.Scratch), path) && rules.CanRead(path):
				note = "what lies beside the project is read-only"
			case within(home, path):
				note = "the squadls home is closed to commands"
			case filepath.Dir(path) == paths.Real("/tmp"):
				note = "/tmp is closed to commands; use $TMPDIR"
			case paths.Exists(path) && !rules.CanRead(path) && !writing().MatchString(line):
				note = fmt.Sprintf("the sandbox does not let commands read %s; %s", path, allowLine("readable", b.shorten(path)))
			default:
				note = fmt.Sprintf("the sandbox does not let commands write %s; %s", path, allowLine("writable", b.shorten(nearestFolder(path))))
			}
			if len(notes) < maxNotes && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// nearestFolder returns path if it exists, and else the folder that it would be made in.
func nearestFolder(path string) string {
	if paths.Exists(path) {
		return path
	}
	return filepath.Dir(path)
}

var (
	needsLogin = lazy.Regexp(`(?i)\bE?40[13]\b|unauthorized|authentication|ENEEDAUTH|no token found|could not read Username`)
	// loginFiles hold nothing but logins, so a box's home has no copy of them.
	loginFiles = []string{".netrc", ".cargo/credentials.toml"}
)

// explainSettings names the logins and variables that were kept from a command, if it seems to have missed them.
func (b Box) explainSettings(output string) (notes []string) {
	if needsLogin().MatchString(output) && !strings.Contains(output, "squadls:") {
		var files []string
		for _, file := range settingsFiles {
			if path := file.path(b); file.name != ".gitconfig" && holdsCredential(path) {
				files = append(files, path)
			}
		}
		for _, name := range loginFiles {
			files = append(files, b.inUserHome(name))
		}
		for _, path := range files {
			if paths.Exists(path) && !slices.Contains(b.listed(b.Policy.Readable), path) {
				notes = append(notes, fmt.Sprintf("commands do not get the logins in %s; if a registry needs one, %s", path, allowLine("readable", b.shorten(path))))
			}
		}
	}
	passed := b.passedEnv()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(variableName().FindAllString(output, 1000)))) {
		if b.getenv(name) != "" && process.Getenv(passed, name) == "" && len(named([]string{name}, placeVariables)) == 0 {
			notes = append(notes, fmt.Sprintf("commands do not get the variable %s; %s", name, allowLine("env", name)))
		}
	}
	return notes
}

var variableName = lazy.Regexp(`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b`)

func (b Box) shorten(path string) string {
	if name, inside := paths.Within(paths.Real(b.userHome()), path); inside && b.userHome() != "" {
		return strings.TrimSuffix("~/"+name, "/.")
	}
	return path
}
