package faults_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcremediation.io/operator/test/rig"
)

var errConnection = errors.New("injected: connection reset")

// injector stands between the operator and the API server.
type injector struct {
	// outage reports whether the API server is down, and interfere is somebody else acting just before a write.
	outage    func() bool
	interfere func(choice int) string
	// killed is set when the running operator must count as dead: nothing more of it gets through.
	killed atomic.Bool

	mu     sync.Mutex
	random *rand.Rand
	// budget is how many faults are left, and lag how far watches fall behind.
	budget   int
	lag      time.Duration
	injected []string
	// steady suspends the lag. watches counts the open ones by what they watch, and held the deliveries held back.
	steady  bool
	watches map[string]int
	held    int
}

var (
	readFaults  = []string{"429", "500"}
	writeFaults = []string{"killed before", "killed after", "lost reply", "409", "429", "500", "interference", "interference"}
)

func (in *injector) wrap(next http.RoundTripper) http.RoundTripper {
	return rig.RoundTripper(func(request *http.Request) (*http.Response, error) {
		if in.killed.Load() || in.outage() {
			return nil, errConnection
		}
		fault, choice := in.draw(request)
		switch fault {
		case "killed before":
			in.killed.Store(true)
			return nil, errConnection
		case "409", "429", "500":
			return refusal(fault), nil
		case "interference":
			in.record(in.interfere(choice))
		}
		response, err := next.RoundTrip(request)
		if err == nil && (fault == "killed after" || fault == "lost reply") {
			in.killed.CompareAndSwap(false, fault == "killed after")
			return nil, errors.Join(errConnection, response.Body.Close())
		}
		if err == nil && request.URL.Query().Has("watch") && response.StatusCode == http.StatusOK {
			response.Body = in.watch(request.URL, response.Body)
		}
		return response, err
	})
}

// draw picks a fault for a request, or none. Writes to the cluster's own objects are rare, and matter most.
func (in *injector) draw(request *http.Request) (fault string, choice int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	path := request.URL.Path
	chance, faults := 0.5, writeFaults
	switch {
	// A failed attempt at the leader Lease would only make the test wait for OpenShift's long retry period.
	case in.budget == 0, strings.Contains(path, "/events"), strings.Contains(path, "namespaces/mcremediation/leases"):
		return "", 0
	case request.Method == http.MethodGet:
		chance, faults = 0.005, readFaults
	case strings.Contains(path, "mcremediation.io"):
		chance = 0.12
	}
	if in.random.Float64() >= chance {
		return "", 0
	}
	in.budget--
	fault = faults[in.random.IntN(len(faults))]
	in.injected = append(in.injected, stamped(fmt.Sprint(fault, ": ", request.Method, " ", path)))
	return fault, in.random.Int()
}

func (in *injector) record(what string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.injected = append(in.injected, stamped(what))
}

func stamped(event string) string { return event + time.Now().Format(" (15:04:05.000)") }

func (in *injector) history() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return append([]string{}, in.injected...)
}

func refusal(code string) *http.Response {
	status := map[string]struct {
		code   int
		reason string
	}{"409": {http.StatusConflict, "Conflict"}, "429": {http.StatusTooManyRequests, "TooManyRequests"}, "500": {http.StatusInternalServerError, "InternalError"}}[code]
	body := fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","message":"injected","reason":%q,"code":%d}`, status.reason, status.code)
	return &http.Response{StatusCode: status.code, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(body))}
}
