package mcp

import (
	"context"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/shorten"
	"squadls/tools"
)

const (
	// resourceTool counts as one of a server's own tools, if it has resources.
	resourceTool = "read_resource"
	maxResources = 200 // in a list
)

type resourceArgs struct {
	URI string `json:"uri,omitempty" jsonschema:"Leave it out to list the resources."`
}

func (s *server) defineResourceTool() tools.Tool {
	spec := s.spec(resourceTool, "List or read the documents and data that "+s.name+" offers as resources.")
	return tools.Define(spec, func(ctx context.Context, args resourceArgs) (tools.Result, error) {
		return s.call(ctx, spec.Name, func(ctx context.Context, session *sdk.ClientSession) (*sdk.CallToolResult, error) {
			if args.URI == "" {
				return listResources(ctx, session)
			}
			return readResource(ctx, session, args.URI)
		})
	})
}

func readResource(ctx context.Context, session *sdk.ClientSession, uri string) (*sdk.CallToolResult, error) {
	read, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri})
	if err != nil {
		return nil, err
	}
	var result sdk.CallToolResult
	for _, resource := range read.Contents {
		result.Content = append(result.Content, &sdk.EmbeddedResource{Resource: resource})
	}
	return &result, nil
}

func listResources(ctx context.Context, session *sdk.ClientSession) (*sdk.CallToolResult, error) {
	var lines []string
	add := func(uri, name, about string) (hasRoom bool) {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", uri, name, shorten.Sentence(about)), ": "))
		return len(lines) <= maxResources
	}
	for template, err := range session.ResourceTemplates(ctx, nil) {
		// Many servers have no such method.
		if err != nil || template != nil && !add(template.URITemplate, template.Name, template.Description) {
			break
		}
	}
	for resource, err := range session.Resources(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if resource != nil && !add(resource.URI, resource.Name, resource.Description) {
			lines = append(lines[:maxResources], fmt.Sprintf("[only the first %d are listed]", maxResources))
			break
		}
	}
	if lines == nil {
		lines = []string{"[there are no resources]"}
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.Join(lines, "\n")}}}, nil
}
