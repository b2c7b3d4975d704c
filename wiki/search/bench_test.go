package search

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// vocabulary returns the word of a rank: 0 is in every page, and 5,000 in few.
func vocabulary(rank uint64) string {
	var word []byte
	for n := rank*7919 + 10_000; n > 0; n /= 70 {
		word = append(word, "bcdfgklmnprstv"[n%14], "aeiou"[n/14%5])
	}
	return string(word)
}

// largeWiki has 10,000 pages of 2 KB, whose words are as uneven as a language's.
func largeWiki(b *testing.B) *fixture {
	f := setUp(b, nil)
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 20_000)
	for i := range 10_000 {
		var text strings.Builder
		fmt.Fprintf(&text, "# %s %s\n\n", vocabulary(ranks.Uint64()), vocabulary(ranks.Uint64()))
		for text.Len() < 2048 {
			text.WriteString(vocabulary(ranks.Uint64()) + " ")
		}
		f.write(fmt.Sprint("page-", i), text.String())
	}
	return f
}

func BenchmarkFirstIndex(b *testing.B) {
	f := largeWiki(b)
	w := f.wiki.Current()
	for b.Loop() {
		index := New(f.file)
		f.must(index.Update(b.Context(), w))
		f.must(index.Close())
		info, err := os.Stat(f.file)
		f.must(err)
		b.ReportMetric(float64(info.Size())/1e6, "MB-on-disk")
		f.must(os.Remove(f.file))
	}
}

func BenchmarkSearch(b *testing.B) {
	f := largeWiki(b)
	w := f.wiki.Current()
	f.must(f.index.Update(b.Context(), w))
	for _, c := range []struct{ name, query string }{
		{"rare", vocabulary(5000)},
		{"common", vocabulary(0)},
		{"two common", vocabulary(0) + " " + vocabulary(1)},
		{"prefix", vocabulary(0)[:3]},
		{"typo", vocabulary(5000) + "x " + vocabulary(40)},
		{"question", fmt.Sprintf("how do I %s the %s of a %s?", vocabulary(3), vocabulary(40), vocabulary(900))},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if hits, err := f.index.Search(b.Context(), w, nil, c.query, 0); err != nil || len(hits) == 0 {
					b.Fatal(hits, err)
				}
			}
		})
	}
}
