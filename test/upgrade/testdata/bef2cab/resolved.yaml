capturedAt: "2026-12-25T16:41:22Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:20Z"
    generation: 1
    name: resolved
    resourceVersion: "552"
    uid: 32cc642d-1395-4bf2-9964-16dd703b1b52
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
        pools.operator.machineconfiguration.openshift.io/resolved: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:21Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:21Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:21Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:21Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:21Z"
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
      name: resolved
      needsHuman: 0
pool: resolved
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:21Z"
    generation: 1
    labels:
      mcremediation.io/pool: resolved
    name: node-resolved-0-1
    resourceVersion: "554"
    uid: 4ef56203-8d23-454d-9a89-731c6b84e84b
  spec: {}
  status:
    finding:
      actions:
      - RestoreFiles
      advice: Restore the file, which needs no reboot. To keep the change, put it
        in a MachineConfig afterwards. It comes from 00-resolved. See docs/causes.md#filedrift
      cause: FileDrift
      culprits: []
      nodes:
      - resolved-0
      pool: resolved
      since: "2026-12-25T16:41:20Z"
      subject:
        kind: Node
        name: resolved-0
      summary: /etc/chrony.conf differs from rendered-resolved-58787c0066f47184f11974b417fb6526.
    finishedAt: "2026-12-25T16:41:22Z"
    message: The finding went away without the operator.
    phase: Resolved
    plan:
      description: Restore the drifted files of resolved-0 from rendered-resolved-58787c0066f47184f11974b417fb6526,
        keeping a copy of each. No drain and no reboot.
      disruptive: false
      steps:
      - action: RestoreFiles
        bootID: 7bcd8d12-ffed-4f9e-a8e5-bf62d597b6aa
        config: rendered-resolved-58787c0066f47184f11974b417fb6526
        node: resolved-0
    planID: p9867ba51c0
    planRevision: 1
    plannedAt: "2026-12-25T16:41:21Z"
    policy: resolved
    reason: FindingGone
simulated:
  bootID: 7bcd8d12-ffed-4f9e-a8e5-bf62d597b6aa
  currentConfig: rendered-resolved-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-resolved-58787c0066f47184f11974b417fb6526
  nodeUID: 54c51f0e-ce0d-4a3d-a149-cfc94f7d965e
  target: rendered-resolved-58787c0066f47184f11974b417fb6526
