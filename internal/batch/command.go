package batch

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"makespan/internal/batch/supervise"
	"makespan/internal/flow"
)

// command builds an attempt's command from the server's own definition. Of the store's text, only an item reaches it,
// as a variable.
func (s *Settings) command(d *Task, a attempt) (supervise.Command, error) {
	lists, script := a.task.role == lister, d.Run
	if lists {
		script = d.ItemsFrom
	}
	c := supervise.Command{Dir: d.Dir, Environment: os.Environ(), Capture: lists || d.Flow != ""}
	if d.Flow == "" || (lists && d.ItemsFrom != "") {
		c.Arguments = append(slices.Clone(d.Shell), script)
		c.Environment = withoutVariables(c.Environment, s.Hidden)
	} else {
		self, err := supervise.Executable()
		if err != nil {
			return c, err
		}
		c.Arguments = slices.Concat([]string{self, "flow", "run", d.Flow, "--format", "json"}, s.FlowArguments)
		c.Environment = append(c.Environment, s.FlowEnvironment...)
		if lists {
			c.Arguments = append(c.Arguments, "--divide", strconv.Itoa(d.Spread))
		}
	}
	// Otherwise the error would be that the shell is missing.
	if info, err := os.Stat(d.Dir); d.Dir != "" && (err != nil || !info.IsDir()) {
		return c, fmt.Errorf("its dir, %s, is not a folder on this server", d.Dir)
	}
	own, err := d.Environment()
	own = append(own, a.variables()...)
	// A variable must appear once, since programs differ on which of two they take.
	replaced := []string{itemVariable, dueVariable, flow.ShareVariable}
	for _, variable := range own {
		replaced = append(replaced, variableName(variable))
	}
	c.Environment = append(withoutVariables(c.Environment, replaced), own...)
	return c, err
}

// Only some attempts have these, and no other may inherit them.
const itemVariable, dueVariable = "MAKESPAN_ITEM", "MAKESPAN_DUE"

// variables tell a command which attempt it is.
func (a attempt) variables() []string {
	variables := []string{
		"MAKESPAN_JOB=" + a.run.job, fmt.Sprint("MAKESPAN_RUN=", a.run.number),
		"MAKESPAN_TASK=" + a.task.name, fmt.Sprint("MAKESPAN_ATTEMPT=", a.task.attempts),
	}
	if a.run.due.Known() {
		variables = append(variables, dueVariable+"="+a.run.due.String())
	}
	switch a.task.role {
	case item:
		variables = append(variables, itemVariable+"="+a.task.item)
	case share:
		variables = append(variables, flow.ShareVariable+"="+a.task.item)
	}
	return variables
}

func variableName(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	return name
}

func withoutVariables(environment, names []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool { return slices.Contains(names, variableName(variable)) })
}
