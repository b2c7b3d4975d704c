package fakeeditor

import "encoding/json"

// OnInvoke sets what runs the tools that this editor gives to tasks.
func (e *Editor) OnInvoke(run func(name string, arguments json.RawMessage) (any, error)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.onInvoke = run
}

func (e *Editor) invoke(request message) error {
	var params struct {
		Name      string
		Arguments json.RawMessage
	}
	if err := json.Unmarshal(request.Params, &params); err != nil {
		return err
	}
	e.mu.Lock()
	run := e.onInvoke
	e.mu.Unlock()
	result, err := run(params.Name, params.Arguments)
	if err != nil {
		return e.send(Object{"id": request.ID, "error": Object{"code": -32803, "message": err.Error()}})
	}
	return e.send(Object{"id": request.ID, "result": result})
}
