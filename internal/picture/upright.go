package picture

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/kovidgoyal/imaging"
)

// turns holds what each of EXIF's orientations calls for.
var turns = map[uint16]func(image.Image) image.Image{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// upright turns a photo as the camera has noted in its file.
func upright(photo image.Image, file []byte) image.Image {
	if turn, ok := turns[orientation(file)]; ok {
		return turn(photo)
	}
	return photo
}

// orientation reads one tag of a JPEG, or gives 0. imaging would read them all, with
// a library that a damaged file can send into a loop, or make allocate gigabytes.
func orientation(file []byte) uint16 {
	const tag, headerBytes, entryBytes = 0x0112, 8, 12
	_, exif, _ := bytes.Cut(file[:min(len(file), 128<<10)], []byte("Exif\x00\x00"))
	if len(exif) < headerBytes {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	table := exif[min(uint32(len(exif)-2), order.Uint32(exif[4:])):]
	for count, entries := order.Uint16(table), table[2:]; count > 0 && len(entries) >= entryBytes; count, entries = count-1, entries[entryBytes:] {
		if order.Uint16(entries) == tag {
			return order.Uint16(entries[8:])
		}
	}
	return 0
}
