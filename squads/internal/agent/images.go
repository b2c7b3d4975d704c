package agent

import (
	"slices"

	"squadls/internal/picture"
	"squadls/squads/internal/llm"
)

// A request holds only so many images, since providers limit its size.
const (
	// MaxAttachedImages is of the developer's, which those from tools never push out.
	MaxAttachedImages = 8
	maxToolImages     = 6
)

// dropOldImages leaves the latest images, and a note for each of the others.
func dropOldImages(messages []llm.Message) {
	room := map[llm.Role]int{llm.User: MaxAttachedImages, llm.Tool: maxToolImages}
	for i, message := range slices.Backward(messages) {
		excess := max(0, len(message.Images)-room[message.Role])
		for _, image := range message.Images[:excess] {
			messages[i].Text += "\n[" + image.Name + " is not shown, to make room for later images.]"
		}
		if len(message.Images) > 0 {
			messages[i].Images = message.Images[excess:]
			room[message.Role] -= len(messages[i].Images)
		}
	}
}

// AttachedImages returns the latest of the developer's images.
func (h History) AttachedImages() (images []picture.Image) {
	for _, message := range h {
		if message.Role == llm.User {
			images = append(images, message.Images...)
		}
	}
	return images[max(0, len(images)-MaxAttachedImages):]
}
