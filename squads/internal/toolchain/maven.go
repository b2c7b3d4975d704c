package toolchain

import (
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"

	"squadls/internal/paths"
)

type maven struct{ asIs }

var mavenWrapper = wrapper{
	script: "mvnw", program: "mvn", settings: ".mvn/wrapper/maven-wrapper.properties", jar: ".mvn/wrapper/maven-wrapper.jar",
	homeVariable: "MAVEN_USER_HOME", home: ".m2",
}

func (maven) layout() layout { return layout{manifests: []string{"pom.xml"}} }

func (m maven) detect(f folder) (p part) {
	if !m.builds(f) {
		return p
	}
	p.because("Maven: %s", f.join("pom.xml"))
	p.spoils = true // Maven leaves deleted resources in target, where the tests would still find them.
	root := f
	for level := range f.upward() {
		if level.has("pom.xml") && slices.Contains(m.read(level).Modules, level.to(root.name)) {
			root = level
		}
	}
	p.Check = mavenWrapper.command(&p, root) + " --batch-mode --fail-at-end test"
	if root != f { // Alone, a module would be tested with the installed versions of the others.
		p.Check = f.run(root, p.Check+" --also-make --projects "+quote(root.to(f.name)))
	}
	for _, module := range root.projects("pom.xml") {
		pom := m.read(module)
		targets := slices.Concat(pom.Modules, pom.ProfileModules)
		if pom.Parent != nil {
			parent := "../pom.xml"
			if pom.Parent.RelativePath != nil {
				parent = strings.TrimSpace(*pom.Parent.RelativePath)
			}
			m.followParent(&p, module, parent)
		}
		for _, target := range targets {
			p.follow(f.survey, module.abs("pom.xml"), strings.TrimSuffix(strings.TrimSpace(target), "pom.xml"), "pom.xml")
		}
	}
	return p
}

// builds reports whether Maven is the way to build a folder, which may have Gradle's files too.
func (maven) builds(f folder) bool {
	if !f.has("pom.xml") || f.first(gradle{}.layout().manifests...) == "" {
		return f.has("pom.xml")
	}
	usesGradle := paths.Exists(f.abs(".gradle")) && !paths.Exists(f.abs("target"))
	return !usesGradle && (f.has("mvnw") || environment(f.Env).program("mvn") != "")
}

// followParent takes only the file, since its folder often holds the project.
func (maven) followParent(p *part, module folder, parent string) {
	if path.Ext(parent) != ".xml" {
		parent = path.Join(parent, "pom.xml")
	}
	if strings.HasPrefix(module.join(parent), "../") && path.Base(parent) == "pom.xml" && read(module.abs(parent)) != "" && !isLink(module.abs(parent)) {
		p.Needs.Siblings = append(p.Needs.Siblings, module.abs(parent))
		p.because("%s comes along: it is the parent of %s", module.join(parent), module.join("pom.xml"))
	}
}

type pom struct {
	Parent *struct {
		RelativePath *string `xml:"relativePath"`
	} `xml:"parent"`
	Modules        []string `xml:"modules>module"`
	ProfileModules []string `xml:"profiles>profile>modules>module"`
}

func (maven) read(f folder) (pom pom) {
	decoder := xml.NewDecoder(strings.NewReader(f.read("pom.xml")))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	_ = decoder.Decode(&pom) // Fixing it may be the task.
	return pom
}
