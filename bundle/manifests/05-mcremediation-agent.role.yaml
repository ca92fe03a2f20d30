apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mcremediation-agent
rules:
- apiGroups:
  - security.openshift.io
  resourceNames:
  - privileged
  resources:
  - securitycontextconstraints
  verbs:
  - use
