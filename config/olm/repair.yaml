# OLM wants an example of each API. This is how a repair looks once its plan has been approved; one made by hand does nothing.
apiVersion: mcremediation.io/v1alpha1
kind: MCRepair
metadata:
  name: node-worker-0-1
spec:
  approvedPlan: p0123456789
