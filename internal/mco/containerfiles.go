package mco

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"mcremediation.io/operator/internal/cluster"
)

// Every render of a pool has the same few files.
var (
	readCRIO       = remembering(parseCRIO)
	readRegistries = remembering(parseRegistries)
)

func parseCRIO(text string) cluster.Reading {
	var config struct {
		Crio struct {
			Runtime struct {
				Default string `toml:"default_runtime"`
			}
		}
	}
	reading := decodeTOML(text, &config)
	reading.Runtime = Sanitize(config.Crio.Runtime.Default, maxName)
	return reading
}

func readTOML(text string) cluster.Reading { return decodeTOML(text, &struct{}{}) }

// decodeTOML uses the parser that CRI-O does, and leaves out its message, which quotes the file.
func decodeTOML[T any](text string, into *T) cluster.Reading {
	if mayNestDeeply(text) {
		return cluster.Reading{Unread: true}
	}
	_, err := toml.Decode(text, into)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return cluster.Reading{Malformed: fmt.Sprintf("is not valid TOML at line %d", syntax.Position.Line)}
	} else if err != nil {
		return cluster.Reading{Malformed: "has a value of the wrong type"}
	}
	return cluster.Reading{}
}

// mayNestDeeply looks for what no real file has. The parser's cost grows with the square of a key's depth.
func mayNestDeeply(text string) bool {
	const maxDepth = 300
	inline := 0
	for line := range strings.Lines(text) {
		depth := inline + strings.Count(line, ".") + strings.Count(line, "{")
		if depth > maxDepth {
			return true
		}
		if strings.Contains(line, "{") {
			inline = depth
		}
	}
	return false
}

type registriesConf struct {
	Search     []string `toml:"unqualified-search-registries"`
	Registries []struct {
		Prefix, Location  string
		Blocked, Insecure bool
		DigestOnly        bool `toml:"mirror-by-digest-only"`
		Mirrors           []struct {
			Location string
			Pull     string `toml:"pull-from-mirror"`
		} `toml:"mirror"`
	} `toml:"registry"`
}

var pulls = map[string]cluster.Pull{"all": cluster.PullAll, "digest-only": cluster.PullByDigest, "tag-only": cluster.PullByTag}

func readRegistriesDropin(text string) cluster.Reading { return decodeTOML(text, &registriesConf{}) }

func parseRegistries(text string) cluster.Reading {
	var config registriesConf
	if reading := decodeTOML(text, &config); reading != (cluster.Reading{}) {
		return reading
	}
	hash := func(name string) cluster.Hash { return hashText(&name, false) }
	registries := &cluster.Registries{}
	for _, name := range config.Search {
		registries.Search = append(registries.Search, hash(name))
	}
	for _, r := range config.Registries {
		registry := cluster.Registry{Access: hash(fmt.Sprintf("%q %q %t %t", r.Prefix, r.Location, r.Blocked, r.Insecure)), DigestOnly: r.DigestOnly}
		for _, mirror := range r.Mirrors {
			cluster.Put(&registry.Mirrors, hash(mirror.Location), pulls[mirror.Pull])
		}
		cluster.Put(&registries.ByScope, hash(cmp.Or(r.Prefix, r.Location)), registry)
	}
	return cluster.Reading{Registries: registries}
}

func readSignaturePolicy(text string) cluster.Reading {
	var policy struct {
		Default    []struct{ Type string }
		Transports map[string]map[string][]struct{ Type string }
	}
	err := json.Unmarshal([]byte(text), &policy)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case isSyntax:
		return cluster.Reading{Malformed: fmt.Sprintf("is not valid JSON at line %d", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"))}
	case err != nil:
		return cluster.Reading{Malformed: "has a value of the wrong type"}
	case len(policy.Default) == 0:
		return cluster.Reading{Malformed: "has no default policy"}
	}
	return cluster.Reading{}
}
