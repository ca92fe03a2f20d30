package packaging

import (
	"bytes"
	"errors"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"
)

// catalogEntry has the fields of the three schemas of a file-based catalog.
type catalogEntry struct {
	Schema         string             `json:"schema"`
	Name           string             `json:"name"`
	Package        string             `json:"package,omitempty"`
	DefaultChannel string             `json:"defaultChannel,omitempty"`
	Icon           *olm.Icon          `json:"icon,omitempty"`
	Entries        []channelEntry     `json:"entries,omitempty"`
	Image          string             `json:"image,omitempty"`
	Properties     []property         `json:"properties,omitempty"`
	RelatedImages  []olm.RelatedImage `json:"relatedImages,omitempty"`
}

type channelEntry struct {
	Name      string `json:"name"`
	SkipRange string `json:"skipRange"`
}

type property struct {
	Type  string `json:"type"`
	Value any    `json:"value"` // its type follows from Type
}

// csvMetadata is what OperatorHub shows of a bundle, without pulling it.
type csvMetadata struct {
	Annotations     map[string]string             `json:"annotations"`
	CRDDescriptions olm.CustomResourceDefinitions `json:"crdDescriptions"`
	Description     string                        `json:"description"`
	DisplayName     string                        `json:"displayName"`
	InstallModes    []olm.InstallMode             `json:"installModes"`
	Keywords        []string                      `json:"keywords"`
	Labels          map[string]string             `json:"labels"`
	Links           []olm.AppLink                 `json:"links"`
	Maintainers     []olm.Maintainer              `json:"maintainers"`
	Maturity        string                        `json:"maturity"`
	MinKubeVersion  string                        `json:"minKubeVersion"`
	Provider        olm.AppLink                   `json:"provider"`
}

func (r Release) catalog(csv *olm.ClusterServiceVersion) ([]byte, error) {
	spec := &csv.Spec
	var properties []property
	for _, crd := range spec.CustomResourceDefinitions.Owned {
		properties = append(properties, property{"olm.gvk", map[string]string{"group": "mcremediation.io", "kind": crd.Kind, "version": crd.Version}})
	}
	properties = append(properties,
		property{"olm.package", map[string]string{"packageName": Name, "version": r.Version}},
		property{"olm.csv.metadata", csvMetadata{
			Annotations: csv.Annotations, CRDDescriptions: spec.CustomResourceDefinitions, Description: spec.Description,
			DisplayName: spec.DisplayName, InstallModes: spec.InstallModes, Keywords: spec.Keywords, Labels: csv.Labels, Links: spec.Links,
			Maintainers: spec.Maintainers, Maturity: spec.Maturity, MinKubeVersion: spec.MinKubeVersion, Provider: spec.Provider,
		}})
	var documents [][]byte
	var errs []error
	for _, entry := range []catalogEntry{
		{Schema: "olm.package", Name: Name, DefaultChannel: channel, Icon: &spec.Icon[0]},
		{Schema: "olm.channel", Name: channel, Package: Name, Entries: []channelEntry{{Name: csv.Name, SkipRange: "<" + r.Version}}},
		{
			Schema: "olm.bundle", Name: csv.Name, Package: Name, Image: r.BundleImage, Properties: properties,
			RelatedImages: append([]olm.RelatedImage{{Image: r.BundleImage}}, spec.RelatedImages...),
		},
	} {
		document, err := yaml.Marshal(entry)
		documents, errs = append(documents, document), append(errs, err)
	}
	return bytes.Join(documents, []byte("---\n")), errors.Join(errs...)
}
