capturedAt: "2026-12-25T16:41:42Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:41Z"
    generation: 1
    name: approved-observe
    resourceVersion: "845"
    uid: 289c2681-e8ca-4383-9586-426705a9d477
  spec:
    actions:
      createFIPSConfig: Automatic
      forceReapply: Approve
      holdControlPlane: Approve
      quarantineConfig: Approve
      restoreFiles: Approve
      retargetNode: Automatic
      syncControlPlaneTemplate: Approve
    gracePeriod: 0s
    historyLimit: 100
    maxAttempts: 2
    maxConcurrent: 1
    mode: Observe
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/approved-observe: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:42Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:42Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:42Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:42Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:42Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    findings: 1
    observedGeneration: 1
    pools:
    - awaitingApproval: 0
      findings: 1
      inProgress: 0
      name: approved-observe
      needsHuman: 0
pool: approved-observe
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:42Z"
    generation: 2
    labels:
      mcremediation.io/pool: approved-observe
    name: node-approved-observe-0-1
    resourceVersion: "847"
    uid: 2c4b491e-520c-4012-a06a-530304a1717e
  spec:
    approvedPlan: pa046d71e03
  status:
    approvedAt: "2026-12-25T16:41:42Z"
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - approved-observe-0
      pool: approved-observe
      since: "2026-12-25T16:41:41Z"
      subject:
        kind: Node
        name: approved-observe-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: Policy approved-observe only observes pool approved-observe.
    phase: Pending
    plan:
      description: Force the MCO to apply rendered-approved-observe-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots approved-observe-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: cfe8e62e-80c9-4bd7-8a9c-ff7c53bfb352
        config: rendered-approved-observe-58787c0066f47184f11974b417fb6526
        node: approved-observe-0
    planID: pa046d71e03
    planRevision: 1
    plannedAt: "2026-12-25T16:41:42Z"
    policy: approved-observe
    reason: ObserveMode
simulated:
  bootID: cfe8e62e-80c9-4bd7-8a9c-ff7c53bfb352
  currentConfig: rendered-approved-observe-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-approved-observe-58787c0066f47184f11974b417fb6526
  nodeUID: 2d129a11-00f4-4605-9c3c-05bbd5f666c2
  target: rendered-approved-observe-58787c0066f47184f11974b417fb6526
