package external

import (
	"github.com/coder/acp-go-sdk"

	"squadls/internal/picture"
	"squadls/squads/internal/llm"
)

// CheckSight fails if the agent does not say that it takes images, unless the config does.
func (s *Session) CheckSight() error {
	if stated := s.Model.Provider.Images; s.sees || stated != nil && *stated {
		return nil
	}
	return s.Model.Blind("the agent takes none in a prompt")
}

func imageBlocks(images []picture.Image) (blocks []acp.ContentBlock) {
	for _, image := range images {
		blocks = append(blocks, acp.TextBlock(llm.Caption(image)), acp.ImageBlock(image.Base64(), image.Type))
	}
	return blocks
}
