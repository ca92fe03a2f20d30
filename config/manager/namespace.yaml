apiVersion: v1
kind: Namespace
metadata:
  name: mcremediation
  labels:
    # The agent mounts the host. The manager itself meets the restricted level.
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    security.openshift.io/scc.podSecurityLabelSync: "false"
  annotations:
    # A default node selector would keep the manager off the masters, and the agent off most nodes.
    openshift.io/node-selector: ""
