# Optional: lets the manager read the logs of the MCO's pods, for a finding's evidence. No install or bundle includes it,
# because those logs can hold the contents of files. See docs/security.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mcremediation-log-reader
  namespace: openshift-machine-config-operator
rules:
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: mcremediation-log-reader
  namespace: openshift-machine-config-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mcremediation-log-reader
subjects:
- kind: ServiceAccount
  name: mcremediation-manager
  namespace: mcremediation
