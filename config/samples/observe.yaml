# Plans and reports, and changes nothing. Start here.
apiVersion: mcremediation.io/v1alpha1
kind: MCRemediation
metadata:
  name: default
spec:
  mode: Observe
