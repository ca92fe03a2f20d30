capturedAt: "2026-12-25T16:41:09Z"
files:
  /var/lib/mcremediation/forced/660744ad7e-1.json: |
    {
      "version": 1,
      "bootID": "8b71e6bc-1069-40b3-a247-1ef7ec443cc8",
      "createdAt": "2026-12-25T16:41:06.406203823Z",
      "outcome": "Done",
      "message": "the daemon took the forcefile"
    }
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:04Z"
    generation: 1
    name: forced
    resourceVersion: "424"
    uid: f6d2300c-27f6-4529-a394-52b54e722244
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
        pools.operator.machineconfiguration.openshift.io/forced: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:05Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:05Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:05Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:05Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:05Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    findings: 0
    observedGeneration: 1
    pools:
    - awaitingApproval: 0
      findings: 0
      inProgress: 0
      name: forced
      needsHuman: 0
pool: forced
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:05Z"
    generation: 2
    labels:
      mcremediation.io/pool: forced
    name: node-forced-0-1
    resourceVersion: "421"
    uid: c59bd5fe-3c21-48ab-a5c8-a2ca21c58ce0
  spec:
    approvedPlan: pe5ad0d48e5
  status:
    approvedAt: "2026-12-25T16:41:05Z"
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - forced-0
      pool: forced
      since: "2026-12-25T16:41:04Z"
      subject:
        kind: Node
        name: forced-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    finishedAt: "2026-12-25T16:41:08Z"
    message: The node is Done on rendered-forced-58787c0066f47184f11974b417fb6526,
      Ready and schedulable.
    phase: Succeeded
    plan:
      description: Force the MCO to apply rendered-forced-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots forced-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 8b71e6bc-1069-40b3-a247-1ef7ec443cc8
        config: rendered-forced-58787c0066f47184f11974b417fb6526
        node: forced-0
    planID: pe5ad0d48e5
    planRevision: 1
    plannedAt: "2026-12-25T16:41:05Z"
    policy: forced
    reason: Recovered
    startedAt: "2026-12-25T16:41:05Z"
    steps:
    - action: ForceReapply
      appliedAt: "2026-12-25T16:41:05Z"
      bootID: 8b71e6bc-1069-40b3-a247-1ef7ec443cc8
      config: rendered-forced-58787c0066f47184f11974b417fb6526
      finishedAt: "2026-12-25T16:41:07Z"
      message: 'The agent reports: the daemon took the forcefile'
      node: forced-0
      result: Succeeded
      startedAt: "2026-12-25T16:41:05Z"
simulated:
  bootID: 8b71e6bc-1069-40b3-a247-1ef7ec443cc8
  currentConfig: rendered-forced-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-forced-58787c0066f47184f11974b417fb6526
  nodeUID: 04636b7b-0a5a-4c76-a7f5-9fa907f5e30b
  target: rendered-forced-58787c0066f47184f11974b417fb6526
