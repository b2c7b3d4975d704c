// Command squadls is a language server that puts a team of AI agents in any editor.
package main

import "squadls/cmd"

func main() { cmd.Main() }
