capturedAt: "2026-12-25T16:41:40Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:39Z"
    generation: 1
    name: approved-paused
    resourceVersion: "813"
    uid: 5bc48995-9b8c-48ec-9f5c-fd37aeb16be2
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
    maintenanceWindows:
    - end: "20:41"
      start: "19:41"
      timeZone: UTC
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/approved-paused: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:40Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:40Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:40Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:40Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:40Z"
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
      name: approved-paused
      needsHuman: 0
pool: approved-paused
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:40Z"
    generation: 2
    labels:
      mcremediation.io/pool: approved-paused
    name: node-approved-paused-0-1
    resourceVersion: "811"
    uid: 7a8d9beb-02fe-48ba-b5e5-48ffdc5634b3
  spec:
    approvedPlan: p825456405b
  status:
    approvedAt: "2026-12-25T16:41:40Z"
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - approved-paused-0
      pool: approved-paused
      since: "2026-12-25T16:41:39Z"
      subject:
        kind: Node
        name: approved-paused-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: The plan is disruptive, and the next maintenance window of policy approved-paused
      opens at 2026-12-25T19:41:00Z.
    phase: Pending
    plan:
      description: Force the MCO to apply rendered-approved-paused-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots approved-paused-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 0039a92a-881c-4c6f-928e-1efa61d25072
        config: rendered-approved-paused-58787c0066f47184f11974b417fb6526
        node: approved-paused-0
    planID: p825456405b
    planRevision: 1
    plannedAt: "2026-12-25T16:41:40Z"
    policy: approved-paused
    reason: MaintenanceWindow
simulated:
  bootID: 0039a92a-881c-4c6f-928e-1efa61d25072
  currentConfig: rendered-approved-paused-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-approved-paused-58787c0066f47184f11974b417fb6526
  nodeUID: ae1d4913-5e9c-4d51-9dd7-ce6d59cf0f12
  target: rendered-approved-paused-58787c0066f47184f11974b417fb6526
