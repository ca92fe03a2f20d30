apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: mcremediation-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mcremediation-agent
subjects:
- kind: ServiceAccount
  name: mcremediation-agent
  namespace: mcremediation
