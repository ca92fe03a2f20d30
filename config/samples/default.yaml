# Lets the MCO finish what was already asked of it, and asks before anything else.
apiVersion: mcremediation.io/v1alpha1
kind: MCRemediation
metadata:
  name: default
spec: {}
