package builtin

import (
	"fmt"
	"io"
	"os"

	"squadls/internal/picture"
	"squadls/tools"
)

// isImage goes by the content, since a name can mislead.
func isImage(file *os.File) bool {
	start := make([]byte, 512)
	n, _ := file.ReadAt(start, 0) // A read error comes up again on reading.
	return picture.Is(start[:n])
}

// readImage gives a model the image, and any other caller just its size.
func readImage(p place, file *os.File) (tools.Result, error) {
	data, err := io.ReadAll(io.LimitReader(file, picture.MaxFileBytes+1))
	if err != nil {
		return tools.Result{}, err
	}
	if len(data) > picture.MaxFileBytes {
		return tools.Result{}, fmt.Errorf("%s is an image of over %d MiB, which cannot be shown", p, picture.MaxFileBytes>>20)
	}
	image, err := picture.Read(p.String(), data)
	return tools.Result{Success: true, Text: image.String() + " is an image.", Image: &image}, err
}
