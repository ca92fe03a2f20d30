package execute

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/inspection"
)

// inspectionLimit leaves time for two commands in a row that do not answer.
const inspectionLimit = 2 * time.Minute

// Inspect has an agent read a node's host, and removes the agent again. It needs a person's rights.
func (a Agents) Inspect(ctx context.Context, node *cluster.Node) (inspection.Reading, error) {
	request := agent.Request{Task: agent.InspectHost, Node: node.Name, BootID: node.BootID, StepID: "inspect-" + rand.String(8), Timeout: inspectionLimit}
	data, err := a.collect(ctx, request, agent.ReadingKey)
	// The pod goes with its namespace anyway, so a failure here spoils no reading.
	_ = a.discard(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: AgentPodName(request.StepID)}})
	switch {
	case errors.Is(err, errPodGone):
		return inspection.Reading{}, errors.New("the agent's pod was removed before it had answered, as a drain does")
	case err != nil:
		return inspection.Reading{}, err
	}
	return inspection.Decode(data)
}
