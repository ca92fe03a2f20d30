# The agent's account may run privileged in this namespace, and has no right in the API.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: mcremediation-agent
  namespace: mcremediation
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mcremediation-agent
  namespace: mcremediation
rules:
- apiGroups: [security.openshift.io]
  resources: [securitycontextconstraints]
  resourceNames: [privileged]
  verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: mcremediation-agent
  namespace: mcremediation
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mcremediation-agent
subjects:
- kind: ServiceAccount
  name: mcremediation-agent
  namespace: mcremediation
