package inspection

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

const (
	// MaxSize leaves room in a Secret, which holds 1 MiB.
	MaxSize = 768 << 10

	maxItems = 4096
	maxText  = 512
)

// Encode returns the reading as JSON of at most MaxSize bytes, without credentials. Cut says what did not fit.
func (r Reading) Encode() []byte {
	for limit := maxItems; ; limit /= 2 {
		data, _ := json.Marshal(r.bounded(limit)) // Strings and numbers always encode.
		if len(data) <= MaxSize || limit == 0 {
			return data
		}
	}
}

// Decode reads what an agent has handed over. It does not rely on the agent to have bounded or cleaned that.
func Decode(data []byte) (Reading, error) {
	var r Reading
	switch {
	case len(data) == 0:
		return r, errors.New("the agent handed nothing over")
	case len(data) > MaxSize:
		return r, fmt.Errorf("the agent handed over %d bytes, and the limit is %d", len(data), MaxSize)
	case json.Unmarshal(data, &r) != nil:
		// The decoder's error can quote its input.
		return Reading{}, errors.New("what the agent handed over is not a reading of a host")
	}
	return r.bounded(maxItems), nil
}

// bounded returns a copy whose every text is safe to show, and whose every list has at most limit items.
func (r Reading) bounded(limit int) Reading {
	b := &bounds{limit: limit}
	b.cut = boundList(b, "cut", r.Cut, func(c Cut) Cut { return Cut{clean(c.List), max(c.Omitted, 0)} })
	r.Examined = append([]Part{}, boundList(b, "examined", r.Examined, clean)...)
	r.Unread = boundList(b, "unread", r.Unread, func(u Unread) Unread { return Unread{clean(u.Part), clean(u.Why)} })
	r.Config = boundValue(r.Config, b.config)
	r.Deployments = boundList(b, "deployments", r.Deployments, b.deployment)
	r.Transaction = boundValue(r.Transaction, func(t Transaction) Transaction { return Transaction{clean(t.Method), clean(t.Caller)} })
	r.KernelRelease, r.FinalizeFailure = clean(r.KernelRelease), clean(r.FinalizeFailure)
	r.Arguments = boundList(b, "kernelArguments", r.Arguments, func(a Argument) Argument { a.Text = clean(a.Text); return a })
	r.Drift = boundList(b, "drift", r.Drift, func(d Drift) Drift { return Drift{clean(d.Path), boundList(b, "differences", d.Differences, clean)} })
	r.Immutable = boundList(b, "immutable", r.Immutable, clean)
	r.Units = boundList(b, "units", r.Units, func(u Unit) Unit { return Unit{clean(u.Name), clean(u.State), clean(u.Wanted)} })
	r.Forcefile = boundValue(r.Forcefile, func(f Forcefile) Forcefile { return Forcefile{clean(f.Step)} })
	r.Cut = b.cut
	return r
}

// bounds keeps count of what is left out.
type bounds struct {
	limit int
	cut   []Cut
}

func (b *bounds) config(c Config) Config {
	c.Name, c.Image, c.Kernel = clean(c.Name), clean(c.Image), clean(c.Kernel)
	c.Extensions = boundList(b, "extensions", c.Extensions, clean)
	return c
}

func (b *bounds) deployment(d Deployment) Deployment {
	d.Role, d.Image, d.Version, d.Kernel = clean(d.Role), clean(d.Image), clean(d.Version), clean(d.Kernel)
	d.Packages, d.Removed = boundList(b, "packages", d.Packages, clean), boundList(b, "removed", d.Removed, clean)
	return d
}

func (b *bounds) omit(list string, count int) {
	if i := slices.IndexFunc(b.cut, func(c Cut) bool { return c.List == list }); i >= 0 {
		b.cut[i].Omitted += count
	} else {
		b.cut = append(b.cut, Cut{list, count})
	}
}

func boundList[T any](b *bounds, name string, items []T, bound func(T) T) (kept []T) {
	if len(items) > b.limit {
		b.omit(name, len(items)-b.limit)
	}
	for _, item := range items[:min(len(items), b.limit)] {
		kept = append(kept, bound(item))
	}
	return kept
}

func boundValue[T any](value *T, bound func(T) T) *T {
	if value == nil {
		return nil
	}
	return new(bound(*value))
}

// clean clips twice: first so that a huge text costs little, and again once no credential can be cut in two.
func clean[T ~string](outside T) T {
	return T(mco.Sanitize(text.Clip(string(outside), 8*maxText), maxText))
}
