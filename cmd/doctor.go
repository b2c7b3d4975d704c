package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"squadls/internal/assist"
	"squadls/internal/git"
	"squadls/squads/client"
	"squadls/tools/policy"
	"squadls/workspace/config"
)

// A checkup is the state of one thing that squadls needs.
type checkup struct {
	Name    string   `json:"name"`
	Status  health   `json:"status"`
	Message string   `json:"message"`
	Details []string `json:"details,omitzero"`
	Fix     string   `json:"fix,omitzero"`
}

type health string

const (
	healthy health = "ok"
	ailing  health = "warning"
	failing health = "failed"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the config, the model, the sandbox, skills, the wiki and the database",
		Long:  "doctor checks what squadls needs, and says how to fix what is wrong.\nIt asks each model that you have configured for one tiny tool call, and starts your MCP servers.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			var all []checkup
			// A model can take a while, so people see each result as it comes.
			report := func(c checkup) {
				if all = append(all, c); !a.json {
					_ = a.print(nil, c.show)
				}
			}
			loaded := a.workspace.Config()
			report(checkGit(ctx))
			if _, err := a.workspace.Tools(ctx); err != nil { // That finds out which of the config's tools work.
				report(checkup{Name: "tools", Status: failing, Message: err.Error()})
			}
			for _, c := range checkConfig(a.workspace.Snapshot().Config, a.options.Home) {
				report(c)
			}
			rules := a.workspace.Policy()
			for _, ref := range modelsIn(loaded.Config) {
				report(checkModel(ctx, loaded, rules, ref))
				if ctx.Err() != nil {
					return exitStatus(statusInterrupted)
				}
			}
			report(checkSandbox(rules))
			report(checkSkills(a.workspace.Skills()))
			report(a.checkWikiSites())
			report(a.checkDatabase(ctx))

			ok := !slices.ContainsFunc(all, func(c checkup) bool { return c.Status == failing })
			if err := a.print(map[string]any{"ok": ok, "checks": all}, func(p *printer) {
				p.line(`Next, "squadls check" shows whether this project's tests run in a task.`)
			}); err != nil || ok {
				return err
			}
			return exitStatus(statusFailure)
		},
	}
}

func (c checkup) show(p *printer) {
	const indent = "                   "
	colour := map[health]style{healthy: green, ailing: yellow, failing: red}[c.Status]
	first, rest, _ := strings.Cut(c.Message, "\n")
	p.line("%s %s %s", p.paint(colour, fmt.Sprintf("%-8s", c.Status)), p.paint(bold, fmt.Sprintf("%-9s", c.Name)), printable(first))
	p.block(indent, plain, rest)
	p.block(indent, plain, strings.Join(c.Details, "\n"))
	p.block(indent, cyan, c.Fix)
}

func checkGit(ctx context.Context) checkup {
	c := checkup{Name: "git", Status: failing, Fix: "Install git 2.31 or later, and put it on your PATH."}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	output, err := git.In("").Command(ctx, "--version").Output()
	if err != nil {
		c.Message = "cannot run git: " + err.Error()
		return c
	}
	c.Message = firstLine(string(output))
	var major, minor int
	if _, err := fmt.Sscanf(c.Message, "git version %d.%d", &major, &minor); err == nil && (major > 2 || major == 2 && minor >= 31) {
		c.Status, c.Fix = healthy, ""
	}
	return c
}

func checkConfig(loaded *config.Loaded, home string) (all []checkup) {
	if len(loaded.Files) == 0 {
		return []checkup{{Name: "config", Status: healthy, Message: "there is no " + config.HomeFile(home) + ", so the defaults apply"}}
	}
	for _, file := range loaded.Files {
		c := checkup{Name: "config", Status: healthy, Message: file.Path}
		for _, problem := range file.Problems {
			c.Details = append(c.Details, problem.In(file.Path))
			if problem.Severity == assist.Error {
				c.Status, c.Fix = failing, "Fix the file; saving it applies it."
			} else if c.Status == healthy {
				c.Status = ailing
			}
		}
		if file.Stale {
			c.Fix += " Until then, its last good version stays in force."
		}
		all = append(all, c)
	}
	return all
}

// modelsIn returns each model that an agent could use, once; "" if one would have none.
func modelsIn(settings config.Config) (refs []string) {
	tiers := []string{settings.Tiers.High, settings.Tiers.Medium, settings.Tiers.Low}
	if settings.Model != "" || slices.Contains(tiers, "") {
		refs = append(refs, settings.Model)
	}
	for _, ref := range append(tiers, settings.Tiers.Review) {
		if ref != "" && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func checkModel(ctx context.Context, loaded *config.Loaded, rules policy.Policy, ref string) checkup {
	c := checkup{Name: "model", Status: failing}
	if loaded.Err != nil {
		c.Message, c.Fix = "not tried, as the config cannot be used", "Fix the config first."
		return c
	}
	if queue := loaded.Tasks.Queue; ref == "" && queue != "" {
		c.Status, c.Message = ailing, "no model is set; tasks use those of the workers of the queue "+queue
		c.Fix = `For "squadls ask", which runs here, choose one with "squadls init".`
		return c
	}
	if ref == "" {
		c.Message, c.Fix = "no model is set", `Run "squadls init" to choose one.`
		return c
	}
	err := client.Probe(ctx, loaded.Models, rules, ref, os.Environ())
	if err == nil {
		c.Status, c.Message = healthy, ref+" answers"
		model, _ := loaded.Resolve(ref) // The probe has done so too.
		if summary := model.Summary(); summary != "" {
			c.Details = []string{summary}
		}
		if model.Price == nil && !model.IsLocal() && !model.IsExternal() && loaded.Tasks.MaxCost > 0 {
			c.Status, c.Fix = ailing, fmt.Sprintf("Its price is not known, so tasks.max_cost may not hold. Give it under [prices.%q].", ref)
		}
		return c
	}
	c.Message = err.Error()
	provider, _, _ := strings.Cut(ref, "/")
	switch variable, unresolved := loaded.KeyVariable(ref); {
	case errors.Is(err, client.ErrNoTools):
		c.Fix = "Agents work through tools. Choose a model that can call them, with \"squadls init\".\n" +
			"If this one can, its server needs a chat template with tools: in llama.cpp, --jinja or --chat-template-file."
	case unresolved != nil:
		c.Fix = `Or run "squadls init" to choose another model.`
	case variable != "" && !isSet(variable):
		c.Fix = "In a POSIX shell: export " + variable + "=…"
	case programOf(loaded.Config, provider) != "":
		c.Fix = `Check that the agent is installed and logged in, or run "squadls init" to choose another.`
	default:
		c.Fix = `Check that the server is up and has this model, or run "squadls init" to choose another.`
	}
	return c
}

func (a *app) checkDatabase(ctx context.Context) checkup {
	name, err := a.workspace.Tasks().CheckDatabase(ctx)
	switch {
	case err == nil && a.workspace.Config().Tasks.Queue != "" && filepath.IsAbs(name):
		return checkup{Name: "database", Status: failing, Message: "tasks.queue is set, and a fleet needs Postgres", Fix: "Set database.url too, or remove tasks.queue."}
	case err == nil:
		return checkup{Name: "database", Status: healthy, Message: name}
	case strings.Contains(err.Error(), "postgres://"):
		return checkup{Name: "database", Status: failing, Message: err.Error(),
			Fix: "Check database.url, and that the server is up. A password can be in PGPASSWORD or ~/.pgpass."}
	}
	return checkup{Name: "database", Status: failing, Message: err.Error(),
		Fix: "Make sure that you can write in " + a.options.Home + " and that its disk has room.\n" +
			"If the file is damaged, close your editors and move squadls.db* aside: squadls starts a new one, with no tasks or squads."}
}
