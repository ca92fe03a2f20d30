capturedAt: "2026-12-25T16:42:23Z"
leases:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2026-12-25T16:42:22Z"
    name: node-running-intent-0
    namespace: medik8s-leases
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: running-intent-0
      uid: d5fae7e1-b520-4dac-a513-5d34426f3f47
    resourceVersion: "1165"
    uid: 16b7f1ce-3f14-429a-a3f1-bc6b29013508
  spec:
    acquireTime: "2026-12-25T16:42:22.797677Z"
    holderIdentity: mcremediation
    leaseDurationSeconds: 1800
    leaseTransitions: 0
    renewTime: "2026-12-25T16:42:22.797677Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:42:21Z"
    generation: 1
    name: running-intent
    resourceVersion: "1159"
    uid: 760500a8-b832-4dd6-b14f-0fcd46bffcf3
  spec:
    actions:
      createFIPSConfig: Automatic
      forceReapply: Automatic
      holdControlPlane: Approve
      quarantineConfig: Approve
      restoreFiles: Automatic
      retargetNode: Automatic
      syncControlPlaneTemplate: Approve
    gracePeriod: 0s
    historyLimit: 100
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/running-intent: ""
    preventFIPSLoss: false
    stormThreshold: 50%
pool: running-intent
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:22Z"
    generation: 1
    labels:
      mcremediation.io/pool: running-intent
    name: node-running-intent-0-1
    resourceVersion: "1163"
    uid: 8ac46707-0d96-42b5-847b-7eaca2a301aa
  spec: {}
  status:
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - running-intent-0
      pool: running-intent
      since: "2026-12-25T16:42:21Z"
      subject:
        kind: Node
        name: running-intent-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: Taking the step ForceReapply.
    phase: Running
    plan:
      description: Force the MCO to apply rendered-running-intent-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots running-intent-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 9d7d4014-f8cd-4236-b28f-003adfac3599
        config: rendered-running-intent-58787c0066f47184f11974b417fb6526
        node: running-intent-0
    planID: p9bfadcaf93
    planRevision: 1
    plannedAt: "2026-12-25T16:42:22Z"
    policy: running-intent
    reason: StepRunning
    startedAt: "2026-12-25T16:42:22Z"
    steps:
    - action: ForceReapply
      bootID: 9d7d4014-f8cd-4236-b28f-003adfac3599
      config: rendered-running-intent-58787c0066f47184f11974b417fb6526
      node: running-intent-0
      startedAt: "2026-12-25T16:42:22Z"
simulated:
  bootID: 9d7d4014-f8cd-4236-b28f-003adfac3599
  currentConfig: rendered-running-intent-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-running-intent-58787c0066f47184f11974b417fb6526
  nodeUID: d5fae7e1-b520-4dac-a513-5d34426f3f47
  target: rendered-running-intent-58787c0066f47184f11974b417fb6526
