package execute

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/agent"
)

// tidyingLimit bounds a deletion that goes on after Ctrl-C.
const tidyingLimit = 20 * time.Second

// collect runs a task that hands over its result in a Secret. That needs a person's rights.
// It waits for the agent, so that the Secret lives no longer than this call.
func (a Agents) collect(ctx context.Context, request agent.Request, key string) (data []byte, err error) {
	name := metav1.ObjectMeta{Namespace: a.Namespace, Name: AgentPodName(request.StepID)}
	secret := &corev1.Secret{ObjectMeta: name}
	for _, object := range append([]client.Object{secret}, rightToWrite(name)...) {
		if err := client.IgnoreAlreadyExists(a.Client.Create(ctx, object, client.FieldOwner(FieldOwner))); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, a.discard(ctx, object)) }()
	}
	request.Secret = name.Namespace + "/" + name.Name
	if err := a.runToItsEnd(ctx, request); err != nil {
		return nil, err
	}
	err = a.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	return secret.Data[key], err
}

// discard deletes an object even if ctx has ended.
func (a Agents) discard(ctx context.Context, object client.Object) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyingLimit)
	defer cancel()
	return client.IgnoreNotFound(a.Client.Delete(ctx, object))
}

// rightToWrite lets the agent fill in the one Secret.
func rightToWrite(name metav1.ObjectMeta) []client.Object {
	return []client.Object{
		&rbacv1.Role{ObjectMeta: name, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: []string{name.Name}, Verbs: []string{"patch"},
		}}},
		&rbacv1.RoleBinding{
			ObjectMeta: name,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: name.Namespace, Name: agent.ServiceAccount}},
		},
	}
}

func (a Agents) runToItsEnd(ctx context.Context, request agent.Request) error {
	if err := a.start(ctx, request); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, time.Second/2, request.EffectiveTimeout()+agent.StartAllowance, false, func(ctx context.Context) (bool, error) {
		progress, err := a.check(ctx, request.StepID)
		return progress.Done, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return unavailablef("The agent did not finish in time.")
	}
	return err
}
