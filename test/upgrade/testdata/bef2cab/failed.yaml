capturedAt: "2026-12-25T16:41:47Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:46Z"
    generation: 1
    name: failed
    resourceVersion: "965"
    uid: bba5f96a-b663-4fa4-9b55-d6bbd3fbe9cb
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
        pools.operator.machineconfiguration.openshift.io/failed: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:46Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:46Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:46Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:46Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:46Z"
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
      name: failed
      needsHuman: 1
pool: failed
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:46Z"
    generation: 1
    labels:
      mcremediation.io/pool: failed
    name: node-failed-0-1
    resourceVersion: "938"
    uid: 89b23e65-10a0-4d07-9544-50531298ba6a
  spec: {}
  status:
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - failed-0
      pool: failed
      since: "2026-12-25T16:41:45Z"
      subject:
        kind: Node
        name: failed-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    finishedAt: "2026-12-25T16:41:46Z"
    message: 'The agent cannot start: ErrImagePull: manifest unknown'
    phase: Failed
    plan:
      description: Force the MCO to apply rendered-failed-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots failed-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 17245ac6-ab4f-4ed2-b5e1-5373a170f0da
        config: rendered-failed-58787c0066f47184f11974b417fb6526
        node: failed-0
    planID: p2f3cab0ae5
    planRevision: 1
    plannedAt: "2026-12-25T16:41:46Z"
    policy: failed
    reason: AgentUnavailable
    startedAt: "2026-12-25T16:41:46Z"
    steps:
    - action: ForceReapply
      appliedAt: "2026-12-25T16:41:46Z"
      bootID: 17245ac6-ab4f-4ed2-b5e1-5373a170f0da
      config: rendered-failed-58787c0066f47184f11974b417fb6526
      finishedAt: "2026-12-25T16:41:46Z"
      message: 'The agent cannot start: ErrImagePull: manifest unknown'
      node: failed-0
      result: Failed
      startedAt: "2026-12-25T16:41:46Z"
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:46Z"
    generation: 1
    labels:
      mcremediation.io/pool: failed
    name: node-failed-0-2
    resourceVersion: "955"
    uid: 9b5f2672-d309-439e-bdbd-3756872be3ec
  spec: {}
  status:
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - failed-0
      pool: failed
      since: "2026-12-25T16:41:45Z"
      subject:
        kind: Node
        name: failed-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    finishedAt: "2026-12-25T16:41:47Z"
    message: 'The agent cannot start: ErrImagePull: manifest unknown'
    phase: Failed
    plan:
      description: Force the MCO to apply rendered-failed-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots failed-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 17245ac6-ab4f-4ed2-b5e1-5373a170f0da
        config: rendered-failed-58787c0066f47184f11974b417fb6526
        node: failed-0
    planID: p738e5d0c60
    planRevision: 1
    plannedAt: "2026-12-25T16:41:46Z"
    policy: failed
    reason: AgentUnavailable
    startedAt: "2026-12-25T16:41:47Z"
    steps:
    - action: ForceReapply
      appliedAt: "2026-12-25T16:41:47Z"
      bootID: 17245ac6-ab4f-4ed2-b5e1-5373a170f0da
      config: rendered-failed-58787c0066f47184f11974b417fb6526
      finishedAt: "2026-12-25T16:41:47Z"
      message: 'The agent cannot start: ErrImagePull: manifest unknown'
      node: failed-0
      result: Failed
      startedAt: "2026-12-25T16:41:47Z"
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:47Z"
    generation: 1
    labels:
      mcremediation.io/pool: failed
    name: node-failed-0-3
    resourceVersion: "963"
    uid: 8ce9eff0-7e3e-4c7f-8d96-d41ddd14314d
  spec: {}
  status:
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - failed-0
      pool: failed
      since: "2026-12-25T16:41:45Z"
      subject:
        kind: Node
        name: failed-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: 'This has been repaired 2 times in 24 hours, without lasting effect.
      Find out why, then run: oc mcr retry node-failed-0-3'
    phase: NeedsHuman
    plan:
      description: Force the MCO to apply rendered-failed-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots failed-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 17245ac6-ab4f-4ed2-b5e1-5373a170f0da
        config: rendered-failed-58787c0066f47184f11974b417fb6526
        node: failed-0
    planID: p23c3dd78f6
    planRevision: 1
    plannedAt: "2026-12-25T16:41:47Z"
    policy: failed
    reason: AttemptsExhausted
simulated:
  bootID: 17245ac6-ab4f-4ed2-b5e1-5373a170f0da
  currentConfig: rendered-failed-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-failed-58787c0066f47184f11974b417fb6526
  nodeUID: 7ab71354-848e-4575-9e8d-20972bf99495
  target: rendered-failed-58787c0066f47184f11974b417fb6526
