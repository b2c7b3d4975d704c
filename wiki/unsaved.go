package wiki

import (
	"iter"
	"maps"
)

// Open yields the pages whose text is a buffer's, in no order.
func (w *Wiki) Open() iter.Seq[*Page] { return maps.Values(w.open) }
