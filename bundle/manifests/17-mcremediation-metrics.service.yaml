apiVersion: v1
kind: Service
metadata:
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: mcremediation-metrics-tls
  labels:
    app.kubernetes.io/name: mcremediation
  name: mcremediation-metrics
spec:
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
  selector:
    app.kubernetes.io/name: mcremediation
