// Package app is what the command line and the dashboard both do: open inputs, choose runs and analyse them.
package app

import (
	"makespan/internal/source"
	"makespan/internal/source/matillion"
)

// Formats are the kinds of file that can be read, in the order that they are tried.
var Formats = []source.Format{
	matillion.Format,
}
