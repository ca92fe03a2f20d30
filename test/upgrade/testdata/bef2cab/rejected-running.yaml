capturedAt: "2026-12-25T16:42:39Z"
files:
  /var/lib/mcremediation/forced/bad4703bf7-1.json: |
    {
      "version": 1,
      "bootID": "3fd5691b-f59d-433b-8794-903752ed5668",
      "createdAt": "2026-12-25T16:42:37.5520541Z",
      "outcome": "Interrupted",
      "message": "the agent was stopped before the daemon took the forcefile; it has been removed"
    }
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:42:35Z"
    generation: 2
    name: rejected-running
    resourceVersion: "1379"
    uid: 81b9ea2f-c2a9-441b-97e9-4a84fbe6f813
  spec:
    actions:
      createFIPSConfig: Automatic
      forceReapply: Automatic
      holdControlPlane: Approve
      quarantineConfig: Approve
      restoreFiles: Automatic
      retargetNode: Automatic
      syncControlPlaneTemplate: Approve
    gracePeriod: 2m0s
    historyLimit: 100
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/rejected-running: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:42:37Z"
      message: ""
      observedGeneration: 2
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:42:37Z"
      message: ""
      observedGeneration: 2
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:42:37Z"
      message: ""
      observedGeneration: 2
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:42:37Z"
      message: ""
      observedGeneration: 2
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:42:37Z"
      message: ""
      observedGeneration: 2
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    findings: 1
    observedGeneration: 2
    pools:
    - awaitingApproval: 0
      findings: 1
      inProgress: 0
      name: rejected-running
      needsHuman: 0
pool: rejected-running
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:36Z"
    generation: 2
    labels:
      mcremediation.io/pool: rejected-running
    name: node-rejected-running-0-1
    resourceVersion: "1376"
    uid: 72f502b9-2765-48bb-b18b-6b0737dcfdc2
  spec:
    rejectedPlan: p9abd5ff436
  status:
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - rejected-running-0
      pool: rejected-running
      since: "2026-12-25T16:42:34Z"
      subject:
        kind: Node
        name: rejected-running-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    finishedAt: "2026-12-25T16:42:38Z"
    message: Stopped during ForceReapply. The plan was rejected.
    phase: Failed
    plan:
      description: Force the MCO to apply rendered-rejected-running-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots rejected-running-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 3fd5691b-f59d-433b-8794-903752ed5668
        config: rendered-rejected-running-58787c0066f47184f11974b417fb6526
        node: rejected-running-0
    planID: p9abd5ff436
    planRevision: 1
    plannedAt: "2026-12-25T16:42:36Z"
    policy: rejected-running
    reason: Interrupted
    startedAt: "2026-12-25T16:42:37Z"
    steps:
    - action: ForceReapply
      appliedAt: "2026-12-25T16:42:37Z"
      bootID: 3fd5691b-f59d-433b-8794-903752ed5668
      config: rendered-rejected-running-58787c0066f47184f11974b417fb6526
      finishedAt: "2026-12-25T16:42:38Z"
      message: Stopped during ForceReapply. The plan was rejected.
      node: rejected-running-0
      result: Failed
      startedAt: "2026-12-25T16:42:37Z"
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:38Z"
    generation: 1
    labels:
      mcremediation.io/pool: rejected-running
    name: node-rejected-running-0-2
    resourceVersion: "1381"
    uid: 91e54607-4651-4ea7-8ecf-c6b868ff3f69
  spec: {}
  status:
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - rejected-running-0
      pool: rejected-running
      since: "2026-12-25T16:42:34Z"
      subject:
        kind: Node
        name: rejected-running-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: The MCO has until 2026-12-25T16:44:38Z to get there first.
    phase: Pending
    plan:
      description: Force the MCO to apply rendered-rejected-running-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots rejected-running-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 3fd5691b-f59d-433b-8794-903752ed5668
        config: rendered-rejected-running-58787c0066f47184f11974b417fb6526
        node: rejected-running-0
    planID: p16370ca26d
    planRevision: 1
    plannedAt: "2026-12-25T16:42:38Z"
    policy: rejected-running
    reason: GracePeriod
simulated:
  bootID: 3fd5691b-f59d-433b-8794-903752ed5668
  currentConfig: rendered-rejected-running-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-rejected-running-58787c0066f47184f11974b417fb6526
  nodeUID: 74303c4e-05a7-4f04-9659-b9075c457259
  target: rendered-rejected-running-58787c0066f47184f11974b417fb6526
