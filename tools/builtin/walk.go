package builtin

import (
	"io/fs"
	"iter"

	"squadls/internal/walk"
)

// children yields what dir holds, except .git.
func children(dir place) iter.Seq2[place, fs.DirEntry] {
	return dir.places(walk.Children(dir.root.FS(), dir.name))
}

// descendants yields all that is under dir and not git-ignored.
func descendants(dir place) iter.Seq2[place, fs.DirEntry] {
	return dir.places(walk.Descendants(dir.root.FS(), dir.name))
}

func (p place) places(names iter.Seq2[string, fs.DirEntry]) iter.Seq2[place, fs.DirEntry] {
	return func(yield func(place, fs.DirEntry) bool) {
		names(func(name string, entry fs.DirEntry) bool { return yield(p.at(name), entry) })
	}
}
