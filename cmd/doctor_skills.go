package cmd

import (
	"fmt"

	"squadls/skills"
)

// checkSkills never fails: a skill that cannot be used costs only itself.
func checkSkills(catalogue *skills.Catalogue) checkup {
	c := checkup{Name: "skills", Status: healthy}
	var usable, shadowed, unloadable int
	for _, skill := range catalogue.List() {
		switch {
		case skill.Error != "":
			unloadable++
			c.Details = append(c.Details, fmt.Sprintf("%s cannot be loaded: %s", string(skill.URI), skill.Error))
			c.Status, c.Fix = ailing, `"squadls skill check PATH" says how to fix a skill.`
		case skill.ShadowedBy != "":
			shadowed++
			c.Details = append(c.Details, fmt.Sprintf("%s is shadowed by %s", string(skill.URI), string(skill.ShadowedBy)))
		default:
			usable++
		}
	}
	c.Message = fmt.Sprintf("%d usable, %d shadowed, %d unloadable", usable, shadowed, unloadable)
	return c
}
