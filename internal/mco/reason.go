package mco

const pathConflictText = "path conflicts with systemd unit or dropin"

// ReasonKind is a family of errors.
type ReasonKind int

// The families.
const (
	ReasonUnknown ReasonKind = iota
	ReasonDrain
	ReasonApply
	ReasonOSUpdate
	ReasonFileMismatch
	ReasonImageMismatch
)

// Reason is what an error says.
type Reason struct {
	Kind   ReasonKind
	Config string
}

// ParseReason reads an error.
func ParseReason(string) Reason { return Reason{} }
