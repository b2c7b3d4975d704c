package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
)

// A trustRecord is what the user agreed to. A workspace without one is untrusted.
type trustRecord struct {
	Workspace string `json:"workspace"` // for people who look at the record
	Units     units  `json:"units"`
	// KeyVariables stay hidden from commands, whatever becomes of the lines that named them.
	KeyVariables []string `json:"keyVariables,omitzero"`
}

// units hold, by unit and then by key, the values that trust covers.
type units map[string]map[string]string

func (t *trustRecord) keyVariables() []string {
	if t == nil {
		return nil
	}
	return t.KeyVariables
}

// settings returns what was trusted of a unit.
func (t *trustRecord) settings(unit string) settings {
	if t == nil {
		return nil
	}
	var text strings.Builder
	for name, value := range t.Units[unit] {
		fmt.Fprintf(&text, "%s = %s\n", name, value)
	}
	return read(text.String()).usable()
}

func (p Places) trustFile() string { return p.recordOf("trust", paths.Real(p.Workspace), ".json") }

// trustRecord returns nil if there is no record that can be read.
func (p Places) trustRecord() (record *trustRecord) {
	if data, err := os.ReadFile(p.trustFile()); err != nil || json.Unmarshal(data, &record) != nil {
		return nil
	}
	return record
}

// A Grant is one setting that has been trusted.
type Grant struct {
	Key   string `json:"key"`
	Value string `json:"value"`         // as TOML
	Note  string `json:"note,omitzero"` // a consequence that the value does not show
}

// Trust is [Places.Grant] for callers that want only the keys.
func (p Places) Trust() (keys []string, err error) {
	grants, err := p.Grant()
	for _, grant := range grants {
		keys = append(keys, grant.Key)
	}
	return keys, err
}

// Grant trusts the workspace's file as it is on disk, and returns its settings.
func (p Places) Grant() ([]Grant, error) {
	path := p.WorkspaceFile()
	source, err := p.readSettled(path, nil, settlePatience)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.NotFound.Errorf("there is nothing to trust: %s does not exist", path)
	case !p.isWorkspaceFile(path):
		return nil, fault.Invalid.Errorf("there is nothing to trust: %s is your own config, which always applies", path)
	case err != nil:
		return nil, fault.BadConfig.Errorf("cannot trust %s: %w", path, err)
	}
	r := read(source.text)
	if !r.good() {
		return nil, brokenError(path, r.problems, "nothing was trusted; fix the file, then trust it")
	}
	p.remember(path, source.text)
	secrets := append(keyVariables(r.settings), p.trustRecord().keyVariables()...)
	slices.Sort(secrets)
	record, err := json.MarshalIndent(trustRecord{p.Workspace, p.unitsOf(r.settings), slices.Compact(secrets)}, "", "  ")
	if err == nil {
		err = writeRecord(p.trustFile(), record)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot trust %s: %w", path, err)
	}

	config, grants := p.Read().Config, []Grant{}
	for _, name := range r.settings.names() {
		s := r.settings[name]
		grant := Grant{Key: name, Value: literal(s.value)}
		if _, outside := p.divide(s); len(outside) > 0 {
			grant.Note = "reads " + strings.Join(outside, ", ") + ", outside the workspace"
		}
		if s.key.name == "providers.*.base_url" {
			if variable, _ := config.KeyVariable(s.path[1] + "/any"); variable != "" {
				grant.Note = "is sent the key in " + variable
			}
		}
		if s.key.name == "providers.*.headers_env" {
			grant.Note = "is read from your environment and sent to " + cmp.Or(config.Providers[s.path[1]].BaseURL, s.path[1])
		}
		if s.key.name == "mcp.*.bearer_token_env" || s.key.name == "mcp.*.headers_env" {
			grant.Note = "is read from your environment and sent to " + config.MCP[s.path[1]].URL
		}
		grants = append(grants, grant)
	}
	return grants, nil
}

// Revoke makes the workspace untrusted, and reports whether it was trusted.
func (p Places) Revoke() (bool, error) {
	err := os.Remove(p.trustFile())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func (s setting) unit() string { return cmp.Or(s.key.unit, extensionAt(s.path), dotted(s.path...)) }

func (p Places) unitsOf(file settings) units {
	all := units{}
	for name, s := range file {
		if s.key.trust == harmless {
			continue
		}
		if all[s.unit()] == nil {
			all[s.unit()] = map[string]string{}
		}
		all[s.unit()][name] = literal(s.value)
		if s.key.trust == folders {
			_, outside := p.divide(s)
			all[s.unit()][name] = fmt.Sprintf("%q", outside)
		}
	}
	return all
}

// sift divides the settings of the workspace's file into those that apply and
// the names of those that, wholly or in part, wait for trust. While a change
// waits, what was trusted applies, since an edit must not lift a rule or fail a task.
func (p Places) sift(file settings, trust *trustRecord) (applied settings, waiting []string) {
	unchanged := map[string]bool{}
	for unit, values := range p.unitsOf(file) {
		unchanged[unit] = trust != nil && maps.Equal(values, trust.Units[unit])
	}
	applied = settings{}
	restored := map[string]bool{}
	for _, name := range file.names() {
		s := file[name]
		inside, outside := p.divide(s)
		isHarmless := s.key.trust == harmless || s.key.kind == aBoolean && s.value == s.key.safe
		if unchanged[s.unit()] || isHarmless && trust != nil || s.key.trust == folders && len(outside) == 0 {
			applied[name] = s
			continue
		}
		waiting = append(waiting, name)
		if len(inside) > 0 {
			applied[name] = setting{s.key, s.path, inside}
		}
		if s.key.trust == guarded && !restored[s.unit()] {
			restored[s.unit()] = true
			maps.Copy(applied, trust.settings(s.unit()))
		}
	}
	return applied, waiting
}

// divide returns the folders of a setting that are in the workspace, as written,
// and where the others really are.
func (p Places) divide(s setting) (inside []any, outside []string) {
	if s.key.trust != folders {
		return nil, nil
	}
	workspace := paths.Real(p.Workspace)
	for _, folder := range itemsOf(s.value) {
		resolved := paths.Real(p.absolute(folder.(string)))
		if _, within := paths.Within(workspace, resolved); within {
			inside = append(inside, folder)
		} else {
			outside = append(outside, resolved)
		}
	}
	return inside, outside
}

func (p Places) absolute(folder string) string {
	return filepath.Clean(paths.From(p.Workspace, paths.Expand(folder)))
}

// checkTrust adds one warning, at the first of the keys that wait for trust.
func (p Places) checkTrust(r *reading, trust *trustRecord) {
	const mostNamed = 8
	_, waiting := p.sift(r.settings, trust)
	if len(waiting) == 0 {
		return
	}
	first := slices.IndexFunc(r.entries, func(e *entry) bool {
		_, found := slices.BinarySearch(waiting, dotted(e.path...))
		return found
	})
	var names []string
	for _, name := range waiting[:min(len(waiting), mostNamed)] {
		if r.settings[name].key.trust == folders {
			name += " outside the workspace"
		}
		names = append(names, name)
	}
	list := strings.Join(names, ", ")
	if more := len(waiting) - mostNamed; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	reason := "this workspace is not trusted, so squadls ignores"
	if trust != nil {
		reason = "this file has changed since you trusted it, so squadls ignores the change to"
	}
	warning := assist.Warning.At(r.text, r.entries[max(first, 0)].span(), `%s %s; read the file, then run "squadls trust"`, reason, list)
	r.problems = append(r.problems, warning.FixedBy(assist.Fix{Title: "Trust this workspace's config, as saved", Action: assist.TrustWorkspace}))
	r.sortProblems()
}
