package cmd

import (
	"strings"

	"squadls/internal/sandbox"
	"squadls/tools/confine"
	"squadls/tools/policy"
)

func checkSandbox(rules policy.Policy) checkup {
	c := checkup{Name: "sandbox", Status: healthy, Message: "on"}
	if !rules.Sandbox {
		c.Status, c.Message, c.Fix = ailing, "off: policy.sandbox is false", "Commands can do all that you can, unasked. Remove that line to stop it."
		return c
	}
	for _, guarantee := range sandbox.Prove() {
		if guarantee.Err == nil {
			c.Details = append(c.Details, "holds: "+guarantee.Name)
		} else {
			c.Details = append(c.Details, "does not hold: "+guarantee.Name)
		}
	}
	if err := sandbox.Holds(); err != nil {
		c.Status, c.Message, c.Fix = ailing, "off: "+err.Error(), "Setup, the check and agents' commands wait for your approval."
	}
	if grants := confine.Grants(rules); len(grants) > 0 {
		c.Details = append(c.Details, "always allowed in this project, by "+confine.GrantsFile(rules)+": "+strings.Join(grants, ", "))
	}
	return c
}
