apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  name: mcremediation-agent
