# Optional: lets the manager delete a pod that blocks a drain, for DeleteBlockingPod. No install or bundle includes it,
# because RBAC cannot say which pods. The policy in config/admission/blocking-pods.yaml does. See docs/security.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mcremediation-pod-deleter
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: mcremediation-pod-deleter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: mcremediation-pod-deleter
subjects:
- kind: ServiceAccount
  name: mcremediation-manager
  namespace: mcremediation
