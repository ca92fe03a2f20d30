capturedAt: "2026-12-25T16:42:25Z"
leases:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2026-12-25T16:42:25Z"
    name: node-running-retargeted-0
    namespace: medik8s-leases
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: running-retargeted-0
      uid: f86d7e29-d5ba-4b1f-b1b1-fd5692d9a7b8
    resourceVersion: "1219"
    uid: 7b9a8af2-e829-46bc-93f1-1b88c0d12541
  spec:
    acquireTime: "2026-12-25T16:42:25.518196Z"
    holderIdentity: mcremediation
    leaseDurationSeconds: 1800
    leaseTransitions: 0
    renewTime: "2026-12-25T16:42:25.518196Z"
nodes:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      machineconfiguration.openshift.io/controlPlaneTopology: HighlyAvailable
      machineconfiguration.openshift.io/currentConfig: rendered-running-retargeted-58787c0066f47184f11974b417fb6526
      machineconfiguration.openshift.io/desiredConfig: rendered-running-retargeted-58787c0066f47184f11974b417fb6526
      machineconfiguration.openshift.io/desiredDrain: drain-rendered-running-retargeted-eed6b4a2478f1b6370479ea40f7517e6
      machineconfiguration.openshift.io/lastAppliedDrain: drain-rendered-running-retargeted-eed6b4a2478f1b6370479ea40f7517e6
      machineconfiguration.openshift.io/post-config-action: ""
      machineconfiguration.openshift.io/reason: 'unexpected on-disk state validating
        against rendered-running-retargeted-eed6b4a2478f1b6370479ea40f7517e6: could
        not stat file "/etc/systemd/system/crio.service.d/10-default-env.conf": lstat
        /etc/systemd/system/crio.service.d/10-default-env.conf: no such file or directory'
      machineconfiguration.openshift.io/state: Degraded
    creationTimestamp: "2026-12-25T16:42:23Z"
    labels:
      kubernetes.io/os: linux
      node-role.kubernetes.io/running-retargeted: ""
    name: running-retargeted-0
    resourceVersion: "1220"
    uid: f86d7e29-d5ba-4b1f-b1b1-fd5692d9a7b8
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:42:24Z"
    generation: 1
    name: running-retargeted
    resourceVersion: "1222"
    uid: 43421308-17cc-4061-a5ee-355182b55c6f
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
        pools.operator.machineconfiguration.openshift.io/running-retargeted: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:42:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:42:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:42:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:42:25Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:42:25Z"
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
      name: running-retargeted
      needsHuman: 0
pool: running-retargeted
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:25Z"
    generation: 2
    labels:
      mcremediation.io/pool: running-retargeted
    name: node-running-retargeted-0-1
    resourceVersion: "1223"
    uid: 59e04493-5f59-4005-a9ca-ede6b83c5fde
  spec:
    approvedPlan: p50619f26e8
  status:
    approvedAt: "2026-12-25T16:42:25Z"
    finding:
      actions:
      - RetargetNode
      - ForceReapply
      advice: Set its desiredConfig to the pool's target, and then force the update.
        That can delete a file which the target has, and which then needs restoring.
        See docs/causes.md#staletarget
      cause: StaleTarget
      culprits: []
      nodes:
      - running-retargeted-0
      pool: running-retargeted
      since: "2026-12-25T16:42:24Z"
      subject:
        kind: Node
        name: running-retargeted-0
      summary: The node still validates against rendered-running-retargeted-eed6b4a2478f1b6370479ea40f7517e6,
        but its pool has moved to rendered-running-retargeted-58787c0066f47184f11974b417fb6526.
    message: Taking the step RetargetNode.
    phase: Running
    plan:
      description: Set the desiredConfig of running-retargeted-0 to rendered-running-retargeted-58787c0066f47184f11974b417fb6526.
        Force the MCO to apply rendered-running-retargeted-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots running-retargeted-0.
        If managed files then differ from the config, restore them too, keeping a
        copy of each.
      disruptive: true
      followUps:
      - action: RestoreFiles
        node: running-retargeted-0
      steps:
      - action: RetargetNode
        config: rendered-running-retargeted-58787c0066f47184f11974b417fb6526
        node: running-retargeted-0
      - abandonedConfig: rendered-running-retargeted-eed6b4a2478f1b6370479ea40f7517e6
        action: ForceReapply
        bootID: 6ff66994-031b-44e2-be57-6b053d756228
        config: rendered-running-retargeted-58787c0066f47184f11974b417fb6526
        node: running-retargeted-0
    planID: p50619f26e8
    planRevision: 1
    plannedAt: "2026-12-25T16:42:25Z"
    policy: running-retargeted
    reason: StepRunning
    startedAt: "2026-12-25T16:42:25Z"
    steps:
    - action: RetargetNode
      appliedAt: "2026-12-25T16:42:25Z"
      config: rendered-running-retargeted-58787c0066f47184f11974b417fb6526
      finishedAt: "2026-12-25T16:42:25Z"
      message: Set desiredConfig to rendered-running-retargeted-58787c0066f47184f11974b417fb6526.
      node: running-retargeted-0
      result: Succeeded
      startedAt: "2026-12-25T16:42:25Z"
simulated:
  bootID: 6ff66994-031b-44e2-be57-6b053d756228
  currentConfig: rendered-running-retargeted-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-running-retargeted-eed6b4a2478f1b6370479ea40f7517e6
  nodeUID: f86d7e29-d5ba-4b1f-b1b1-fd5692d9a7b8
  target: rendered-running-retargeted-58787c0066f47184f11974b417fb6526
