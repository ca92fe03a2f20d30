capturedAt: "2026-12-25T16:42:20Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:42:19Z"
    generation: 1
    name: approved-window
    resourceVersion: "1130"
    uid: e6aa42e1-49bb-4be4-baa1-97243caabd55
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
    maintenanceWindows:
    - end: "20:42"
      start: "19:42"
      timeZone: UTC
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/approved-window: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:42:19Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:42:19Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:42:19Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:42:19Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:42:19Z"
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
      name: approved-window
      needsHuman: 0
pool: approved-window
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:19Z"
    generation: 2
    labels:
      mcremediation.io/pool: approved-window
    name: node-approved-window-0-1
    resourceVersion: "1128"
    uid: 1b8d7c22-c5ce-4a74-8f32-d1d67cf7f43e
  spec:
    approvedPlan: p7af228ead5
  status:
    approvedAt: "2026-12-25T16:42:20Z"
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - approved-window-0
      pool: approved-window
      since: "2026-12-25T16:42:19Z"
      subject:
        kind: Node
        name: approved-window-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: The plan is disruptive, and the next maintenance window of policy approved-window
      opens at 2026-12-25T19:42:00Z.
    phase: Pending
    plan:
      description: Force the MCO to apply rendered-approved-window-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots approved-window-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 97fe472e-c8cb-4acd-acaf-cf54428f8e14
        config: rendered-approved-window-58787c0066f47184f11974b417fb6526
        node: approved-window-0
    planID: p7af228ead5
    planRevision: 1
    plannedAt: "2026-12-25T16:42:19Z"
    policy: approved-window
    reason: MaintenanceWindow
simulated:
  bootID: 97fe472e-c8cb-4acd-acaf-cf54428f8e14
  currentConfig: rendered-approved-window-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-approved-window-58787c0066f47184f11974b417fb6526
  nodeUID: a173270a-52e5-4eef-b32b-c03cc327c6cc
  target: rendered-approved-window-58787c0066f47184f11974b417fb6526
