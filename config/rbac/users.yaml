# Roles for people. Nothing binds them. Neither may write a repair's status, or change a policy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mcremediation-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-cluster-reader: "true"
rules:
- apiGroups: [mcremediation.io]
  resources: [mcremediations, mcrepairs]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mcremediation-approver
rules:
- apiGroups: [mcremediation.io]
  resources: [mcremediations, mcrepairs]
  verbs: [get, list, watch]
- apiGroups: [mcremediation.io]
  resources: [mcrepairs]
  verbs: [patch, update]
