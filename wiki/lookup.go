package wiki

import (
	"hash/maphash"
	"slices"
)

// A lookup finds pages by a key, in a tenth of the memory that a map would take. It keeps only
// hashes, so the caller has to check each page that it yields.
type lookup struct {
	pages   []*Page
	entries []uint64 // sorted: half of a key's hash, and then the index of its page
}

const indexBits = 32

var lookupSeed = maphash.MakeSeed()

func hashOf(key string) uint64 { return maphash.String(lookupSeed, key) >> indexBits }

// newLookup files each page under the keys that keysOf gives to add.
func newLookup(pages []*Page, keysOf func(p *Page, add func(key string))) lookup {
	entries := make([]uint64, 0, len(pages))
	var index uint64
	add := func(key string) { entries = append(entries, hashOf(key)<<indexBits|index) }
	for _, p := range pages {
		keysOf(p, add)
		index++
	}
	slices.Sort(entries)
	return lookup{pages, slices.Compact(entries)}
}

// candidates returns the pages that may have a key.
func (l lookup) candidates(key string) (pages []*Page) {
	hash := hashOf(key)
	i, _ := slices.BinarySearch(l.entries, hash<<indexBits)
	for ; i < len(l.entries) && l.entries[i]>>indexBits == hash; i++ {
		pages = append(pages, l.pages[l.entries[i]&(1<<indexBits-1)])
	}
	return pages
}
