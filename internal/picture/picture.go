// Package picture turns an image file into an image that every model's API takes.
package picture

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"

	"github.com/kovidgoyal/imaging"
	anyjpeg "github.com/kovidgoyal/imaging/jpeg" // It knows more kinds of subsampling.
	"golang.org/x/image/webp"

	"squadls/internal/fault"
)

const (
	// MaxFileBytes bounds the file of an image.
	MaxFileBytes = 32 << 20
	// maxPixels bounds the memory that decoding takes, which a tiny file can make huge.
	maxPixels = 50_000_000
	// maxSide is the most that Anthropic takes in a request with many images.
	maxSide = 2000
	// maxBytes lets a conversation's images fit the 20 MB of a request to Gemini.
	maxBytes = 1_000_000
)

// An Image is a PNG or a JPEG that is small enough to send. Its JSON leaves
// out the data, so that it cannot reach a prompt or a log as text.
type Image struct {
	Name   string `json:"name"`
	Type   string `json:"type"` // a media type
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Original is the size in the file, such as "3840x2160", if that was scaled down.
	Original string `json:"original,omitempty"`
	Sum      string `json:"sum"` // of Data
	Data     []byte `json:"-"`
}

func (i Image) String() string {
	if i.Original != "" {
		return fmt.Sprintf("%s (%dx%d pixels, scaled down from %s)", i.Name, i.Width, i.Height, i.Original)
	}
	return fmt.Sprintf("%s (%dx%d pixels)", i.Name, i.Width, i.Height)
}

// Base64 returns the data as APIs take it.
func (i Image) Base64() string { return base64.StdEncoding.EncodeToString(i.Data) }

// URL returns a data URL.
func (i Image) URL() string { return "data:" + i.Type + ";base64," + i.Base64() }

const (
	typePNG  = "image/png"
	typeJPEG = "image/jpeg"
)

// formats holds the readers of each media type. Of an animation, they read one frame at most.
var formats = map[string]struct {
	measure func(io.Reader) (image.Config, error)
	decode  func(io.Reader) (image.Image, error)
}{
	typePNG:      {png.DecodeConfig, png.Decode},
	typeJPEG:     {anyjpeg.DecodeConfig, anyjpeg.Decode},
	"image/gif":  {gif.DecodeConfig, gif.Decode},
	"image/webp": {webp.DecodeConfig, webp.Decode},
}

// Is reports whether a file that starts with these bytes is a PNG, JPEG, GIF or WebP.
func Is(start []byte) bool {
	_, known := formats[http.DetectContentType(start)]
	return known
}

// Read makes an Image of a file for which [Is] holds. It is always encoded anew: Gemini takes
// no GIF and llama.cpp no WebP, and a photo's metadata can say where it was taken.
func Read(name string, file []byte) (Image, error) {
	mediaType := http.DetectContentType(file)
	format := formats[mediaType]
	size, err := format.measure(bytes.NewReader(file))
	if err == nil && int64(size.Width)*int64(size.Height) > maxPixels {
		return Image{}, fault.TooLarge.Errorf("%s has %dx%d pixels, and the limit is %d million; crop it or scale it down", name, size.Width, size.Height, maxPixels/1_000_000)
	}
	var whole image.Image
	if err == nil {
		whole, err = format.decode(bytes.NewReader(file))
	}
	if err == nil && whole.Bounds().Empty() {
		err = image.ErrFormat
	}
	if err != nil {
		return Image{}, fault.Invalid.Errorf("%s is damaged, or a kind of image that cannot be read, such as an animated WebP (%w); save it again as a PNG", name, err)
	}
	if mediaType == typeJPEG {
		whole = upright(whole, file)
	}
	fitted := fit(whole, mediaType == typeJPEG)
	fitted.Name, fitted.Sum = name, fmt.Sprintf("%x", sha256.Sum256(fitted.Data))
	if was := whole.Bounds(); was.Dx() != fitted.Width || was.Dy() != fitted.Height {
		fitted.Original = fmt.Sprintf("%dx%d", was.Dx(), was.Dy())
	}
	return fitted, nil
}

// fit keeps a drawing sharp as a PNG if it can, and gives up quality before size.
func fit(whole image.Image, isPhoto bool) Image {
	for side := maxSide; ; side = side * 3 / 4 {
		flat := onWhite(within(whole, side))
		fitted := Image{Type: typePNG, Width: flat.Rect.Dx(), Height: flat.Rect.Dy()}
		var data bytes.Buffer // Writing to it cannot fail.
		if !isPhoto {
			_ = png.Encode(&data, flat)
		}
		if isPhoto = isPhoto || data.Len() > maxBytes; isPhoto {
			data.Reset()
			fitted.Type, _ = typeJPEG, jpeg.Encode(&data, flat, &jpeg.Options{Quality: 85})
		}
		if fitted.Data = data.Bytes(); data.Len() <= maxBytes {
			return fitted
		}
	}
}

// within scales an image down to fit a square.
func within(whole image.Image, side int) image.Image {
	width, height := whole.Bounds().Dx(), whole.Bounds().Dy()
	longest := max(width, height)
	if longest <= side {
		return whole
	}
	return imaging.Resize(whole, max(1, width*side/longest), max(1, height*side/longest), imaging.CatmullRom)
}

// onWhite fills what is transparent, which some servers would make black, like the text on it.
func onWhite(layer image.Image) *image.RGBA {
	flat := image.NewRGBA(image.Rectangle{Max: layer.Bounds().Size()})
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, layer, layer.Bounds().Min, draw.Over)
	return flat
}
