apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: mcremediation-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mcremediation-manager
subjects:
- kind: ServiceAccount
  name: mcremediation-manager
  namespace: mcremediation
