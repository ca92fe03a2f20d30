package drain

import (
	"regexp"
	"slices"
	"strings"
)

// delicateWords are those by which a pod may be known to belong to something that a deletion can damage for good.
// They reach further than the roles do, since a wrong guess here costs only a repair.
// The policy in config/admission/blocking-pods.yaml has the same words.
var delicateWords = []struct {
	what    string
	pattern *regexp.Regexp
}{
	{"etcd", regexp.MustCompile(`etcd`)},
	{"a storage system", regexp.MustCompile(`ceph|noobaa|longhorn|portworx|openebs|mayastor|linstor|piraeus|gluster|storageos|spectrum-scale|openshift-storage|(^|[^a-z])(rook|minio|cstor)([^a-z]|$)`)},
	{"a virtual machine", regexp.MustCompile(`kubevirt|virt-launcher|virtualmachine|hp-volume`)},
}

// protection says, as the rest of a sentence about the pod, why it is never deleted. It is empty for any other pod.
func (v Verdict) protection() string {
	switch pod := v.Pod; {
	case RoleOf(pod) != Ordinary:
		return "must never be deleted"
	case pod.Node == "":
		return "is known only from an error"
	case !pod.Evictable || pod.Owner.Kind == "DaemonSet":
		return "belongs to its node"
	case pod.Owner.Kind == "" || pod.Owner.Name == "":
		return "has no controller that would replace it"
	}
	marks := v.marks()
	for _, words := range delicateWords {
		if slices.ContainsFunc(marks, words.pattern.MatchString) {
			return "may belong to " + words.what
		}
	}
	return ""
}

// marks returns all that names the pod, in lower case. A dump may have only some of it.
func (v Verdict) marks() []string {
	marks := append([]string{v.Pod.Key(), v.Pod.Owner.String()}, v.Pod.Programs...)
	for key, value := range v.Pod.Labels {
		marks = append(marks, key, value)
	}
	for _, b := range v.Budgets {
		marks = append(marks, b.Name, b.Owner.String())
	}
	for i := range marks {
		marks[i] = strings.ToLower(marks[i])
	}
	return marks
}
