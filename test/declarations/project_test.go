package declarations_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// project is what the repository's files say.
type project struct {
	// constants has the values of the API's string constants, by their type.
	constants map[string][]string
	// settings are the fields of spec.actions in the CRD.
	settings  map[string]setting
	admission []admissionv1.ValidatingAdmissionPolicy
	docs      map[string]string
}

type setting struct {
	byDefault      string
	neverAutomatic bool
}

func readProject(t *testing.T) project {
	g := NewWithT(t)
	return project{constants: readConstants(g), settings: readSettings(g), admission: readAdmission(g), docs: readFiles(g, "docs/*.md")}
}

// readFiles returns the contents by the files' base names.
func readFiles(g Gomega, pattern string) map[string]string {
	paths, err := filepath.Glob(filepath.Join("../..", pattern))
	g.Expect(paths, err).NotTo(BeEmpty())
	files := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		files[filepath.Base(path)] = string(data)
	}
	return files
}

func readConstants(g Gomega) map[string][]string {
	constants := map[string][]string{}
	for name, source := range readFiles(g, "api/v1alpha1/*.go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, 0)
		g.Expect(err).NotTo(HaveOccurred())
		for node := range ast.Preorder(file) {
			spec, isSpec := node.(*ast.ValueSpec)
			if !isSpec || len(spec.Values) != 1 {
				continue
			}
			kind, typed := spec.Type.(*ast.Ident)
			if value, literal := spec.Values[0].(*ast.BasicLit); typed && literal {
				constants[kind.Name] = append(constants[kind.Name], strings.Trim(value.Value, `"`))
			}
		}
	}
	return constants
}

func readSettings(g Gomega) map[string]setting {
	const name = "mcremediation.io_mcremediations.yaml"
	var crd apiextensionsv1.CustomResourceDefinition
	g.Expect(yaml.Unmarshal([]byte(readFiles(g, "config/crd/bases/"+name)[name]), &crd)).To(Succeed())
	settings := map[string]setting{}
	for field, schema := range crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["actions"].Properties {
		g.Expect(schema.Default).NotTo(BeNil(), "the default of %s", field)
		settings[field] = setting{byDefault: strings.Trim(string(schema.Default.Raw), `"`), neverAutomatic: len(schema.XValidations) > 0}
	}
	return settings
}

func readAdmission(g Gomega) (policies []admissionv1.ValidatingAdmissionPolicy) {
	files := readFiles(g, "config/admission/*.yaml")
	for name, file := range files {
		for document := range strings.SplitSeq(file, "\n---\n") {
			var policy admissionv1.ValidatingAdmissionPolicy
			g.Expect(yaml.Unmarshal([]byte(document), &policy)).To(Succeed())
			if policy.Kind == "ValidatingAdmissionPolicy" && strings.Contains(files["kustomization.yaml"], "- "+name) {
				policies = append(policies, policy)
			}
		}
	}
	return policies
}
