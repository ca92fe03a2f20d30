package manifest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/source/manifest"
)

func TestPastedObjectsAreReadWhole(t *testing.T) {
	const (
		head   = "apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n"
		tail   = "status:\n  phase: Running\n"
		object = head + tail
		asJSON = `{"apiVersion":"v1","kind":"Node","metadata":{"name":"a"},"status":{"phase":"Running"}}`
		sorted = "kind: Node\napiVersion: v1\nmetadata: {name: a}\n" + tail
	)
	for name, text := range map[string]string{
		"prompts":            "$ oc get node a -o yaml\n" + object + "[root@bastion ~]# oc get node a -o yaml\n" + object + "[root@bastion ~]# \n",
		"prompts and JSON":   "me@host:~/ocp$ kubectl get node a -o json\n" + asJSON + "\nPS C:\\Users\\me> oc get node a -o json\n" + asJSON + "\n$",
		"fences":             "\n```yaml\n" + object + "```\n\n```\n" + object + "```\n",
		"elisions":           head + "...\n" + tail + "---\n" + head + "[...]\n" + tail,
		"indented elisions":  head + "  ...\n" + tail + "---\n" + head + "  <snip>\n" + tail,
		"ends of documents":  object + "...\n" + object + "...\n",
		"kind comes first":   sorted + sorted,
		"a comment of an oc": head + "# oc get node a\n" + tail + object,
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(manifest.Objects([]byte(text))).To(And(HaveLen(2), HaveEach(HaveField("JSON", MatchJSON(asJSON)))))
		})
	}
}

func TestContentsThatLookPastedAreKept(t *testing.T) {
	objects, err := manifest.Objects([]byte("kind: A\ntext: |\n  $ oc get nodes\n  ...\nfolded: >\n  a\n"))
	NewWithT(t).Expect(objects, err).To(ConsistOf(HaveField("JSON", MatchJSON(`{"kind":"A","text":"$ oc get nodes\n...\n","folded":"a\n"}`))))
}
