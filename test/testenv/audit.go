package testenv

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
omitManagedFields: true
rules:
- level: None
  users: ["system:apiserver"]
- level: None
  resources: [{group: authentication.k8s.io}, {group: authorization.k8s.io}, {resources: [serviceaccounts/token]}]
- level: Metadata
  verbs: [list]
  userGroups: ["system:serviceaccounts", "` + peopleGroup + `"]
  resources: [{resources: [nodes]}]
- level: RequestResponse
  verbs: [create, update, patch, delete, deletecollection]
`

// Write is one write request, as the API server recorded it.
type Write struct {
	// Received is when the server got the request, and Time when it finished with it.
	Received, Time time.Time
	// Looked is when the same ServiceAccount or person last began to list the nodes: it cannot have known of later changes.
	Looked time.Time
	// User is [AdminUser], a [ServiceAccountUser], a name given to [Env.PersonConfig], or the user that one of them impersonated.
	User string
	// Verb is create, update, patch, delete or deletecollection.
	Verb string
	// Resource is the plural name, such as "nodes", and Subresource is "status" or the like.
	Resource, Subresource string
	Namespace, Name       string
	// Code is the HTTP status of the answer.
	Code   int
	DryRun bool
	// Request is the object or patch that was sent, and Response the object as it was stored.
	Request, Response json.RawMessage
}

// Stored reports whether the write took effect: it succeeded and was no dry run.
func (w Write) Stored() bool {
	return !w.DryRun && w.Code >= http.StatusOK && w.Code < http.StatusMultipleChoices
}

// String describes the write without its bodies.
func (w Write) String() string {
	return fmt.Sprintf("%s %s %s %s: %d", w.User, w.Verb,
		filepath.Join(w.Resource, w.Subresource), filepath.Join(w.Namespace, w.Name), w.Code)
}

// Writes returns every write request completed since the start or the last [Env.Reset], in order
// of completion, refused ones and dry runs included. It needs [Options.Audit].
func (e *Env) Writes() ([]Write, error) {
	writes, _, err := e.audit.read()
	return writes, err
}

// Looks returns the times at which a ServiceAccount or a person began to list the nodes. It needs [Options.Audit].
func (e *Env) Looks(user string) ([]time.Time, error) {
	_, looks, err := e.audit.read()
	return looks[user], err
}

// auditLog is the server's log file, and the offset in it before which events are forgotten.
type auditLog struct {
	path   string
	offset atomic.Int64
}

func newAuditLog(dir string, server *envtest.APIServer) (*auditLog, error) {
	log := &auditLog{path: filepath.Join(dir, "audit.log")}
	policy := filepath.Join(dir, "audit-policy.yaml")
	server.Configure().
		Set("audit-policy-file", policy).
		Set("audit-log-path", log.path).
		Set("audit-log-mode", "blocking").
		Set("audit-log-maxsize", "100000") // megabytes: rotation would invalidate the offset
	return log, errors.Join(os.WriteFile(policy, []byte(auditPolicy), 0o600), os.WriteFile(log.path, nil, 0o600))
}

func (l *auditLog) forget() error {
	if l == nil {
		return nil
	}
	info, err := os.Stat(l.path)
	if err != nil {
		return err
	}
	l.offset.Store(info.Size())
	return nil
}

func (l *auditLog) read() (writes []Write, looks map[string][]time.Time, err error) {
	if l == nil {
		return nil, nil, errors.New("the server keeps no audit log: set Options.Audit")
	}
	file, err := os.Open(l.path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if _, err := file.Seek(l.offset.Load(), io.SeekStart); err != nil {
		return nil, nil, err
	}
	looks = map[string][]time.Time{}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return writes, looks, nil // a line with no end is still being written
		} else if err != nil {
			return nil, nil, err
		}
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, nil, fmt.Errorf("reading the audit log: %w", err)
		}
		w := toWrite(&event)
		earlier := looks[w.User]
		if w.Verb == "list" {
			looks[w.User] = append(earlier, w.Received)
			continue
		}
		if len(earlier) > 0 {
			w.Looked = earlier[len(earlier)-1]
		}
		writes = append(writes, w)
	}
}

func toWrite(event *auditv1.Event) Write {
	w := Write{Received: event.RequestReceivedTimestamp.Time, Time: event.StageTimestamp.Time, User: event.User.Username, Verb: event.Verb}
	if event.ImpersonatedUser != nil {
		w.User = event.ImpersonatedUser.Username
	}
	if ref := event.ObjectRef; ref != nil {
		w.Resource, w.Subresource, w.Namespace, w.Name = ref.Resource, ref.Subresource, ref.Namespace, ref.Name
	}
	if event.ResponseStatus != nil {
		w.Code = int(event.ResponseStatus.Code)
	}
	if uri, err := url.ParseRequestURI(event.RequestURI); err == nil {
		w.DryRun = uri.Query().Has("dryRun")
	}
	if event.RequestObject != nil {
		w.Request = event.RequestObject.Raw
	}
	if event.ResponseObject != nil {
		w.Response = event.ResponseObject.Raw
	}
	return w
}
