// Skillmend finds the agent skills that keep failing and proposes small edits to them.
package main

import (
	"os"

	"github.com/skillmend/skillmend/pipeline/cli"
)

func main() {
	os.Exit(cli.Main())
}
