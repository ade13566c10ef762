// Man writes a manual page for each command into a folder. It is a program apart so that makespan does not link the generator.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"makespan/internal/cli"
)

const description = `makespan tells you where a nightly batch spends its time: how much ran at once, which chain of steps
decided the end time, and what it waited for. It reads the history that a scheduler keeps, stores it, alerts on trouble
and predicts what a change will buy. It also runs batch jobs and data flows. Each command has a page of its own.

# EXIT STATUS
0 for success, 1 for failure, 2 for wrong usage and 3 for a threshold exceeded.

# FILES
**makespan.yaml**
: The configuration, in the working folder unless **--config** names another.

**/etc/makespan/makespan.yaml**, **/etc/makespan/environment**
: The configuration and secrets of makespan.service and makespan-batch@.service.

**/var/lib/makespan/makespan.db**
: Their store.

**/usr/share/doc/makespan**
: The manual and examples.`

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: man VERSION FOLDER")
	}
	root := cli.Commands()
	root.Long, root.Version, root.DisableAutoGenTag = description, "", true
	// The date is that of SOURCE_DATE_EPOCH.
	header := &doc.GenManHeader{Section: "1", Source: "makespan " + os.Args[1], Manual: "User Commands"}
	if err := doc.GenManTree(root, header, os.Args[2]); err != nil {
		log.Fatal(err)
	}
}
