apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mcremediation-prometheus
  namespace: mcremediation
rules:
- apiGroups: [""]
  resources: [services, endpoints, pods]
  verbs: [get, list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: mcremediation-prometheus
  namespace: mcremediation
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mcremediation-prometheus
subjects:
- kind: ServiceAccount
  name: prometheus-k8s
  namespace: openshift-monitoring
