package cluster

// Reading is what matters of the contents of a file or unit that a node depends on. It quotes none of them.
type Reading struct {
	// Content is that of the entry which was read.
	Content Hash
	// Source stands for the data URL of a file whose Content stands for its text.
	Source Hash
	// Unread is true if the contents were too large or too deeply nested to read.
	Unread bool
	// Malformed says why the file's program cannot load it, as in "is not valid TOML at line 2".
	Malformed string
	// MakesForcefile is true if it creates the daemon's forcefile.
	MakesForcefile bool
	// Runtime is the default runtime that a CRI-O drop-in sets.
	Runtime string
	// Registries is set for registries.conf.
	Registries *Registries
}

// Registries is what a daemon compares of registries.conf, to tell whether it must drain.
type Registries struct {
	Search []Hash
	// ByScope goes by a registry's prefix, or else its location.
	ByScope map[Hash]Registry
}

// Registry is one registry of registries.conf.
type Registry struct {
	// Access stands for its prefix and location, and whether it is blocked or insecure.
	Access     Hash
	DigestOnly bool
	// Mirrors has the pull-from-mirror of each, by location.
	Mirrors map[Hash]Pull
}

// Pull is what a mirror may be used for.
type Pull uint8

// The values of pull-from-mirror.
const (
	PullUnset Pull = iota
	PullAll
	PullByDigest
	PullByTag
)
