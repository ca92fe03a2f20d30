package testenv_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"
	machinev1 "github.com/openshift/api/machine/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/test/testenv"
)

const manifests = `
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: shop, name: clerk}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: shop, name: clerk}
rules: [{apiGroups: [""], resources: [secrets], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: shop, name: clerk}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: clerk}
subjects: [{kind: ServiceAccount, namespace: shop, name: clerk}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: till}
spec: {nodeName: worker-0, containers: [{name: till, image: till}]}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: held, finalizers: [example.com/hold]}
spec: {fips: true}
`

func TestServer(t *testing.T) {
	for name, old := range map[string]bool{"current": false, "old": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := gomega.NewWithT(t)
			pool := testenv.NewPool(1, testenv.Options{OldServer: old, MachineAPI: true, Audit: true, WithoutOperatorCRDs: true})
			t.Cleanup(func() { g.Expect(pool.Close()).To(gomega.Succeed()) })

			var first *testenv.Env
			t.Run("enforces RBAC and records writes", func(t *testing.T) {
				first = pool.Borrow(t)
				writeAsServiceAccount(t, first)
			})
			t.Run("is clean for the next borrower", func(t *testing.T) {
				g, env := gomega.NewWithT(t), pool.Borrow(t)
				g.Expect(env).To(gomega.BeIdenticalTo(first))
				g.Expect(env.Writes()).To(gomega.BeEmpty())
				for _, list := range []client.ObjectList{
					&corev1.PodList{}, &corev1.SecretList{}, &mcfgv1.MachineConfigList{}, &machinev1.ControlPlaneMachineSetList{},
				} {
					g.Expect(env.Client.List(t.Context(), list)).To(gomega.Succeed())
					g.Expect(list).To(gomega.HaveField("Items", gomega.BeEmpty()))
				}
			})
		})
	}
}

func writeAsServiceAccount(t *testing.T, env *testenv.Env) {
	g, ctx, dir := gomega.NewWithT(t), t.Context(), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "shop.yaml"), []byte(manifests), 0o600)).To(gomega.Succeed())
	g.Expect(env.Apply(ctx, dir)).To(gomega.Succeed())

	config, err := env.ServiceAccountConfig(ctx, "shop", "clerk")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	kubeconfig := filepath.Join(dir, "kubeconfig")
	g.Expect(testenv.WriteKubeconfig(config, kubeconfig)).To(gomega.Succeed())
	config, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	clerk, err := client.New(config, client.Options{})
	g.Expect(err).NotTo(gomega.HaveOccurred())

	meta := metav1.ObjectMeta{Namespace: "shop", Name: "stock"}
	g.Eventually(func() error { return clerk.Create(ctx, &corev1.Secret{ObjectMeta: meta}, client.DryRunAll) }, "30s").Should(gomega.Succeed())
	g.Expect(clerk.Create(ctx, &corev1.Secret{ObjectMeta: meta})).To(gomega.Succeed())
	g.Expect(clerk.Create(ctx, &corev1.ConfigMap{ObjectMeta: meta})).To(gomega.MatchError(apierrors.IsForbidden, "forbidden"))

	writes, err := env.Writes()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	var stored []testenv.Write
	for _, w := range writes {
		if w.User == testenv.ServiceAccountUser("shop", "clerk") && w.Stored() {
			stored = append(stored, w)
		}
	}
	g.Expect(stored).To(gomega.HaveLen(1))
	g.Expect(stored[0].String()).To(gomega.Equal("system:serviceaccount:shop:clerk create secrets shop/stock: 201"))
	g.Expect(string(stored[0].Response)).To(gomega.ContainSubstring(`"uid"`))
}

func TestStartWithoutBinariesSaysWhatToDo(t *testing.T) {
	t.Setenv("KUBEBUILDER_ASSETS", "")
	if _, err := testenv.Start(testenv.Options{}); err == nil || !strings.Contains(err.Error(), "make test") {
		t.Errorf("Start() = %v, want advice to use make test", err)
	}
}

func TestBinaryFromDirectory(t *testing.T) {
	g, dir := gomega.NewWithT(t), t.TempDir()
	t.Setenv("MCR_BIN_DIR", dir)
	g.Expect(testenv.Binary("manager")).Error().To(gomega.MatchError(os.ErrNotExist))
	g.Expect(os.WriteFile(filepath.Join(dir, "manager"), nil, 0o700)).To(gomega.Succeed())
	g.Expect(testenv.Binary("manager")).To(gomega.Equal(filepath.Join(dir, "manager")))
}
