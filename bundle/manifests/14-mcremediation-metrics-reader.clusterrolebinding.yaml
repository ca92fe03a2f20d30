apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: mcremediation-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: mcremediation-metrics-reader
subjects:
- kind: ServiceAccount
  name: default
  namespace: mcremediation
