capturedAt: "2026-12-25T16:41:45Z"
leases:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2026-12-25T16:41:45Z"
    name: node-verifying-0
    namespace: medik8s-leases
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: verifying-0
      uid: e768fd3e-7840-4eed-82bf-2e5cfa7d6cc7
    resourceVersion: "891"
    uid: 69a5c31b-749b-4cb3-a645-1a291003e9c2
  spec:
    acquireTime: "2026-12-25T16:41:44.960942Z"
    holderIdentity: mcremediation
    leaseDurationSeconds: 1800
    leaseTransitions: 0
    renewTime: "2026-12-25T16:41:44.960942Z"
nodes:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      machineconfiguration.openshift.io/controlPlaneTopology: HighlyAvailable
      machineconfiguration.openshift.io/currentConfig: rendered-verifying-58787c0066f47184f11974b417fb6526
      machineconfiguration.openshift.io/desiredConfig: rendered-verifying-58787c0066f47184f11974b417fb6526
      machineconfiguration.openshift.io/desiredDrain: drain-rendered-verifying-48aa438a7750b6935bd750f1ef2bcc45
      machineconfiguration.openshift.io/lastAppliedDrain: drain-rendered-verifying-48aa438a7750b6935bd750f1ef2bcc45
      machineconfiguration.openshift.io/reason: |
        error enabling units: Failed to enable unit: Unit file autofs.service does not exist.
      machineconfiguration.openshift.io/state: Degraded
    creationTimestamp: "2026-12-25T16:41:43Z"
    labels:
      kubernetes.io/os: linux
      node-role.kubernetes.io/verifying: ""
    name: verifying-0
    resourceVersion: "892"
    uid: e768fd3e-7840-4eed-82bf-2e5cfa7d6cc7
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:44Z"
    generation: 1
    name: verifying
    resourceVersion: "894"
    uid: 0d03a1b9-3814-4e50-96b9-04bab2634656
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
        pools.operator.machineconfiguration.openshift.io/verifying: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:44Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:44Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:44Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:44Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:44Z"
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
      inProgress: 1
      name: verifying
      needsHuman: 0
pool: verifying
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:44Z"
    generation: 1
    labels:
      mcremediation.io/pool: verifying
    name: node-verifying-0-1
    resourceVersion: "895"
    uid: a5075e44-ef5f-4171-8e57-5cc440d8efe7
  spec: {}
  status:
    finding:
      actions:
      - RetargetNode
      advice: Set its desiredConfig to the pool's target. The MCO does not do that
        for a cordoned node. Do not uncordon it. See docs/causes.md#staletarget
      cause: StaleTarget
      culprits: []
      nodes:
      - verifying-0
      pool: verifying
      since: "2026-12-25T16:41:44Z"
      subject:
        kind: Node
        name: verifying-0
      summary: The node failed on rendered-verifying-48aa438a7750b6935bd750f1ef2bcc45
        and still wants it, but its pool has moved to rendered-verifying-58787c0066f47184f11974b417fb6526.
    message: The steps are taken. Waiting to see the subject recover.
    phase: Verifying
    plan:
      description: Set the desiredConfig of verifying-0 to rendered-verifying-58787c0066f47184f11974b417fb6526.
        The node has that config already, so the MCO should finish without a reboot.
        If managed files then differ from the config, restore them too, keeping a
        copy of each.
      disruptive: true
      followUps:
      - action: RestoreFiles
        node: verifying-0
      steps:
      - action: RetargetNode
        config: rendered-verifying-58787c0066f47184f11974b417fb6526
        node: verifying-0
    planID: pee26a8c810
    planRevision: 1
    plannedAt: "2026-12-25T16:41:44Z"
    policy: verifying
    reason: WaitingForMCO
    startedAt: "2026-12-25T16:41:44Z"
    steps:
    - action: RetargetNode
      appliedAt: "2026-12-25T16:41:44Z"
      config: rendered-verifying-58787c0066f47184f11974b417fb6526
      finishedAt: "2026-12-25T16:41:45Z"
      message: Set desiredConfig to rendered-verifying-58787c0066f47184f11974b417fb6526.
      node: verifying-0
      result: Succeeded
      startedAt: "2026-12-25T16:41:44Z"
simulated:
  bootID: 1343575f-1ecd-4bc6-8e07-172085ba5b54
  currentConfig: rendered-verifying-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-verifying-48aa438a7750b6935bd750f1ef2bcc45
  nodeUID: e768fd3e-7840-4eed-82bf-2e5cfa7d6cc7
  target: rendered-verifying-58787c0066f47184f11974b417fb6526
