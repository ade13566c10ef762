// Package app is what the command line and the dashboard both do: open inputs, choose runs and analyse them.
package app

import (
	"makespan/internal/source"
	"makespan/internal/source/airflow"
	"makespan/internal/source/dbt"
	"makespan/internal/source/dynamics"
	"makespan/internal/source/matillion"
	"makespan/internal/source/slurm"
	"makespan/internal/source/ssis"
	"makespan/internal/source/tasktable"
)

// Formats are the kinds of file that can be read, in the order that they are tried.
var Formats = []source.Format{
	airflow.Format,
	dbt.Format,
	matillion.Format,
	tasktable.Format(Dialects...),
}

// Dialects are the schedulers' own ways of writing the task table.
var Dialects = []tasktable.Dialect{
	dynamics.Table,
	matillion.Table,
	slurm.Table,
	ssis.Table,
}
