capturedAt: "2026-12-25T16:41:18Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:17Z"
    generation: 1
    name: awaiting
    resourceVersion: "519"
    uid: 9e579038-d570-408c-8a85-455c75bbdcd7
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
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/awaiting: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:18Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:18Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:18Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:18Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:18Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    findings: 1
    observedGeneration: 1
    pools:
    - awaitingApproval: 1
      findings: 1
      inProgress: 0
      name: awaiting
      needsHuman: 0
pool: awaiting
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:18Z"
    generation: 1
    labels:
      mcremediation.io/pool: awaiting
    name: node-awaiting-0-1
    resourceVersion: "517"
    uid: 730ee519-b82e-40ed-acf0-677e5db093a5
  spec: {}
  status:
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - awaiting-0
      pool: awaiting
      since: "2026-12-25T16:41:16Z"
      subject:
        kind: Node
        name: awaiting-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: 'Policy awaiting asks for approval of ForceReapply. Run: oc mcr approve
      node-awaiting-0-1'
    phase: AwaitingApproval
    plan:
      description: Force the MCO to apply rendered-awaiting-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots awaiting-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 8615518e-6252-4b18-9898-a1d5c1753cfb
        config: rendered-awaiting-58787c0066f47184f11974b417fb6526
        node: awaiting-0
    planID: pab4d1b44b9
    planRevision: 1
    plannedAt: "2026-12-25T16:41:18Z"
    policy: awaiting
    reason: ApprovalRequired
simulated:
  bootID: 8615518e-6252-4b18-9898-a1d5c1753cfb
  currentConfig: rendered-awaiting-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-awaiting-58787c0066f47184f11974b417fb6526
  nodeUID: dcd76fa8-a51c-42c8-a5d1-d22d9e1ea39d
  target: rendered-awaiting-58787c0066f47184f11974b417fb6526
