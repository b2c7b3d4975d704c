package handlers

import (
	"encoding/json"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// initializeParams stands in for the protocol's type, which refuses a whole
// message for one [] in place of {}, and reads an empty rootUri as "/".
type initializeParams struct {
	ProcessID        int                        `json:"processId"`
	ClientInfo       protocol.LSPAny            `json:"clientInfo"`
	RootPath         string                     `json:"rootPath"`
	RootURI          string                     `json:"rootUri"`
	WorkspaceFolders []protocol.WorkspaceFolder `json:"workspaceFolders"`
	Capabilities     protocol.LSPAny            `json:"capabilities"`
	Options          protocol.LSPAny            `json:"initializationOptions"`
}

// initializationOptions are what a plugin can ask for.
type initializationOptions struct {
	PresentsTasks bool `json:"presentsTasks,omitzero"`
	SavesBuffers  bool `json:"savesBuffers,omitzero"`
	Restricted    bool `json:"restricted,omitzero"`
}

type clientCapabilities struct {
	General struct {
		PositionEncodings []protocol.PositionEncodingKind `json:"positionEncodings"`
	} `json:"general"`
	Window struct {
		WorkDoneProgress bool `json:"workDoneProgress"`
	} `json:"window"`
}

// Initialize answers the initialize request. It opens nothing: that waits for initialized.
func (s *Session) Initialize(raw []byte) (any, error) {
	params, err := decode[initializeParams](raw)
	if err != nil {
		return nil, err
	}
	// encoding/json skips a value of the wrong type and fills in the rest.
	var client clientCapabilities
	var info struct{ Name string }
	var options initializationOptions
	_ = json.Unmarshal(params.Options, &options)
	_ = json.Unmarshal(params.Capabilities, &client)
	_ = json.Unmarshal(params.ClientInfo, &info)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.isNeovim, s.isHelix = info.Name == "Neovim", info.Name == "helix"
	s.editorPID, s.showsProgress = params.ProcessID, client.Window.WorkDoneProgress && !options.PresentsTasks
	s.presentsTasks, s.savesBuffers, s.options.Restricted = options.PresentsTasks, options.SavesBuffers, options.Restricted
	s.listing = s.newListing(info.Name)
	var lenses *protocol.CodeLensOptions
	if s.presentsTasks {
		lenses = &protocol.CodeLensOptions{ResolveProvider: new(false)}
	}
	s.encoding = protocol.PositionEncodingKindUTF16
	if slices.Contains(client.General.PositionEncodings, protocol.PositionEncodingKindUTF8) {
		s.encoding = protocol.PositionEncodingKindUTF8
	}
	for _, folder := range params.folders() {
		s.addFolder(folder)
	}

	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: serverName, Version: protocol.NewOptional(s.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: s.encoding,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Save:      protocol.Boolean(true),
				Change:    new(protocol.TextDocumentSyncKindIncremental),
			},
			CodeActionProvider: &protocol.CodeActionOptions{
				CodeActionKinds: []protocol.CodeActionKind{quickFix, rewrite, protocol.CodeActionKindRefactor, protocol.CodeActionKindRefactorExtract},
			},
			CodeLensProvider:        lenses,
			CompletionProvider:      &protocol.CompletionOptions{TriggerCharacters: []string{"$", "[", "#", "^", "(", "/"}},
			DefinitionProvider:      protocol.Boolean(true),
			DocumentLinkProvider:    &protocol.DocumentLinkOptions{ResolveProvider: new(false)},
			ReferencesProvider:      protocol.Boolean(true),
			HoverProvider:           protocol.Boolean(true),
			WorkspaceSymbolProvider: protocol.Boolean(true),
			ExecuteCommandProvider:  protocol.ExecuteCommandOptions{Commands: slices.Sorted(maps.Keys(commands))},
			Workspace: &protocol.WorkspaceOptions{
				FileOperations: &protocol.FileOperationOptions{WillRename: protocol.FileOperationRegistrationOptions{Filters: renameFilters}},
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
					Supported:           new(true),
					ChangeNotifications: protocol.Boolean(true),
				},
			},
		},
	}, nil
}

const serverName = "squadls"

func (p initializeParams) folders() []uri.URI {
	var folders []uri.URI
	for _, folder := range p.WorkspaceFolders {
		folders = append(folders, folder.URI)
	}
	if len(folders) > 0 {
		return folders
	}
	if root, err := uri.ParseStrict(p.RootURI); err == nil && p.RootURI != "" {
		return []uri.URI{root}
	}
	if p.RootPath != "" {
		return []uri.URI{uri.File(p.RootPath)}
	}
	return nil
}

func (s *Session) initialized(struct{}) error {
	for _, root := range s.folders {
		s.openLocked(root)
	}
	return nil
}
