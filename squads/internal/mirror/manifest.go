package mirror

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/atomicfile"
)

// A manifest is a header, the number of entries, their fields of fixed size, and then their names, each ending
// in a NUL. Reflection, as in gob, would take a third of the time that a large project's second copy does.
const (
	header     = "squadls mirror 1\n"
	stampBytes = 5 * 8
	entryBytes = 2 + 2*stampBytes
)

var (
	order      = binary.LittleEndian
	errDamaged = errors.New("the record of a work folder is damaged")
)

// Load returns the mirror that was saved in manifest.
func Load(root, manifest string) (*Mirror, error) {
	info, statErr := os.Stat(manifest)
	data, err := os.ReadFile(manifest)
	if err = errors.Join(err, statErr); err != nil {
		return nil, err
	}
	if len(data) < len(header)+8 || string(data[:len(header)]) != header {
		return nil, errDamaged
	}
	count, data := order.Uint64(data[len(header):]), data[len(header)+8:]
	if count > uint64(len(data)/entryBytes) {
		return nil, errDamaged
	}
	m := &Mirror{root: root, manifest: manifest, entries: make(map[string]*entry, count), saved: info.ModTime()}
	entries, names := make([]entry, count), string(data[count*entryBytes:])
	for i := range entries {
		name, rest, whole := strings.Cut(names, "\x00")
		if !whole {
			return nil, errDamaged
		}
		fields := data[i*entryBytes:]
		entries[i] = entry{Layer: Layer(fields[0]), Present: fields[1] == 1, From: readStamp(fields[2:]), Copy: readStamp(fields[2+stampBytes:])}
		m.entries[name], names = &entries[i], rest
	}
	return m, nil
}

// Save writes the record.
func (m *Mirror) Save() error {
	data := order.AppendUint64(append(make([]byte, 0, 2*entryBytes*len(m.entries)), header...), uint64(len(m.entries)))
	var names []byte
	for name, e := range m.entries {
		var present byte
		if e.Present {
			present = 1
		}
		data, names = appendStamp(appendStamp(append(data, byte(e.Layer), present), e.From), e.Copy), append(append(names, name...), 0)
	}
	dir, err := os.OpenRoot(filepath.Dir(m.manifest))
	if err != nil {
		return err
	}
	defer dir.Close()
	return atomicfile.WriteIn(dir, filepath.Base(m.manifest), append(data, names...), 0o600)
}

func appendStamp(data []byte, s Stamp) []byte {
	for _, field := range [...]uint64{uint64(s.Mode), uint64(s.Size), uint64(s.Modified), uint64(s.Changed), s.Inode} {
		data = order.AppendUint64(data, field)
	}
	return data
}

func readStamp(data []byte) Stamp {
	field := func(i int) uint64 { return order.Uint64(data[8*i:]) }
	return Stamp{Mode: fs.FileMode(field(0)), Size: int64(field(1)), Modified: int64(field(2)), Changed: int64(field(3)), Inode: field(4)}
}
