package change

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// A lineTree holds the lines of its files.
type lineTree map[string][]string

func (t lineTree) version(name string) Version {
	if lines, found := t[name]; found {
		return Version{Mode: Regular, Data: []byte(strings.Join(lines, "\n") + "\n")}
	}
	return Version{}
}

func (t lineTree) changeTo(other lineTree) (files []File) {
	names := maps.Clone(t)
	maps.Copy(names, other)
	for name := range names {
		files = append(files, File{name, t.version(name), other.version(name)})
	}
	return Compose(nil, files)
}

// edited returns the tree with some lines marked as an author's, and perhaps a file more or less.
func (t lineTree) edited(random *rand.Rand, author string) lineTree {
	next := lineTree{}
	for _, name := range []string{"a", "b", "c", "d", "d/e"} {
		lines, found := t[name]
		_, hasFile := next["d"]
		_, hasFolder := t["d/e"]
		switch {
		case found && random.IntN(12) > 0:
			next[name] = append([]string{}, lines...)
			for range random.IntN(3) {
				i := random.IntN(len(lines))
				next[name][i] = fmt.Sprint(author, name, i)
			}
		case !found && random.IntN(4) == 0 && (name != "d" || !hasFolder) && (name != "d/e" || !hasFile):
			next[name] = []string{author + name + "new"}
		}
	}
	return next
}

func TestRebaseLosesNothingUnsaid(t *testing.T) {
	random, clean := rand.New(rand.NewPCG(1, 2)), 0
	base := lineTree{"a": strings.Fields("1 2 3 4 5 6 7 8 9 10 11 12"), "b": strings.Fields("a b c d e f g h i j k l")}
	for range 2000 {
		from := base.edited(random, "F")
		ours, theirs := from.edited(random, "O"), from.edited(random, "T")
		onto := base.changeTo(theirs)
		rebased, clashes := Rebase(from.changeTo(ours), base.changeTo(from), onto)
		merged := byPath(Compose(nil, lineTree{}.changeTo(base)))
		maps.Copy(merged, byPath(Compose(onto, rebased)))
		if merged["d"].After.Mode != Absent && merged["d/e"].After.Mode != Absent {
			t.Fatalf("d is a file and a folder, from %v and %v", ours, theirs)
		}
		clashed := map[string]bool{}
		for _, clash := range clashes {
			clashed[clash.Ours.Path] = true
		}
		if len(clashes) == 0 {
			clean++
		}
		for author, side := range map[string]lineTree{"O": ours, "T": theirs} {
			for name, lines := range side {
				for _, line := range lines {
					if strings.HasPrefix(line, author) && !strings.Contains(string(merged[name].After.Data), line+"\n") && (author == "T" || !clashed[name]) {
						t.Fatalf("%s is lost from %s: from %v, ours %v, theirs %v", line, name, from, ours, theirs)
					}
				}
			}
		}
	}
	if clean < 200 {
		t.Errorf("only %d merged with no clash", clean)
	}
}

func TestInlineKeepsEveryByte(t *testing.T) {
	want := Inline{{Path: "caf\xe9", Before: Version{Within: "."}, After: Version{Mode: Executable, Data: []byte{0, 0xff}, Access: Access{Perm: 0o700}}}}
	var got Inline
	data, err := json.Marshal(want)
	if err == nil {
		err = json.Unmarshal(data, &got)
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
