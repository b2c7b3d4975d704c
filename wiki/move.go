package wiki

import (
	"path/filepath"

	"squadls/internal/paths"
)

// A Move takes a file, folder or symlink from one path to another. The folders on the way to each are real.
type Move struct{ From, To string }

// moves are not yet made on the disk.
type moves []Move

// apply returns where a file will be.
func (m moves) apply(file string) string {
	for _, move := range m {
		if name, inside := paths.Within(move.From, file); inside {
			return filepath.Join(move.To, name)
		}
	}
	return file
}

// undo returns where the file is now that will be at a path.
func (m moves) undo(file string) string {
	for _, move := range m {
		if name, inside := paths.Within(move.To, file); inside {
			return filepath.Join(move.From, name)
		}
	}
	return file
}

// real returns what a path will lead to. A symlink that moves is taken to keep its target.
func (m moves) real(file string) string {
	if old := m.undo(file); old != file {
		return m.apply(paths.Real(old))
	}
	return paths.Real(file)
}
