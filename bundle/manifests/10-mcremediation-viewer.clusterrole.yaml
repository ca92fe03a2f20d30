apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-cluster-reader: "true"
  name: mcremediation-viewer
rules:
- apiGroups:
  - mcremediation.io
  resources:
  - mcremediations
  - mcrepairs
  verbs:
  - get
  - list
  - watch
