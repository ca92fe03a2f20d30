---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mcremediation-manager
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests
  verbs:
  - list
- apiGroups:
  - config.openshift.io
  resources:
  - clusteroperators
  - clusterversions
  - infrastructures
  verbs:
  - list
  - watch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - kubevirt.io
  resources:
  - virtualmachineinstances
  verbs:
  - list
- apiGroups:
  - machine.openshift.io
  resourceNames:
  - cluster
  resources:
  - controlplanemachinesets
  verbs:
  - patch
- apiGroups:
  - machine.openshift.io
  resources:
  - controlplanemachinesets
  - machines
  verbs:
  - list
  - watch
- apiGroups:
  - machineconfiguration.openshift.io
  resources:
  - containerruntimeconfigs
  - controllerconfigs
  - kubeletconfigs
  - machineconfignodes
  - machineosbuilds
  verbs:
  - list
  - watch
- apiGroups:
  - machineconfiguration.openshift.io
  resources:
  - machineconfigpools
  - machineosconfigs
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - machineconfiguration.openshift.io
  resources:
  - machineconfigs
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - mcremediation.io
  resources:
  - mcremediations
  verbs:
  - list
  - watch
- apiGroups:
  - mcremediation.io
  resources:
  - mcremediations/status
  - mcrepairs/status
  verbs:
  - update
- apiGroups:
  - mcremediation.io
  resources:
  - mcrepairs
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - operator.openshift.io
  resources:
  - machineconfigurations
  verbs:
  - list
  - watch
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mcremediation-manager
  namespace: mcremediation
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - get
  - list
  - watch
