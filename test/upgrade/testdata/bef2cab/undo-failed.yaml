capturedAt: "2026-12-25T16:41:15Z"
configs:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata:
    annotations:
      mcremediation.io/quarantined-labels: '{"machineconfiguration.openshift.io/role":"undo-failed"}'
    creationTimestamp: "2026-12-25T16:41:12Z"
    generation: 1
    labels:
      machineconfiguration.openshift.io/role: other
      team: storage
    name: 50-undo-failed-dir
    resourceVersion: "478"
    uid: a09c7e2e-dc3a-486b-b2f2-40e5bbc47442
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
    creationTimestamp: "2026-12-25T16:41:11Z"
    generation: 1
    name: undo-failed
    resourceVersion: "477"
    uid: b93005f5-4654-4d1c-b055-d5670c385b2e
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
        pools.operator.machineconfiguration.openshift.io/undo-failed: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:12Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:12Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:12Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:12Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:12Z"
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
      name: undo-failed
      needsHuman: 0
pool: undo-failed
pools:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  metadata:
    annotations:
      mcremediation.io/render-request: ead94cf585-1
    creationTimestamp: "2026-12-25T16:41:10Z"
    generation: 2
    labels:
      pools.operator.machineconfiguration.openshift.io/undo-failed: ""
    name: undo-failed
    resourceVersion: "474"
    uid: 6a4c121c-5786-41ca-8be3-285b7fe3123f
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:12Z"
    generation: 3
    labels:
      mcremediation.io/pool: undo-failed
    name: pool-undo-failed-1
    resourceVersion: "480"
    uid: b86352d0-b410-4c8e-8908-ea05c1c160bb
  spec:
    approvedPlan: p89005a11c3
    undo: true
  status:
    approvedAt: "2026-12-25T16:41:13Z"
    finding:
      actions:
      - QuarantineConfig
      advice: 'Take the change back. If it is wanted, replace the machines: it is
        applied only at installation. See docs/causes.md#unsupportedchange'
      cause: UnsupportedChange
      culprits:
      - 50-undo-failed-dir
      nodes: []
      pool: undo-failed
      since: "2026-12-25T16:41:12Z"
      subject:
        kind: MachineConfigPool
        name: undo-failed
      summary: The pool's next config sets up directory /etc/example, which the MCO
        cannot do on a running node.
    finishedAt: "2026-12-25T16:41:14Z"
    message: 'The undo failed: 50-undo-failed-dir now has the label machineconfiguration.openshift.io/role=other,
      which an undo would overwrite with undo-failed.'
    phase: Succeeded
    plan:
      description: Take 50-undo-failed-dir out of its pools by moving its labels into
        an annotation. This can be undone. The nodes already run what will be rendered,
        so no pool rolls.
      disruptive: false
      steps:
      - action: QuarantineConfig
        config: 50-undo-failed-dir
        labels:
          machineconfiguration.openshift.io/role: undo-failed
        pools:
        - undo-failed
    planID: p89005a11c3
    planRevision: 1
    plannedAt: "2026-12-25T16:41:12Z"
    policy: undo-failed
    reason: UndoFailed
    startedAt: "2026-12-25T16:41:13Z"
    steps:
    - action: QuarantineConfig
      appliedAt: "2026-12-25T16:41:13Z"
      config: 50-undo-failed-dir
      finishedAt: "2026-12-25T16:41:13Z"
      labels:
        machineconfiguration.openshift.io/role: undo-failed
      message: Took the labels [machineconfiguration.openshift.io/role] off 50-undo-failed-dir.
      pools:
      - undo-failed
      result: Succeeded
      startedAt: "2026-12-25T16:41:13Z"
simulated:
  bootID: eebe04c6-9821-41a9-92f3-eddfdd9c05bb
  currentConfig: rendered-undo-failed-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-undo-failed-58787c0066f47184f11974b417fb6526
  nodeUID: 7e483d22-ad33-4124-90b9-78496500d47e
  target: rendered-undo-failed-58787c0066f47184f11974b417fb6526
