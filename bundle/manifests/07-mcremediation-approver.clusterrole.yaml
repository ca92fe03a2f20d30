apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mcremediation-approver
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
- apiGroups:
  - mcremediation.io
  resources:
  - mcrepairs
  verbs:
  - patch
  - update
