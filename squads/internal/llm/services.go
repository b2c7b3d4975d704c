package llm

import (
	"net/netip"
	"net/url"
	"strings"
)

// domains tell a hosted service by its address, whatever the user has named it.
var domains = map[string]string{
	"anthropic": "anthropic.com", "openai": "api.openai.com", "gemini": "generativelanguage.googleapis.com", "openrouter": "openrouter.ai",
	"cerebras": "cerebras.ai", "deepseek": "deepseek.com", "fireworks": "fireworks.ai", "groq": "groq.com",
	"mistral": "mistral.ai", "moonshot": "moonshot.ai", "xai": "x.ai",
	"azure": "azure.com", "bedrock": "api.aws", "vertex": "googleapis.com",
}

// clouds are built in but for their address, which is each customer's own. Here it is an example.
var clouds = map[string]Provider{
	"azure":   {API: apiOpenAI, BaseURL: "https://MY-RESOURCE.openai.azure.com/openai/v1", APIKeyEnv: "AZURE_OPENAI_API_KEY"},
	"bedrock": {API: apiBedrock, BaseURL: "https://bedrock-mantle.us-east-1.api.aws/anthropic", APIKeyEnv: "AWS_BEARER_TOKEN_BEDROCK"},
	"vertex":  {API: apiVertex, BaseURL: "https://aiplatform.googleapis.com/v1/projects/MY-PROJECT/locations/global", APIKeyEnv: "GOOGLE_APPLICATION_CREDENTIALS"},
}

// defaultsOf returns what a provider's table overrides. A cloud's key goes only to that cloud.
func defaultsOf(name string, own Provider) Provider {
	if cloud, found := clouds[name]; found && own.isIn(domains[name]) {
		cloud.BaseURL = own.BaseURL
		return cloud
	}
	if builtIn[name].API == apiACP && own.BaseURL != "" && own.Command == nil { // A server may have an agent's name.
		return Provider{}
	}
	return builtIn[name]
}

// isOf reports whether the model's provider has a service's name, or is at its address.
func (m Model) isOf(service string) bool {
	return strings.HasPrefix(m.Ref, service+"/") || m.Provider.isIn(domains[service])
}

// isHosted reports whether the server is one of those services.
func (m Model) isHosted() bool {
	for _, domain := range domains {
		if m.Provider.isIn(domain) {
			return true
		}
	}
	return false
}

// IsLocal reports whether the server is on this machine, or on a private network.
func (m Model) IsLocal() bool {
	host := m.Provider.host()
	if address, err := netip.ParseAddr(host); err == nil {
		return !address.IsGlobalUnicast() || address.IsPrivate()
	}
	return host != "" && !strings.Contains(host, ".") || m.Provider.isIn("local") || m.Provider.isIn("internal")
}

func (p Provider) isIn(domain string) bool { return strings.HasSuffix("."+p.host(), "."+domain) }

func (p Provider) host() string {
	address, err := url.Parse(p.BaseURL)
	if err != nil {
		return ""
	}
	return address.Hostname()
}
