package app

import (
	"context"
	"errors"
	"fmt"

	"makespan/internal/flow"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// RunFlow runs a flow, and records it in the store however it ends.
func RunFlow(ctx context.Context, store *history.Store, f *flow.Flow, options flow.Options, trigger timeline.Trigger) (*flow.Result, error) {
	result, failure := flow.Run(ctx, f, options)
	result.Run.Trigger = trigger
	ctx = context.WithoutCancel(ctx)
	err := result.Run.Validate()
	if err == nil {
		err = store.Update(ctx, func(tx *history.Tx) error {
			_, err := tx.Put(ctx, true, result.Run)
			return err
		})
	}
	if err != nil {
		result.Warning = fmt.Sprint("the run could not be recorded in the store: ", err)
	}
	if errors.Is(failure, context.Canceled) {
		failure = errors.New("stopped")
	}
	return result, failure
}
