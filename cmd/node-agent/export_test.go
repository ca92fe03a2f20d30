package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/test/testenv"
)

func TestExportNeedsOnlyToPatchOneSecret(t *testing.T) {
	env, ctx, root := servers.Borrow(t), t.Context(), newHost(t, 1)
	kubeconfig := "KUBECONFIG=" + agentKubeconfig(t, env)

	if result := start(t, root, request(agent.ExportConfig), kubeconfig).expect(agent.Failed, exitFailed); !strings.Contains(result.Message, "not found") {
		t.Errorf("got %q, want a missing Secret", result.Message)
	}

	target := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "export", Name: "config"}, Data: map[string][]byte{"other": []byte("kept")}}
	must(t, env.Client.Create(ctx, target))
	other := request(agent.ExportConfig)
	other.Config = "rendered-0"
	start(t, root, other, kubeconfig).expect(agent.WrongConfig, exitFailed)
	must(t, env.Client.Get(ctx, client.ObjectKeyFromObject(target), target))
	if len(target.Data) != 1 {
		t.Fatal("another config was exported")
	}

	start(t, root, request(agent.ExportConfig), kubeconfig).expect(agent.Done, exitSucceeded)
	must(t, env.Client.Get(ctx, client.ObjectKeyFromObject(target), target))
	reader, err := gzip.NewReader(bytes.NewReader(target.Data[agent.SecretKey]))
	must(t, err)
	got, err := io.ReadAll(reader)
	must(t, err)
	want, err := os.ReadFile(filepath.Join(root, configFile))
	must(t, err)
	if !bytes.Equal(got, want) || string(target.Data["other"]) != "kept" {
		t.Errorf("got %s and %q, want the disk copy beside the other key", got, target.Data["other"])
	}

	for _, task := range []agent.Task{agent.RestoreFiles, agent.ForceReapply, agent.ExportConfig} {
		if err := env.Client.Create(ctx, agent.Pod("agent", "export", "image", request(task)), client.DryRunAll); err != nil {
			t.Errorf("the pod for %s is not valid: %v", task, err)
		}
	}
}

func TestExportGuessesNoServer(t *testing.T) {
	result := start(t, newHost(t, 1), request(agent.ExportConfig)).expect(agent.Failed, exitFailed)
	if !strings.Contains(result.Message, "in-cluster") {
		t.Errorf("got %q", result.Message)
	}
}

// agentKubeconfig returns the credentials of an agent that may patch export/config and nothing else.
func agentKubeconfig(t *testing.T, env *testenv.Env) string {
	t.Helper()
	ctx, meta := t.Context(), metav1.ObjectMeta{Namespace: "export", Name: agent.ServiceAccount}
	must(t, env.EnsureNamespace(ctx, meta.Namespace))
	for _, object := range []client.Object{
		&corev1.ServiceAccount{ObjectMeta: meta},
		&rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: []string{"config"}, Verbs: []string{"patch"}},
		}},
		&rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: meta.Namespace, Name: meta.Name}},
		},
	} {
		must(t, client.IgnoreAlreadyExists(env.Client.Create(ctx, object)))
	}
	config, err := env.ServiceAccountConfig(ctx, meta.Namespace, meta.Name)
	must(t, err)
	asAgent, err := client.New(config, client.Options{})
	must(t, err)
	gomega.NewWithT(t).Eventually(func() error {
		probe := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: meta.Namespace, Name: "config"}}
		return client.IgnoreNotFound(asAgent.Patch(ctx, probe, client.MergeFrom(probe)))
	}, "1m").Should(gomega.Succeed(), "the role takes effect")

	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, testenv.WriteKubeconfig(config, path))
	return path
}
