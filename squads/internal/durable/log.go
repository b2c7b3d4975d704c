package durable

import (
	"context"
	"log/slog"
)

// warnings keeps DBOS's progress out of the log, and its complaints at being stopped.
type warnings struct {
	slog.Handler
	stopping func() error
}

func (h warnings) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.stopping() == nil
}

func (h warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{h.Handler.WithAttrs(attrs), h.stopping}
}
