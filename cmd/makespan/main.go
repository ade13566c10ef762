// Makespan tells a data team why its batch is slow or failing.
package main

import (
	"os"

	"makespan/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
