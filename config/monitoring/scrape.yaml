# User-workload monitoring refuses file paths in a ServiceMonitor, so the token and the CA come from objects.
# The token is the default account's, which no pod here uses. Kubernetes deletes a token that comes before its
# account, and older releases of OLM create a bundle's objects in any order.
apiVersion: v1
kind: Secret
metadata:
  name: mcremediation-metrics-reader-token
  namespace: mcremediation
  annotations:
    kubernetes.io/service-account.name: default
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mcremediation-metrics-reader
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
---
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
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: mcremediation-service-ca
  namespace: mcremediation
  annotations:
    service.beta.openshift.io/inject-cabundle: "true"
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: mcremediation
  namespace: mcremediation
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: mcremediation
  endpoints:
  - port: metrics
    scheme: https
    interval: 30s
    bearerTokenSecret:
      name: mcremediation-metrics-reader-token
      key: token
    tlsConfig:
      serverName: mcremediation-metrics.mcremediation.svc
      ca:
        configMap:
          name: mcremediation-service-ca
          key: service-ca.crt
