capturedAt: "2026-12-25T16:42:17Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:42:17Z"
    generation: 1
    name: pending
    resourceVersion: "1094"
    uid: af8d463b-fb83-43a1-91fc-fb799bd4e523
  spec:
    actions:
      createFIPSConfig: Automatic
      forceReapply: Automatic
      holdControlPlane: Approve
      quarantineConfig: Approve
      restoreFiles: Automatic
      retargetNode: Automatic
      syncControlPlaneTemplate: Approve
    gracePeriod: 2m
    historyLimit: 100
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/pending: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:42:17Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:42:17Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:42:17Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:42:17Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:42:17Z"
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
      name: pending
      needsHuman: 0
pool: pending
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:17Z"
    generation: 1
    labels:
      mcremediation.io/pool: pending
    name: node-pending-0-1
    resourceVersion: "1092"
    uid: b752d38c-eeb9-4149-9b3d-579d8e5cfa4d
  spec: {}
  status:
    finding:
      actions:
      - RestoreFiles
      advice: Restore the file, which needs no reboot. To keep the change, put it
        in a MachineConfig afterwards. It comes from 00-pending. See docs/causes.md#filedrift
      cause: FileDrift
      culprits: []
      nodes:
      - pending-0
      pool: pending
      since: "2026-12-25T16:42:17Z"
      subject:
        kind: Node
        name: pending-0
      summary: /etc/chrony.conf differs from rendered-pending-58787c0066f47184f11974b417fb6526.
    message: The MCO has until 2026-12-25T16:44:17Z to get there first.
    phase: Pending
    plan:
      description: Restore the drifted files of pending-0 from rendered-pending-58787c0066f47184f11974b417fb6526,
        keeping a copy of each. No drain and no reboot.
      disruptive: false
      steps:
      - action: RestoreFiles
        bootID: 2c3ba669-0f43-4d05-915f-ce20f9fd20db
        config: rendered-pending-58787c0066f47184f11974b417fb6526
        node: pending-0
    planID: pa60c71fe99
    planRevision: 1
    plannedAt: "2026-12-25T16:42:17Z"
    policy: pending
    reason: GracePeriod
simulated:
  bootID: 2c3ba669-0f43-4d05-915f-ce20f9fd20db
  currentConfig: rendered-pending-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-pending-58787c0066f47184f11974b417fb6526
  nodeUID: d30f2dc0-7728-4446-9f13-7bfc538d85ea
  target: rendered-pending-58787c0066f47184f11974b417fb6526
