package confine

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/process"
)

// buildVariables are what builds need, as patterns. None names a cache or a folder for
// output, where a task's files would mix with the user's.
var buildVariables = strings.Fields(`
	PATH USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TZDIR TERM COLORTERM NO_COLOR CI SOURCE_DATE_EPOCH LOCALE_ARCHIVE
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS PROGRAMFILES* PROGRAMDATA PROCESSOR_* NUMBER_OF_PROCESSORS INCLUDE LIB LIBPATH
	CC CXX AR LD FC CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH
	PKG_CONFIG_PATH CMAKE_PREFIX_PATH CMAKE_GENERATOR CMAKE_BUILD_TYPE CMAKE_BUILD_PARALLEL_LEVEL CMAKE_TOOLCHAIN_FILE MAKEFLAGS SDKROOT MACOSX_DEPLOYMENT_TARGET NIX_CFLAGS_* NIX_LDFLAGS* NIX_CC* NIX_BINTOOLS*
	GOFLAGS GOWORK GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE GOTOOLCHAIN GOOS GOARCH GOAMD64 GOEXPERIMENT CGO_*
	NODE_OPTIONS NODE_ENV NODE_PATH NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY
	PYENV_VERSION PYTHONUTF8 PYTHONPATH CONDA_DEFAULT_ENV PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_FIND_LINKS
	UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_NATIVE_TLS UV_PYTHON
	RUSTFLAGS RUSTDOCFLAGS RUSTUP_TOOLCHAIN CARGO_REGISTRIES_*_INDEX MAVEN_OPTS MAVEN_ARGS GRADLE_OPTS JAVA_OPTS JAVA_TOOL_OPTIONS RBENV_VERSION`)

// installVariables name a toolchain's folder or a file of certificates, which commands can then read.
var installVariables = strings.Fields(`
	GOROOT JAVA_HOME MAVEN_HOME GRADLE_HOME ANDROID_HOME DOTNET_ROOT DEVELOPER_DIR CONDA_PREFIX PYENV_ROOT RBENV_ROOT RUSTUP_HOME
	NVM_DIR VOLTA_HOME SDKMAN_DIR ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR UV_PYTHON_INSTALL_DIR PLAYWRIGHT_BROWSERS_PATH
	SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_CERT CARGO_HTTP_CAINFO
	TERMINFO`)

// placeVariables are passed only where there is no sandbox, and so no home and proxy of the box's own.
var placeVariables = strings.Fields(`HOME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA XDG_*_HOME GOPATH CARGO_HOME GRADLE_USER_HOME *_PROXY`)

var (
	urlLogin = lazy.Regexp(`(://)[^/@\s"'<>]+@`)
	// secretOption finds the likes of -Dproxy.password=x in a list of options.
	secretOption = lazy.Regexp(`(?i)\S*(?:` + credentialWords + `)\S*=\S*`)
)

// passedEnv returns the user's variables that commands get. Only those that the user names come as they are.
func (b Box) passedEnv() []string {
	env := named(b.Env, slices.Concat(buildVariables, installVariables))
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if strings.ContainsAny(value, "@=") {
			env[i] = name + "=" + secretOption().ReplaceAllString(urlLogin().ReplaceAllString(value, "$1"), "")
		}
	}
	env = slices.Concat(env, b.cacheLayers(), named(b.Env, b.Policy.Env))
	if b.Agent != nil {
		env = append(env, named(b.Env, b.Agent.Env)...)
	}
	return env
}

// named returns the entries whose names match a pattern, in any letter case. A pattern can have one *.
func named(env, patterns []string) (found []string) {
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			before, after, isPattern := strings.Cut(pattern, "*")
			if !isPattern {
				return len(pattern) == len(name) && strings.EqualFold(pattern, name)
			}
			return len(name) >= len(before)+len(after) && strings.EqualFold(before, name[:len(before)]) && strings.EqualFold(after, name[len(name)-len(after):])
		}) {
			found = append(found, entry)
		}
	}
	return found
}

// withProxy points programs at the proxy, for all but loopback.
func withProxy(env []string, proxy netip.AddrPort) []string {
	url := "http://" + proxy.String()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"} {
		env = append(env, name+"="+url)
	}
	const direct = "localhost,127.0.0.1,::1,0.0.0.0"
	env = append(env, "NO_PROXY="+direct, "no_proxy="+direct)
	// Java ignores those, and Maven also ignores Java's own settings unless it is told not to.
	return withJavaOptions(env, "-Daether.connector.http.useSystemProperties=true", "-Daether.transport.apache.useSystemProperties=true",
		fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]d -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]d", proxy.Addr(), proxy.Port()))
}

func withJavaOptions(env []string, options ...string) []string {
	const name = "JAVA_TOOL_OPTIONS"
	return append(env, name+"="+strings.TrimSpace(process.Getenv(env, name)+" "+strings.Join(options, " ")))
}
