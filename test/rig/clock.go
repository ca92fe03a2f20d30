package rig

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
)

// clock is the real one, with jumps ahead.
type clock struct {
	mu    sync.Mutex
	jumps []jump
}

type jump struct {
	at time.Time
	by time.Duration
}

func (c *clock) Now() time.Time                   { return c.showsAt(time.Now()) }
func (c *clock) Since(at time.Time) time.Duration { return c.Now().Sub(at) }

func (c *clock) showsAt(moment time.Time) time.Time { return moment.Add(c.aheadAt(moment)) }

func (c *clock) aheadAt(moment time.Time) (ahead time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, j := range c.jumps {
		if !moment.Before(j.at) {
			ahead += j.by
		}
	}
	return ahead
}

// planJump returns the real time of the jump. That is the next whole second, since the API's timestamps are no
// finer, and each must be either before the jump or after it.
func (c *clock) planJump(by time.Duration) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := time.Now().Truncate(time.Second).Add(time.Second)
	c.jumps = append(c.jumps, jump{at, by})
	return at
}

var (
	// ownDates matches the paths of objects that the operator dates by its own clock.
	ownDates = regexp.MustCompile(`^/apis/(mcremediation\.io|coordination\.k8s\.io|events\.k8s\.io)/`)
	// timestamp matches a field that the API server, a kubelet or a controller sets.
	timestamp = regexp.MustCompile(`"(time|timeAdded|\w+(Time|Timestamp)|startedAt|finishedAt)":"[\d-]{10}T[\d:]{8}Z"`)
)

// redate shows the cluster's timestamps as this clock would have made them. The API server's own clock cannot be
// set, so all that happens after a jump would otherwise look old at once.
func (c *clock) redate(next http.RoundTripper) http.RoundTripper {
	return RoundTripper(func(request *http.Request) (*http.Response, error) {
		if ownDates.MatchString(request.URL.Path) {
			return next.RoundTrip(request)
		}
		request = request.Clone(request.Context())
		request.Header.Set("Accept", strings.ReplaceAll(request.Header.Get("Accept"), runtime.ContentTypeProtobuf, runtime.ContentTypeJSON))
		response, err := next.RoundTrip(request)
		if err == nil {
			response.Body = RewriteLines(response.Body, c.redateJSON)
		}
		return response, err
	})
}

func (c *clock) redateJSON(line string) string {
	if c.aheadAt(time.Now()) == 0 {
		return line
	}
	return timestamp.ReplaceAllStringFunc(line, func(field string) string {
		key, value, _ := strings.Cut(field, ":")
		stamped, err := time.Parse(`"`+time.RFC3339+`"`, value)
		if err != nil {
			return field
		}
		return key + `:"` + c.showsAt(stamped).Format(time.RFC3339) + `"`
	})
}

// Now is the time on the operator's clock.
func (r *Rig) Now() time.Time { return r.operator.clock.Now() }

// Advance lets time pass for the operator, and has it take a look.
func (r *Rig) Advance(by time.Duration) {
	r.T.Helper()
	r.SetClockAhead(by)
	r.Poke()
}

// SetClockAhead lets time pass for the operator, which notices at its next pass. What has happened so far is then
// that much older, and what happens next is new. The CLI keeps the real time.
func (r *Rig) SetClockAhead(by time.Duration) {
	r.T.Helper()
	r.Eventually(time.Now).WithPolling(10 * time.Millisecond).Should(gomega.BeTemporally(">=", r.operator.clock.planJump(by)))
}
