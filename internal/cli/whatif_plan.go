package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"makespan/internal/capacity"
	"makespan/internal/config"
	"makespan/internal/report"
)

// predictPlan writes what a plan would do to the selected runs.
func (f *whatIfFlags) predictPlan(ctx context.Context, c console, r request) error {
	if f.output.format != "text" && f.output.format != "json" {
		return usagef("the prediction for a plan is written as text or json")
	}
	if err := f.output.resolve(append(f.metrics.paths(), f.plan, f.servers)); err != nil {
		return err
	}
	plan, err := config.LoadPlan(f.plan)
	if err != nil {
		return err
	}
	runs, present, err := sharedServers(ctx, c, r, f.servers, f.store.config)
	if err != nil {
		return err
	}
	if len(present.Servers) == 0 {
		// All that is known of how things stand is then what the plan says of them.
		present.Zone, present.PriorityScheduling = cmp.Or(present.Zone, plan.Zone), present.PriorityScheduling || plan.PriorityScheduling
	}
	if present.Zone = cmp.Or(present.Zone, r.options.Zone); plan.Zone != nil && plan.Zone.String() != present.Zone.String() {
		return fmt.Errorf("the plan's times are in %s and the present servers' in %s; give both one timezone", plan.Zone, present.Zone)
	}
	hosts, err := f.metrics.report(ctx, c, r.input.Store, runs, &f.read, present.Zone, 0)
	if err != nil {
		return err
	}
	result, err := capacity.Predict(runs, plan, planOptions(present, hosts))
	if err != nil {
		return err
	}
	c.warnAll(result.Warnings)
	r.options.Zone = present.Zone
	err = f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.PlanJSON(w, result, r.options)
		}
		return report.PlanText(w, result, r.options)
	})
	if err == nil && result.Declined != "" {
		return errDeclined
	}
	return err
}
