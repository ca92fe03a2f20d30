apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: default
  name: mcremediation-metrics-reader-token
type: kubernetes.io/service-account-token
