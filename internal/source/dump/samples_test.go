package dump_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/source/dump"
	"mcremediation.io/operator/internal/source/manifest"
)

const (
	mcoAPI       = "machineconfiguration.openshift.io/v1"
	mcoNamespace = "openshift-machine-config-operator"
	mcoPods      = "namespaces/" + mcoNamespace + "/pods/"
)

// object is one in YAML's flow style. meta continues its metadata, and rest the object.
func object(apiVersion, kind, name, meta, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, %s}\n%s\n", apiVersion, kind, name, meta, rest)
}

func list(objects ...string) []byte { return []byte(strings.Join(objects, "---\n")) }

// version is part of an object's metadata, or nothing for 0.
func version(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf("resourceVersion: '%d', ", number)
}

// node is a worker that is Done on the config, unless the annotations, which lack their prefix, say otherwise.
func node(name string, number int, config string, annotations ...string) string {
	all := map[string]string{"currentConfig": config, "desiredConfig": config, "state": "Done"}
	for i := 0; i < len(annotations); i += 2 {
		all[annotations[i]] = annotations[i+1]
	}
	meta := version(number) + "labels: {node-role.kubernetes.io/worker: ''}, annotations: {"
	for key, value := range all {
		meta += fmt.Sprintf("machineconfiguration.openshift.io/%s: %q, ", key, value)
	}
	return object("v1", "Node", name, meta+"}", "status: {conditions: [{type: Ready, status: 'True'}]}")
}

func degraded(name string, number int, config string) string {
	return node(name, number, config, "state", "Degraded", "reason", "failed to update OS")
}

var drainingNode = node("w2", 1, render1, "state", "Working", "desiredDrain", "drain-"+render1, "lastAppliedDrain", "uncordon-"+render1)

const render1, render2 = "rendered-worker-1", "rendered-worker-2"

func pool(meta, target string, sources ...string) string {
	configuration := fmt.Sprintf("configuration: {name: %s, source: [{name: %s}]}", target, strings.Join(sources, "}, {name: "))
	return object(mcoAPI, "MachineConfigPool", "worker", meta, "spec: {"+configuration+", machineConfigSelector: {matchLabels: {role: worker}}, "+
		"nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ''}}}\nstatus: {"+configuration+"}")
}

func config(name string) string {
	meta := "labels: {role: worker}"
	if strings.HasPrefix(name, "rendered-") {
		meta = ""
	}
	return object(mcoAPI, "MachineConfig", name, meta, "spec: {kernelType: default}")
}

func pod(namespace, name, onNode, ready string) string {
	return object("v1", "Pod", name, "namespace: "+namespace+", labels: {k8s-app: machine-config-daemon}",
		"spec: {nodeName: "+onNode+"}\nstatus: {phase: Running, conditions: [{type: Ready, status: '"+ready+"'}]}")
}

// healthy is a whole dump with two nodes, and more objects.
func healthy(more ...string) []byte {
	return list(append([]string{node("w0", 1, render1), node("w1", 1, render1), pool(version(1), render1, "00-worker"), config("00-worker"), config(render1)}, more...)...)
}

// write saves the files, and returns their directory.
func (f files) write(t *testing.T) string {
	dir := t.TempDir()
	for name, data := range f {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(0, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

// outcome is what a read gave.
type outcome struct {
	*cluster.Snapshot

	warnings, notes []string
	err             error
	opened          int64
}

func readPaths(t *testing.T, paths ...string) outcome {
	reader := &dump.Reader{Limits: dump.DefaultLimits}
	s, warnings, err := reader.Read(t.Context(), paths)
	return outcome{s, warnings, reader.Notes(), err, reader.Files()}
}

// inEachForm reads the files as a directory, as an archive, and as one argument for each entry at the top, in both orders.
func (f files) inEachForm(t *testing.T, check func(*testing.T, outcome)) {
	t.Helper()
	dir := f.write(t)
	tops := must(filepath.Glob(filepath.Join(dir, "*")))
	backwards := slices.Clone(tops)
	slices.Reverse(backwards)
	archive := filepath.Join(files{"all.tar.gz": gz(f.tar())}.write(t), "all.tar.gz")
	for form, paths := range map[string][]string{"directory": {dir}, "archive": {archive}, "arguments": tops, "backwards": backwards} {
		t.Run(form, func(t *testing.T) { check(t, readPaths(t, paths...)) })
	}
}

// tree lays objects out as a must-gather does, under a root.
func tree(root string, data []byte) files {
	f := files{}
	for _, o := range must(manifest.Objects(data)) {
		group, _, _ := strings.Cut(strings.Replace(o.APIVersion, "v1", "core", 1), "/")
		var meta metav1.PartialObjectMetadata
		must(0, json.Unmarshal(o.JSON, &meta))
		where := "cluster-scoped-resources/"
		if meta.Namespace != "" {
			where = "namespaces/" + meta.Namespace + "/"
		}
		f[root+"/"+where+group+"/"+strings.ToLower(o.Kind)+"s/"+meta.Name+".yaml"] = o.JSON
	}
	return f
}

func (f files) with(others ...files) files {
	all := maps.Clone(f)
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}
