// Package builtin holds the tools that work on files, run commands, reach the
// web and GitHub, and update squadls.
package builtin

import "squadls/tools"

// Tools returns file_ops, file_edit, file_search and shell.
func Tools() []tools.Tool {
	return []tools.Tool{
		tools.Define(tools.Spec{
			Name:        "file_ops",
			Description: "Read a file or an image, write a whole file, or list a folder. To change part of a file, use file_edit.",
			Effect:      tools.Write,
		}, fileOps).OrReadOnly(tools.Define(tools.Spec{
			Name:        "file_ops",
			Description: "Read a file or an image, or list a folder.",
			Effect:      tools.Read,
		}, readOnlyFileOps)),
		tools.Define(tools.Spec{
			Name:        "file_edit",
			Description: "Replace text in a file. Read the file first.",
			Effect:      tools.Write,
		}, fileEdit),
		tools.Define(tools.Spec{
			Name:        "file_search",
			Description: "Find lines in files, as path:line:text. Skips git-ignored files.",
			Effect:      tools.Read,
		}, fileSearch),
		tools.Define(tools.Spec{
			Name:        "shell",
			Description: "Run a bash command in the project folder, with no stdin. Jobs started by & end with it.",
			Effect:      tools.Execute,
		}, shell),
	}
}
