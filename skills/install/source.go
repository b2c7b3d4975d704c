package install

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// An origin is a place in a git repository or, with no URL, in a local folder.
type origin struct {
	URL     string `json:"url,omitempty"`
	Folder  string `json:"folder,omitempty"`
	Ref     string `json:"ref,omitempty"` // empty for the default branch
	Subpath string `json:"subpath,omitempty"`
}

// A request is a source as the user gave it.
type request struct {
	origin
	refAndPath string   // of a tree URL; only the remote knows where the ref ends
	skills     []string // the ones that are wanted, if not all
}

const repoPattern = `[A-Za-z0-9][\w-]*/[\w.-]+`

var (
	shorthand  = lazy.Regexp(`^(` + repoPattern + `)(?:/([^@]*))?(?:@(.+))?$`)
	bareHost   = lazy.Regexp(`^[A-Za-z0-9][\w-]*(\.[\w-]+)+/[^/]+/[^/]`)
	gitLabPage = lazy.Regexp(`^(.+?)/-/(?:tree|blob)/(.+)$`)
	gitHubPage = lazy.Regexp(`^(/[^/]+/[^/]+)/(?:tree|blob)/(.+)$`)

	// These two leave out options, and remote helpers such as ext::, which are programs.
	schemeURL = lazy.Regexp(`^(?:file://|(?:https?|ssh|git)://[^-\s])[^\x00-\x1f]*$`)
	scpURL    = lazy.Regexp(`^(?:\w[\w.-]*@)?\w[\w.-]+:/?[\w~.][^\x00-\x1f]*$`)
	refName   = lazy.Regexp(`^(?:[^-+^:*\x00-\x20][^^:*\x00-\x20]*)?$`)

	webUser     = lazy.Regexp(`(?i)(https?://)[^/\s]*@`)
	anyPassword = lazy.Regexp(`(://[^/\s:@]*):[^/\s]*@`)
)

// parseSource reads a source. What exists on disk, seen from dir, is local.
func parseSource(source, dir string) (request, error) {
	source = strings.TrimSpace(source)
	local := paths.Expand(source)
	if !filepath.IsAbs(local) {
		local = dir + string(filepath.Separator) + source // Join would let "none/.." exist.
	}
	switch {
	case source != "" && exists(local):
		return localRequest(filepath.Clean(local)), nil
	case filepath.IsAbs(source) || strings.HasPrefix(source, ".") || strings.HasPrefix(source, "~"):
		return request{}, fault.NotFound.Errorf("cannot install from %s: there is no such folder", filepath.Clean(local))
	}
	address, ref := cutRef(source)
	wanted := remoteRequest(address)
	wanted.Ref = ref
	return wanted, wanted.check()
}

// cutRef takes #ref off a source. In the address of a web page, that is only a heading.
func cutRef(source string) (address, ref string) {
	address, ref, _ = strings.Cut(source, "#")
	if isPage := strings.HasPrefix(address, "http") && schemeURL().MatchString(address) || bareHost().MatchString(address); isPage && !strings.HasSuffix(address, ".git") {
		return source, ""
	}
	return address, ref
}

func localRequest(dir string) request {
	if !isFolder(dir) && skillFileIn(filepath.Dir(dir)) == dir {
		dir = filepath.Dir(dir)
	}
	if bare := exists(filepath.Join(dir, "HEAD")) && isFolder(filepath.Join(dir, "objects")); bare {
		return request{origin: origin{URL: fileuri.Path(dir).URI()}}
	}
	return request{origin: origin{Folder: dir}.withinPlugin()}
}

func remoteRequest(source string) request {
	if parts := shorthand().FindStringSubmatch(source); parts != nil {
		return request{origin: origin{URL: "https://github.com/" + parts[1], Subpath: strings.Trim(parts[2], "/")}, skills: slices.DeleteFunc(parts[3:], func(name string) bool { return name == "" })}
	}
	if bareHost().MatchString(source) {
		source = "https://" + source
	}
	page, err := url.Parse(source)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return request{origin: origin{URL: source}}
	}
	var wanted request
	repository := url.URL{Scheme: page.Scheme, User: page.User, Host: page.Host, Path: strings.TrimRight(page.Path, "/")}
	for _, pattern := range []*regexp.Regexp{gitLabPage(), gitHubPage()} {
		if parts := pattern.FindStringSubmatch(repository.Path); parts != nil {
			repository.Path, wanted.refAndPath = parts[1], parts[2]
			break
		}
	}
	wanted.URL = repository.String()
	return wanted
}

// at returns the origin at a ref. For a local folder, that is in the repository around it.
func (o origin) at(ref string) (origin, error) {
	if o.Ref = ref; o.URL != "" {
		return o, o.check()
	}
	dir := paths.Real(o.String())
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if exists(filepath.Join(top, ".git")) {
			subpath, _ := paths.Within(top, dir)
			return origin{URL: fileuri.Path(top).URI(), Subpath: strings.TrimPrefix(path.Clean("/"+subpath), "/")}.at(ref)
		}
	}
	return o, fault.Invalid.Errorf("%s is in no git repository, so it has no ref %q; leave the ref out", o, ref)
}

func (o origin) compare(other origin) int {
	return cmp.Or(strings.Compare(o.String(), other.String()), strings.Compare(o.Ref, other.Ref))
}

// check refuses an origin that git could read as anything but a place. It is
// the only guard for records, which anyone who can commit to a project can write.
func (o origin) check() error {
	switch {
	case (o.Folder == "" || o.URL != "") && !schemeURL().MatchString(o.URL) && !scpURL().MatchString(o.URL):
		return fault.Invalid.Errorf("%q is not a source of skills: give owner/repo, owner/repo@skill, a git URL (https, http, ssh, git or file) or a folder", withoutCredentials(o.URL))
	case !refName().MatchString(o.Ref):
		return fault.Invalid.Errorf("%q is not a branch, tag or commit", o.Ref)
	case o.Subpath != "" && !filepath.IsLocal(o.Subpath):
		return fault.Invalid.Errorf("the path %q leads out of the source", o.Subpath)
	}
	return nil
}

func (o origin) String() string {
	if o.URL == "" {
		return filepath.Join(o.Folder, o.Subpath)
	}
	if o.Subpath == "" {
		return withoutCredentials(o.URL)
	}
	return withoutCredentials(o.URL) + " (" + o.Subpath + ")"
}

// name returns the name of the repository or folder.
func (o origin) name() string {
	if o.URL == "" {
		return filepath.Base(o.Folder)
	}
	name := path.Base(strings.ReplaceAll(o.repository(), ":", "/"))
	unescaped, _ := url.PathUnescape(name)
	return cmp.Or(unescaped, name)
}

// repository returns the URL without the endings that do not change its meaning.
func (o origin) repository() string {
	return strings.TrimRight(strings.TrimSuffix(strings.TrimRight(o.URL, "/"), ".git"), "/")
}

// sameSkill reports whether two origins differ at most in their version.
func (o origin) sameSkill(other origin) bool {
	if o.URL == "" && other.URL == "" {
		return o.String() == other.String()
	}
	return strings.EqualFold(o.repository(), other.repository()) && o.Subpath == other.Subpath
}

// withoutCredentials strips the URLs in a text. An ssh user stays, as it is part
// of the address; a web user goes, as it is often a token.
func withoutCredentials(text string) string {
	return anyPassword().ReplaceAllString(webUser().ReplaceAllString(text, "$1"), "$1@")
}
