capturedAt: "2026-12-25T16:41:32Z"
configs:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata:
    creationTimestamp: "2026-12-25T16:41:28Z"
    generation: 1
    labels:
      machineconfiguration.openshift.io/role: undone
      team: storage
    name: 50-undone-dir
    resourceVersion: "662"
    uid: ff7c0bf8-79f6-4471-844a-978946b68b45
  spec:
    baseOSExtensionsContainerImage: ""
    config:
      ignition:
        version: 3.2.0
      storage:
        directories:
        - path: /etc/example
    fips: false
    kernelArguments: null
    kernelType: ""
    osImageURL: ""
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:28Z"
    generation: 1
    name: undone
    resourceVersion: "670"
    uid: 0836d0fa-8f74-4396-9fb0-a83ab7bde6f4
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
        pools.operator.machineconfiguration.openshift.io/undone: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:29Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:29Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:29Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:29Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:29Z"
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
      name: undone
      needsHuman: 1
pool: undone
pools:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  metadata:
    annotations:
      mcremediation.io/render-request: 57dbb97961-1-undo
    creationTimestamp: "2026-12-25T16:41:27Z"
    generation: 2
    labels:
      pools.operator.machineconfiguration.openshift.io/undone: ""
    name: undone
    resourceVersion: "668"
    uid: b9ed9f15-cbb1-4d4d-b112-087c58a85f9c
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:29Z"
    generation: 3
    labels:
      mcremediation.io/pool: undone
    name: pool-undone-1
    resourceVersion: "663"
    uid: a49b86fc-26c2-4499-b73e-a413fd51193f
  spec:
    approvedPlan: p58084a6681
    undo: true
  status:
    approvedAt: "2026-12-25T16:41:29Z"
    finding:
      actions:
      - QuarantineConfig
      advice: 'Take the change back. If it is wanted, replace the machines: it is
        applied only at installation. See docs/causes.md#unsupportedchange'
      cause: UnsupportedChange
      culprits:
      - 50-undone-dir
      nodes: []
      pool: undone
      since: "2026-12-25T16:41:29Z"
      subject:
        kind: MachineConfigPool
        name: undone
      summary: The pool's next config sets up directory /etc/example, which the MCO
        cannot do on a running node.
    finishedAt: "2026-12-25T16:41:30Z"
    message: The repair has been undone, as spec.undo asked.
    phase: Succeeded
    plan:
      description: Take 50-undone-dir out of its pools by moving its labels into an
        annotation. This can be undone. The nodes already run what will be rendered,
        so no pool rolls.
      disruptive: false
      steps:
      - action: QuarantineConfig
        config: 50-undone-dir
        labels:
          machineconfiguration.openshift.io/role: undone
        pools:
        - undone
    planID: p58084a6681
    planRevision: 1
    plannedAt: "2026-12-25T16:41:29Z"
    policy: undone
    reason: Undone
    startedAt: "2026-12-25T16:41:30Z"
    steps:
    - action: QuarantineConfig
      appliedAt: "2026-12-25T16:41:30Z"
      config: 50-undone-dir
      finishedAt: "2026-12-25T16:41:30Z"
      labels:
        machineconfiguration.openshift.io/role: undone
      message: Took the labels [machineconfiguration.openshift.io/role] off 50-undone-dir.
      pools:
      - undone
      result: Succeeded
      startedAt: "2026-12-25T16:41:30Z"
    undoneAt: "2026-12-25T16:41:31Z"
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:31Z"
    generation: 1
    labels:
      mcremediation.io/pool: undone
    name: pool-undone-2
    resourceVersion: "667"
    uid: ce9d306a-83e2-428f-886b-44044c1bb2cc
  spec: {}
  status:
    finding:
      actions:
      - QuarantineConfig
      advice: 'Take the change back. If it is wanted, replace the machines: it is
        applied only at installation. See docs/causes.md#unsupportedchange'
      cause: UnsupportedChange
      culprits:
      - 50-undone-dir
      nodes: []
      pool: undone
      since: "2026-12-25T16:41:31Z"
      subject:
        kind: MachineConfigPool
        name: undone
      summary: The pool's next config sets up directory /etc/example, which the MCO
        cannot do on a running node.
    message: 'QuarantineConfig has been done before, and was undone. Make the change
      at its source, or run: oc mcr retry pool-undone-2'
    phase: NeedsHuman
    plan:
      description: Take 50-undone-dir out of its pools by moving its labels into an
        annotation. This can be undone. The nodes already run what will be rendered,
        so no pool rolls.
      disruptive: false
      steps:
      - action: QuarantineConfig
        config: 50-undone-dir
        labels:
          machineconfiguration.openshift.io/role: undone
        pools:
        - undone
    planID: pc086950fea
    planRevision: 1
    plannedAt: "2026-12-25T16:41:31Z"
    policy: undone
    reason: Reverted
simulated:
  bootID: 8db85440-adc0-445c-a273-d42d8fa7fa6f
  currentConfig: rendered-undone-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-undone-58787c0066f47184f11974b417fb6526
  nodeUID: f3d31b9e-cdfe-4f39-b9e8-c87d3fdc0454
  target: rendered-undone-58787c0066f47184f11974b417fb6526
