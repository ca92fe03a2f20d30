capturedAt: "2026-12-25T16:42:32Z"
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:42:31Z"
    generation: 1
    name: rejected
    resourceVersion: "1332"
    uid: d692da9c-614c-4522-9e6e-cf4ef322f7d5
  spec:
    actions:
      createFIPSConfig: Automatic
      forceReapply: Approve
      holdControlPlane: Approve
      quarantineConfig: Approve
      restoreFiles: Approve
      retargetNode: Automatic
      syncControlPlaneTemplate: Approve
    gracePeriod: 2m
    historyLimit: 100
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/rejected: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:42:32Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:42:32Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:42:32Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:42:32Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:42:32Z"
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
      name: rejected
      needsHuman: 1
pool: rejected
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:32Z"
    generation: 2
    labels:
      mcremediation.io/pool: rejected
    name: node-rejected-0-1
    resourceVersion: "1330"
    uid: c7023cf6-e834-4ac0-99cb-dc7c75e7a17d
  spec:
    rejectedPlan: p3484773827
  status:
    finding:
      actions:
      - RetargetNode
      advice: Set its desiredConfig to the pool's target. The MCO does not do that
        for a cordoned node. Do not uncordon it. See docs/causes.md#staletarget
      cause: StaleTarget
      culprits: []
      nodes:
      - rejected-0
      pool: rejected
      since: "2026-12-25T16:42:31Z"
      subject:
        kind: Node
        name: rejected-0
      summary: The node failed on rendered-rejected-48aa438a7750b6935bd750f1ef2bcc45
        and still wants it, but its pool has moved to rendered-rejected-58787c0066f47184f11974b417fb6526.
    message: The plan was rejected. Approve it to change that.
    phase: NeedsHuman
    plan:
      description: Set the desiredConfig of rejected-0 to rendered-rejected-58787c0066f47184f11974b417fb6526.
        The node has that config already, so the MCO should finish without a reboot.
        If managed files then differ from the config, restore them too, keeping a
        copy of each.
      disruptive: true
      followUps:
      - action: RestoreFiles
        node: rejected-0
      steps:
      - action: RetargetNode
        config: rendered-rejected-58787c0066f47184f11974b417fb6526
        node: rejected-0
    planID: p3484773827
    planRevision: 1
    plannedAt: "2026-12-25T16:42:32Z"
    policy: rejected
    reason: Rejected
simulated:
  bootID: 2e0ee0eb-12db-42d7-9fe1-6f5d767dd53c
  currentConfig: rendered-rejected-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-rejected-48aa438a7750b6935bd750f1ef2bcc45
  nodeUID: 8fccd0ea-5af5-4526-99ab-11f23c342e5c
  target: rendered-rejected-58787c0066f47184f11974b417fb6526
