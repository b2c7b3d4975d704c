package picture

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"
)

func encode(mediaType string, drawn image.Image) []byte {
	var file bytes.Buffer
	switch mediaType {
	case typePNG:
		_ = png.Encode(&file, drawn)
	case typeJPEG:
		_ = jpeg.Encode(&file, drawn, nil)
	default:
		_ = gif.Encode(&file, drawn, nil)
	}
	return file.Bytes()
}

func blank(width, height int) *image.NRGBA { return image.NewNRGBA(image.Rect(0, 0, width, height)) }

// onePixelWebP is lossless: a header for 1x1 pixels, and five codes of one symbol each.
const onePixelWebP = "RIFF\x14\x00\x00\x00WEBPVP8L\x08\x00\x00\x00\x2f\x00\x00\x00\x00\x88\x88\x08"

// sideways is a photo of 40x30 pixels whose camera was turned, with a secret in its metadata.
func sideways() []byte {
	const exif = "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" + "\x00\x01" + "\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00" + "\x00\x00\x00\x00" + "my address"
	file := binary.BigEndian.AppendUint16([]byte("\xff\xd8\xff\xe1"), uint16(len(exif)+2))
	return append(append(file, exif...), encode(typeJPEG, blank(40, 30))[2:]...)
}

func TestRead(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 1900, 1900))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for _, c := range []struct {
		file            []byte
		mediaType, want string
	}{
		{encode(typePNG, blank(40, 30)), typePNG, "a (40x30 pixels)"},
		{encode(typeJPEG, blank(40, 30)), typeJPEG, "a (40x30 pixels)"},
		{encode("image/gif", blank(40, 30)), typePNG, "a (40x30 pixels)"},
		{[]byte(onePixelWebP), typePNG, "a (1x1 pixels)"},
		{sideways(), typeJPEG, "a (30x40 pixels)"},
		{encode(typePNG, blank(4000, 100)), typePNG, "a (2000x50 pixels, scaled down from 4000x100)"},
		{encode(typePNG, blank(1, 9000)), typePNG, "a (1x2000 pixels, scaled down from 1x9000)"},
		{encode(typePNG, noise), typeJPEG, "a (1125x1125 pixels, scaled down from 1900x1900)"},
	} {
		got, err := Read("a", c.file)
		if err != nil || !Is(c.file) || got.String() != c.want || got.Type != c.mediaType || len(got.Data) > maxBytes {
			t.Errorf("got %s as %d bytes of %s, and %v; want %s", got, len(got.Data), got.Type, err, c.want)
			continue
		}
		if size, err := formats[got.Type].measure(bytes.NewReader(got.Data)); err != nil || size.Width != got.Width || bytes.Contains(got.Data, []byte("my address")) {
			t.Errorf("the data of %s is %d wide, has metadata, or fails: %v", got, size.Width, err)
		}
		if stored, _ := json.Marshal(got); len(stored) > 200 {
			t.Errorf("the JSON of %s holds its data", got)
		}
	}
}

func TestWhatIsTransparentBecomesWhite(t *testing.T) {
	got, _ := Read("a", encode(typePNG, blank(2, 2)))
	if shown, err := png.Decode(bytes.NewReader(got.Data)); err != nil || shown.At(1, 1) != (color.RGBA{255, 255, 255, 255}) {
		t.Errorf("got %v, %v", shown, err)
	}
}

func TestRefusals(t *testing.T) {
	bomb := encode("image/gif", blank(1, 1))
	copy(bomb[len("GIF89a"):], "\xff\xff\xff\xff")
	for want, file := range map[string][]byte{"65535x65535 pixels, and the limit is": bomb, "is damaged": encode(typePNG, blank(40, 30))[:60]} {
		if _, err := Read("a", file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range [][]byte{sideways(), []byte(onePixelWebP), encode(typePNG, blank(2, 2)), encode("image/gif", blank(2, 2))} {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if !Is(file) {
			return
		}
		if got, err := Read("a", file); err == nil && (!Is(got.Data) || max(got.Width, got.Height) > maxSide) {
			t.Errorf("%s cannot be sent", got)
		}
	})
}
