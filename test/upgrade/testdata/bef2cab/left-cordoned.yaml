capturedAt: "2026-12-25T16:45:05Z"
nodes:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      machineconfiguration.openshift.io/controlPlaneTopology: HighlyAvailable
      machineconfiguration.openshift.io/currentConfig: rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf
      machineconfiguration.openshift.io/desiredConfig: rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf
      machineconfiguration.openshift.io/reason: ""
      machineconfiguration.openshift.io/state: Done
    creationTimestamp: "2026-12-25T16:45:01Z"
    labels:
      kubernetes.io/os: linux
      node-role.kubernetes.io/left-cordoned: ""
    name: left-cordoned-0
    resourceVersion: "301"
    uid: e5947001-1a39-41a1-8137-9a4d4294293e
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:45:02Z"
    generation: 1
    name: left-cordoned
    resourceVersion: "309"
    uid: af0de0a2-5253-486f-bb24-6bde18c10813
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
        pools.operator.machineconfiguration.openshift.io/left-cordoned: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:45:03Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:45:03Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:45:03Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:45:03Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:45:03Z"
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
      name: left-cordoned
      needsHuman: 1
pool: left-cordoned
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:45:03Z"
    generation: 1
    labels:
      mcremediation.io/pool: left-cordoned
    name: node-left-cordoned-0-1
    resourceVersion: "305"
    uid: 2dd52445-e218-49bf-b84f-3860b0127b48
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
      - left-cordoned-0
      pool: left-cordoned
      since: "2026-12-25T16:45:01Z"
      subject:
        kind: Node
        name: left-cordoned-0
      summary: The node failed on rendered-left-cordoned-0e102fa94188170cca77be4b35466919
        and still wants it, but its pool has moved to rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf.
    message: 'The node is Done, but still cordoned. If nobody wants that, run: oc
      adm uncordon left-cordoned-0'
    phase: NeedsHuman
    plan:
      description: Set the desiredConfig of left-cordoned-0 to rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf.
        The node has that config already, so the MCO should finish without a reboot.
        If managed files then differ from the config, restore them too, keeping a
        copy of each.
      disruptive: true
      followUps:
      - action: RestoreFiles
        node: left-cordoned-0
      steps:
      - action: RetargetNode
        config: rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf
        node: left-cordoned-0
    planID: pd22edc901a
    planRevision: 1
    plannedAt: "2026-12-25T16:45:03Z"
    policy: left-cordoned
    reason: LeftCordoned
    startedAt: "2026-12-25T16:45:03Z"
    steps:
    - action: RetargetNode
      appliedAt: "2026-12-25T16:45:03Z"
      config: rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf
      finishedAt: "2026-12-25T16:45:03Z"
      message: Set desiredConfig to rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf.
      node: left-cordoned-0
      result: Succeeded
      startedAt: "2026-12-25T16:45:03Z"
simulated:
  bootID: cec2467f-4586-41f0-8744-f3265bcbf1da
  currentConfig: rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf
  desiredConfig: rendered-left-cordoned-0e102fa94188170cca77be4b35466919
  nodeUID: e5947001-1a39-41a1-8137-9a4d4294293e
  target: rendered-left-cordoned-8c774dc18323bd52537c54068443d4bf
