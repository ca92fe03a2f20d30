package execute

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/mco"
)

// restoreRenderedConfig re-creates a deleted rendered config from a node's disk. It needs a person's rights.
type restoreRenderedConfig struct{ agents Agents }

func (restoreRenderedConfig) Begun(_ context.Context, req Request) (bool, error) {
	return req.Snapshot.Configs[req.Config] != nil, nil
}

// Apply waits for the agent, so that the Secret lives no longer than this call.
func (a restoreRenderedConfig) Apply(ctx context.Context, req Request) (err error) {
	if req.Snapshot.Configs[req.Config] != nil {
		return nil
	}
	c := client.WithFieldOwner(a.agents.Client, FieldOwner)
	name := metav1.ObjectMeta{Namespace: a.agents.Namespace, Name: AgentPodName(req.ID)}
	secret := &corev1.Secret{ObjectMeta: name}
	for _, object := range append([]client.Object{secret}, rightToWrite(name)...) {
		if err := client.IgnoreAlreadyExists(c.Create(ctx, object)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, client.IgnoreNotFound(c.Delete(context.WithoutCancel(ctx), object))) }()
	}
	if err := a.export(ctx, req, name.Namespace+"/"+name.Name); err != nil {
		return err
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
		return err
	}
	config, err := restored(secret.Data[agent.SecretKey], req)
	if err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(c.Create(ctx, config))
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

func (a restoreRenderedConfig) export(ctx context.Context, req Request, secret string) error {
	request := agentRequest(req)
	request.Config, request.Secret = req.Config, secret
	if err := a.agents.start(ctx, request); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, time.Second/2, agent.DefaultTimeout+agent.StartAllowance, false, func(ctx context.Context) (bool, error) {
		progress, err := a.agents.check(ctx, req.ID)
		return progress.Done, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return unavailablef("The agent did not finish in time.")
	}
	return err
}

// restored builds the object to create. The disk copy's own metadata is out of date, and its owner may have no UID.
func restored(exported []byte, req Request) (*mcfgv1.MachineConfig, error) {
	const maxSize = 16 << 20
	var copied mcfgv1.MachineConfig
	plain, err := gzip.NewReader(bytes.NewReader(exported))
	if err != nil || json.NewDecoder(io.LimitReader(plain, maxSize)).Decode(&copied) != nil || copied.Name != req.Config {
		return nil, failf("The agent did not deliver %s.", req.Config)
	}
	// It gets no labels, with which a pool could merge it into what other nodes run.
	config := &mcfgv1.MachineConfig{
		ObjectMeta: metav1.ObjectMeta{Name: req.Config, Annotations: map[string]string{v1alpha1.CreatedForPoolAnnotation: req.Pool}},
		Spec:       copied.Spec,
	}
	for _, key := range []string{mco.GeneratedByAnnotation, mco.ReleaseAnnotation} {
		if value, has := copied.Annotations[key]; has {
			config.Annotations[key] = value
		}
	}
	if pool := req.Snapshot.Pools[req.Pool]; pool != nil {
		owner := &metav1.ObjectMeta{Name: pool.Name, UID: pool.UID}
		config.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, mcfgv1.GroupVersion.WithKind("MachineConfigPool"))}
	}
	return config, nil
}

func (restoreRenderedConfig) Check(_ context.Context, req Request) (Progress, error) {
	return Progress{Done: req.Snapshot.Configs[req.Config] != nil, Message: fmt.Sprintf("Re-created %s from the disk of %s.", req.Config, req.Node)}, nil
}
