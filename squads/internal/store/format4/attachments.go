package format4

import (
	"crypto/sha256"
	"fmt"
)

// A file is one of a change. Its contents move from Data to a blob, which Sum names.
type file struct {
	Path          string
	Before, After struct {
		Mode int
		Data []byte `json:",omitzero"`
		Sum  string `json:",omitzero"`
	}
}

func (m *migration) convertAttachments(task string) {
	for _, row := range m.query(`SELECT name FROM attachments WHERE task = $1`, task) {
		name := row[0]
		read := func(into any) {
			for _, row := range m.query(`SELECT record FROM attachments WHERE task = $1 AND name = $2`, task, name) {
				m.decode([]byte(row[0]), into)
			}
		}
		switch name {
		case "changes", "applied":
			var files []file
			read(&files)
			m.attach(task, name, m.moveToBlobs(task, files))
		case "journal":
			var old struct {
				Action string
				OnDisk []file
			}
			read(&old)
			var updates []map[string]file
			for _, f := range m.moveToBlobs(task, old.OnDisk) {
				updates = append(updates, map[string]file{"change": f, "disk": f})
			}
			m.attach(task, name, map[string]any{"action": old.Action, "plan": map[string]any{"updates": updates}})
		case "remote/bundle":
			var old object
			read(&old)
			project := pick(m.part(old, "parcel"), "remote", "objects=bundle", "commit", "head", "subfolder", "format", "extras")
			m.attach(task, name, object{"project": m.encode(project), "settings": old["settings"]})
		}
	}
}

func (m *migration) moveToBlobs(task string, files []file) []file {
	put := func(data []byte) (sum string) {
		if len(data) > 0 {
			sum = fmt.Sprintf("%x", sha256.Sum256(data))
			m.exec(`INSERT INTO blobs (task, sum, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, task, sum, data)
		}
		return sum
	}
	for i := range files {
		before, after := &files[i].Before, &files[i].After
		before.Sum, before.Data = put(before.Data), nil
		after.Sum, after.Data = put(after.Data), nil
	}
	return files
}
