package durable

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"squadls/squads/internal/store"
)

// A Journal holds the outcomes of one attempt's steps, in order. A later release
// replays the journals of this one, so a change to that order needs a migration.
type Journal struct {
	engine   *Engine
	workflow dbos.Context
}

// An outcome carries a failure as data, since an error would lose its identity on replay.
type outcome struct {
	Value   json.RawMessage `json:"value"`
	Failure string          `json:"failure,omitzero"`
}

// Step calls run, which sets *result, and records both that and its error. On replay it
// gives them back instead. If the worker stops meanwhile, the next one calls run again.
func (j Journal) Step(name string, result any, run func() error) error {
	recorded, err := dbos.RunAsStep(j.workflow, func(context.Context) (o outcome, err error) {
		cause := run()
		if j.engine.stopsFor(cause) {
			<-j.workflow.Done() // DBOS records nothing of a step that outlasts it.
		}
		if cause != nil {
			o.Failure = cause.Error()
		}
		o.Value, err = json.Marshal(result)
		return o, err
	}, dbos.WithStepName(name))
	if err = store.Explain(err); j.engine.stopsFor(err) || err != nil {
		return cmp.Or(err, j.engine.config.Life.Err())
	}
	if recorded.Failure != "" {
		return errors.New(recorded.Failure)
	}
	return json.Unmarshal(recorded.Value, result)
}
