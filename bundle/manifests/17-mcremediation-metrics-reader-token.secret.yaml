apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: mcremediation-metrics-reader
  name: mcremediation-metrics-reader-token
type: kubernetes.io/service-account-token
