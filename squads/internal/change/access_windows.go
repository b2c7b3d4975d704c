package change

import "io/fs"

const umask fs.FileMode = 0

func ownerOf(fs.FileInfo) *Owner { return nil }
