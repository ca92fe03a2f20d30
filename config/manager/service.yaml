apiVersion: v1
kind: Service
metadata:
  name: mcremediation-metrics
  namespace: mcremediation
  labels:
    app.kubernetes.io/name: mcremediation
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: mcremediation-metrics-tls
spec:
  selector:
    app.kubernetes.io/name: mcremediation
  ports:
  - {name: metrics, port: 8443, targetPort: metrics}
