package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	// maxLogs is the number of logs that are read: the controller's, and ten daemons'.
	maxLogs = 11
	// logTail reaches back over many of the daemon's attempts, and several of the controller's.
	logTail = 5000
	// maxLogBytes is seldom reached by so many lines. It cuts off the newest.
	maxLogBytes = 8 << 20
)

// logs reads all its logs at once, so that no kubelet that hangs keeps another's from being read in time.
func (r *Reader) logs() inquiry {
	return lookup[logOf, []cluster.LogLine]{
		part: cluster.PartLogs, questions: wantedLogs, limit: maxLogs, parallel: maxLogs, maxAge: 2 * time.Minute,
		ask: r.readLog,
		add: func(s *cluster.Snapshot, log logOf, lines []cluster.LogLine) {
			if log.component == mco.ComponentController {
				s.Logs.Controller = lines
			} else if len(lines) > 0 {
				cluster.Put(&s.Logs.Daemon, log.node, lines)
			}
		},
	}
}

func (r *Reader) readLog(ctx context.Context, log logOf) ([]cluster.LogLine, error) {
	if log.unreachable {
		return nil, fmt.Errorf("the kubelet of %s has stopped reporting", log.node)
	}
	pod, err := r.podOf(ctx, log)
	if pod == nil {
		return nil, err
	}
	lines, err := r.scanLog(ctx, pod, log.component, false)
	if err == nil && len(lines) == 0 && hasRestarted(pod, log.component) {
		// The kubelet may have removed the earlier log, and that is no failure.
		lines, _ = r.scanLog(ctx, pod, log.component, true)
	}
	return lines, err
}

// podOf returns nil if no such pod has started. Of two, it takes the one that has been running for longer,
// since a new controller waits for the old one's lease.
func (r *Reader) podOf(ctx context.Context, log logOf) (*corev1.Pod, error) {
	selection := metav1.ListOptions{LabelSelector: mco.ComponentLabel + "=" + log.component, ResourceVersion: "0"}
	if log.node != "" {
		selection.FieldSelector = fields.OneTermEqualSelector("spec.nodeName", log.node).String()
	}
	list, err := r.clients.core.Pods(mco.Namespace).List(ctx, selection)
	if err != nil {
		return nil, fmt.Errorf("listing the pods of %s: %w", log.component, err)
	}
	pods := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" })
	if len(pods) == 0 {
		return nil, nil
	}
	idle := func(pod *corev1.Pod) int {
		if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
			return 0
		}
		return 1
	}
	return new(slices.MinFunc(pods, func(a, b corev1.Pod) int {
		return cmp.Or(idle(&a)-idle(&b), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	})), nil
}

func hasRestarted(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.Name == container && c.LastTerminationState.Terminated != nil
	})
}

func (r *Reader) scanLog(ctx context.Context, pod *corev1.Pod, container string, previous bool) ([]cluster.LogLine, error) {
	stream, err := r.clients.core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
		Container: container, Previous: previous, Timestamps: true, TailLines: new(int64(logTail)), LimitBytes: new(int64(maxLogBytes)),
	}).Stream(ctx)
	if err != nil {
		return nil, logFailure(pod.Name, err)
	}
	defer stream.Close()
	bounded := &io.LimitedReader{R: stream, N: maxLogBytes}
	lines, _, err := mco.ScanLog(bounded, pod.Name)
	if err == nil && bounded.N == 0 {
		err = errTooMany
	}
	return lines, err
}

// logFailure keeps the status only of the API server's own refusal. It also passes on a kubelet's 403 or 404,
// which says nothing about our rights or the API, and may come with any text.
func logFailure(pod string, err error) error {
	var status *apierrors.StatusError
	if !errors.As(err, &status) || apierrors.IsForbidden(err) && strings.Contains(err.Error(), `cannot get resource "pods/log"`) {
		return fmt.Errorf("reading the log of %s: %w", pod, err)
	}
	return fmt.Errorf("reading the log of %s: %s", pod, mco.Excerpt(status.Error()))
}
