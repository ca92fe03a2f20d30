# The manager opens the guard's port once this Service's certificate reaches its pods.
apiVersion: v1
kind: Service
metadata:
  name: mcremediation-guard
  namespace: mcremediation
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: mcremediation-guard-tls
spec:
  selector:
    app.kubernetes.io/name: mcremediation
  ports:
  - {name: guard, port: 443, targetPort: guard}
