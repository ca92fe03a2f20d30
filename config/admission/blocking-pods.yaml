# Outside its own namespace the operator can delete pods only under the optional ClusterRole in config/delete-pods.
# This policy is installed with the others, so that it is in force before that right is granted.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-blocking-pods
  annotations:
    mcremediation.io/actions: DeleteBlockingPod
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["*"], operations: [DELETE], resources: [pods]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  - name: not-its-own-namespace
    expression: request.namespace != 'mcremediation'
  variables:
  - name: labels
    expression: >-
      oldObject.metadata.?labels.orValue({})
  - name: controllers
    expression: >-
      oldObject.metadata.?ownerReferences.orValue([]).filter(o, o.?controller.orValue(false))
  - name: key
    expression: >-
      request.namespace + '/' + oldObject.metadata.name
  # All that names the pod. internal/drain/protected.go looks for the same words.
  - name: marks
    expression: >-
      ([variables.key] + variables.controllers.map(o, o.kind + '/' + o.name) + variables.labels.map(k, k + ' ' + variables.labels[k]) +
      oldObject.spec.containers.map(c, c.name + ' ' + c.image.split('@')[0].find('[^/]*$').split(':')[0])).map(mark, mark.lowerAscii())
  validations:
  - message: the operator may delete a pod only by its UID
    expression: >-
      request.options.?preconditions.?uid == optional.of(oldObject.metadata.uid)
  # The API server has filled in the pod's own grace period by now, or zero for a pod that does not run.
  - message: the operator may delete a pod only with its normal grace period
    expression: >-
      request.options.?gracePeriodSeconds.orValue(oldObject.spec.terminationGracePeriodSeconds) == oldObject.spec.terminationGracePeriodSeconds &&
      !request.options.?ignoreStoreReadErrorWithClusterBreakingPotential.orValue(false)
  - message: the operator may delete only a pod that runs on a node, and that a controller other than a DaemonSet replaces
    expression: >-
      oldObject.spec.?nodeName.orValue('') != '' && !has(oldObject.metadata.deletionTimestamp) &&
      !('kubernetes.io/config.mirror' in oldObject.metadata.?annotations.orValue({})) &&
      size(variables.controllers) == 1 && !(variables.controllers[0].kind in ['DaemonSet', 'Node'])
  - message: the operator may not delete a pod of etcd, or a guard of the control plane
    expression: >-
      !variables.marks.exists(mark, mark.matches('etcd')) && !variables.key.matches('^openshift-kube-[a-z0-9-]+/(openshift-)?kube-[a-z0-9-]+-guard-') &&
      !(request.namespace.startsWith('openshift-') && variables.labels[?'app'] == optional.of('guard'))
  - message: the operator may not delete a pod of a storage system
    expression: >-
      !variables.key.matches('/px-cluster-') && !variables.marks.exists(mark,
      mark.matches('ceph|noobaa|longhorn|portworx|openebs|mayastor|linstor|piraeus|gluster|storageos|spectrum-scale|openshift-storage|(^|[^a-z])(rook|minio|cstor)([^a-z]|$)'))
  - message: the operator may not delete a pod of a virtual machine
    expression: >-
      !variables.marks.exists(mark, mark.matches('kubevirt|virt-launcher|virtualmachine|hp-volume'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-blocking-pods
spec:
  policyName: mcremediation-blocking-pods
  validationActions: [Deny]
