capturedAt: "2026-12-25T16:41:26Z"
configs:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata:
    annotations:
      mcremediation.io/quarantined-labels: '{"machineconfiguration.openshift.io/role":"quarantined"}'
    creationTimestamp: "2026-12-25T16:41:24Z"
    generation: 1
    labels:
      team: storage
    name: 50-quarantined-dir
    resourceVersion: "592"
    uid: 7ab6f0e2-de20-47ed-90b2-d1605b8e1c82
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
    creationTimestamp: "2026-12-25T16:41:24Z"
    generation: 1
    name: quarantined
    resourceVersion: "603"
    uid: f7bb7334-fef3-4784-8417-3a7bf46d5cdc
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
        pools.operator.machineconfiguration.openshift.io/quarantined: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:25Z"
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
      name: quarantined
      needsHuman: 0
pool: quarantined
pools:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  metadata:
    annotations:
      mcremediation.io/render-request: 524b888d25-1
    creationTimestamp: "2026-12-25T16:41:23Z"
    generation: 2
    labels:
      pools.operator.machineconfiguration.openshift.io/quarantined: ""
    name: quarantined
    resourceVersion: "597"
    uid: 33f7453b-c973-42db-9690-4d64a974541d
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:25Z"
    generation: 2
    labels:
      mcremediation.io/pool: quarantined
    name: pool-quarantined-1
    resourceVersion: "601"
    uid: 34a0bd7d-6c92-456a-b79e-f2976a3875ce
  spec:
    approvedPlan: pf4fc345b0a
  status:
    approvedAt: "2026-12-25T16:41:25Z"
    finding:
      actions:
      - QuarantineConfig
      advice: 'Take the change back. If it is wanted, replace the machines: it is
        applied only at installation. See docs/causes.md#unsupportedchange'
      cause: UnsupportedChange
      culprits:
      - 50-quarantined-dir
      nodes: []
      pool: quarantined
      since: "2026-12-25T16:41:24Z"
      subject:
        kind: MachineConfigPool
        name: quarantined
      summary: The pool's next config sets up directory /etc/example, which the MCO
        cannot do on a running node.
    finishedAt: "2026-12-25T16:41:26Z"
    message: The pool renders again, to rendered-quarantined-58787c0066f47184f11974b417fb6526.
      The MCO rolls that out.
    phase: Succeeded
    plan:
      description: Take 50-quarantined-dir out of its pools by moving its labels into
        an annotation. This can be undone. The nodes already run what will be rendered,
        so no pool rolls.
      disruptive: false
      steps:
      - action: QuarantineConfig
        config: 50-quarantined-dir
        labels:
          machineconfiguration.openshift.io/role: quarantined
        pools:
        - quarantined
    planID: pf4fc345b0a
    planRevision: 1
    plannedAt: "2026-12-25T16:41:25Z"
    policy: quarantined
    reason: Recovered
    startedAt: "2026-12-25T16:41:25Z"
    steps:
    - action: QuarantineConfig
      appliedAt: "2026-12-25T16:41:25Z"
      config: 50-quarantined-dir
      finishedAt: "2026-12-25T16:41:26Z"
      labels:
        machineconfiguration.openshift.io/role: quarantined
      message: Took the labels [machineconfiguration.openshift.io/role] off 50-quarantined-dir.
      pools:
      - quarantined
      result: Succeeded
      startedAt: "2026-12-25T16:41:25Z"
simulated:
  bootID: 2a2868ae-15f3-4e79-9f4f-1b085da3244a
  currentConfig: rendered-quarantined-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-quarantined-58787c0066f47184f11974b417fb6526
  nodeUID: 44afd84e-d180-46c5-8d08-3e52963d9829
  target: rendered-quarantined-58787c0066f47184f11974b417fb6526
