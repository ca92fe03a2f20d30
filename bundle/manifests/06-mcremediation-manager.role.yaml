apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mcremediation-manager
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
