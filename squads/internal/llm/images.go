package llm

import (
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"

	"squadls/internal/picture"
)

// imageTokens estimates by Anthropic's rule, since the others count fewer. Providers scale a large image down.
func imageTokens(messages ...Message) (count int) {
	const pixelsPerToken, least, most = 750, 85, 2500
	for _, message := range messages {
		for _, image := range message.Images {
			count += min(max(image.Width*image.Height/pixelsPerToken, least), most)
		}
	}
	return count
}

func sameImages(a, b []picture.Image) bool {
	return slices.EqualFunc(a, b, func(a, b picture.Image) bool { return a.Sum == b.Sum && a.Name == b.Name })
}

// Caption goes before an image, so that a model can tell several apart.
func Caption(image picture.Image) string { return "The image " + image.String() + ":" }

func anthropicImages(images []picture.Image) (blocks []contentBlock) {
	for _, image := range images {
		blocks = append(blocks, anthropic.NewTextBlock(Caption(image)), anthropic.NewImageBlockBase64(image.Type, image.Base64()))
	}
	return blocks
}

// responseContent is a message's images and then its text, in the Responses API.
func responseContent(images []picture.Image, text string) any {
	if len(images) == 0 {
		return text
	}
	var parts []object
	for _, image := range images {
		parts = append(parts, object{"type": "input_text", "text": Caption(image)}, object{"type": "input_image", "image_url": image.URL(), "detail": "auto"})
	}
	return append(parts, object{"type": "input_text", "text": text})
}

type chatPart = openai.ChatCompletionContentPartUnionParam

func chatImages(images []picture.Image) (parts []chatPart) {
	for _, image := range images {
		parts = append(parts, openai.TextContentPart(Caption(image)), openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: image.URL()}))
	}
	return parts
}

// resultImages returns those of a turn's tool results, if message i is the last of them. In
// the chat API only a user's message holds images, and none may come between results.
func resultImages(messages []Message, i int) (images []picture.Image) {
	if i+1 < len(messages) && messages[i+1].Role == Tool {
		return nil
	}
	for ; i >= 0 && messages[i].Role == Tool; i-- {
		images = slices.Concat(messages[i].Images, images)
	}
	return images
}
