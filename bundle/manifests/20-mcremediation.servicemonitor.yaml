apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: mcremediation
spec:
  endpoints:
  - bearerTokenSecret:
      key: token
      name: mcremediation-metrics-reader-token
    interval: 30s
    port: metrics
    scheme: https
    tlsConfig:
      ca:
        configMap:
          key: service-ca.crt
          name: mcremediation-service-ca
      serverName: mcremediation-metrics.mcremediation.svc
  selector:
    matchLabels:
      app.kubernetes.io/name: mcremediation
