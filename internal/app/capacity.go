package app

import (
	"context"

	"makespan/internal/config"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// RunsAndServers returns the selected runs, and their present servers: from a plan file if there is one, or else from
// their source in the configuration. Runs from files need no configuration, so for them only a named one is read.
func RunsAndServers(ctx context.Context, in Input, selection Selection, serversPath, configPath string) (runs []*timeline.Run, present simulate.Plan, err error) {
	if runs, err = Select(ctx, in, selection, true); err != nil {
		return nil, present, err
	}
	switch {
	case serversPath != "":
		present, err = config.LoadPlan(serversPath)
	case configPath != "" || in.Store != nil:
		var settings *config.Config
		if settings, err = config.Load(configPath); err == nil {
			present, err = settings.PresentServers(runs[0].Source)
		}
	}
	return runs, present, err
}
