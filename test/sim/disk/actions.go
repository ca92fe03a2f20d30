package disk

// Action is one change that a daemon makes.
type Action struct {
	Verb Verb
	// Object is a path, or a command line.
	Object string
}

// Verb is a kind of Action.
type Verb string

// The verbs of a disk.
const (
	Write  Verb = "write"
	Remove Verb = "remove"
	Link   Verb = "link"
	Run    Verb = "run"
)

// Announcing returns a view of the same disk that tells a listener of each change just before it makes it.
func (d *Disk) Announcing(listener func(Action)) *Disk {
	return &Disk{root: d.root, release: d.release, listener: listener}
}

// quietly is for the changes that a command makes, and for the daemon's stamps.
func (d *Disk) quietly() *Disk { return d.Announcing(nil) }

func (d *Disk) announce(verb Verb, object string) {
	if d.listener != nil {
		d.listener(Action{verb, object})
	}
}
