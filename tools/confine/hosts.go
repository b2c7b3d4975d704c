package confine

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/proxy"
)

// Two entries of policy.hosts name no host.
const (
	allHosts    = "*"
	loopbackUDP = "udp:localhost"
)

// A hostList has entries such as example.com, *.example.com and 127.0.0.1:5432. One with no port stands for all ports.
type hostList []string

// hosts returns those that the user's own settings name.
func (b Box) hosts() hostList {
	list := slices.Concat(b.Policy.Hosts, b.Hosts)
	if keepsDefault(b.Policy.Hosts) {
		list = append(list, b.configuredRegistries()...)
	}
	if b.Agent != nil {
		list = slices.Concat(list, b.Agent.Hosts, hostsIn(named(b.Env, b.Agent.Env)...))
	}
	return list
}

// match reports whether an address is on the list, and whether it is there by its own name.
func (l hostList) match(address string) (found, byName bool) {
	host, port := splitHost(address)
	for _, entry := range l {
		name, onlyPort := splitHost(entry)
		switch domain, isPattern := strings.CutPrefix(name, "*"); {
		case onlyPort != "" && onlyPort != port:
		case name == host, name == allHosts, name == "localhost" && isLoopback(host), host == "localhost" && isLoopback(name):
			return true, true
		case isPattern && strings.HasPrefix(domain, ".") && strings.HasSuffix(host, domain):
			found = true
		}
	}
	return found, false
}

// servers returns the entries that a command can connect to without looking up a name.
func (l hostList) servers() (servers []netip.AddrPort) {
	for _, entry := range l {
		host, portText := splitHost(entry)
		port, err := strconv.ParseUint(portText, 10, 16)
		if err != nil && portText != "" {
			continue
		}
		addresses := loopback
		if ip, err := netip.ParseAddr(host); err == nil && !slices.Contains(loopback, ip) {
			addresses = []netip.Addr{ip.Unmap()}
		} else if !isLoopback(host) {
			continue
		}
		for _, ip := range addresses {
			servers = append(servers, netip.AddrPortFrom(ip, uint16(port)))
		}
	}
	return servers
}

func splitHost(address string) (host, port string) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	return strings.TrimSuffix(strings.ToLower(host), "."), port
}

// entryFor returns an address as one would write it in the list.
func entryFor(address string) string {
	host, port := splitHost(address)
	if _, err := netip.ParseAddr(host); err != nil && !isLoopback(host) && (port == "80" || port == "443") {
		return host
	}
	return net.JoinHostPort(host, port)
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && (ip.Unmap().IsLoopback() || ip.IsUnspecified())
}

var urlPattern = lazy.Regexp(`(?i)https?://[^\s"'<>,|()]+`)

// hostsIn returns the addresses of the URLs in some texts.
func hostsIn(texts ...string) (list hostList) {
	for _, text := range texts {
		for _, found := range urlPattern().FindAllString(text, -1) {
			if u, err := url.Parse(strings.TrimRight(found, ".;:!?`")); err == nil && hostName().MatchString(u.Hostname()) {
				list = append(list, proxy.Address(u))
			}
		}
	}
	return list
}

// hostName matches what can be shown in a question, and be nothing but a host there.
var hostName = lazy.Regexp(`^[A-Za-z0-9_.:-]{1,253}$`)
